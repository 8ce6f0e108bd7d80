"""Planners, executors and users' own policies."""
