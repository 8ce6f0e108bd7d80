"""Scripted motion primitives and grasping."""
