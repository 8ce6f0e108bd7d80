"""Training the compact planner."""
