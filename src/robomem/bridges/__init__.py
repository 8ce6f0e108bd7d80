"""robomem's tasks in other people's evaluation harnesses."""
