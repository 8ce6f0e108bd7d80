"""What to remember, in plain NumPy."""
