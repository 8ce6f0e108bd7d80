"""Trials on real robots, in real time."""
