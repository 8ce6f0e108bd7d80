"""Subtask labels for a whole dataset, from those of a few episodes."""
