"""Fitting and merging planners."""
