"""Fitting and merging planners and executors."""
