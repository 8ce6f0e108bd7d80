"""Making tasks from the arena's fixtures, items and rules."""
