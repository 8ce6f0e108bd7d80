"""The networks of checkpoints in format 1, which choose among a fixed list of subtasks."""
