"""Fine-tuning a vision-language model as a planner."""
