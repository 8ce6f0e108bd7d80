"""The compact planner: a small vision encoder and a transformer."""
