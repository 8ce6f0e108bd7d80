"""Policies on real robots."""
