"""Watching an episode for events, and judging them. Nothing here changes the world."""
