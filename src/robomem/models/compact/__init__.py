"""Moved to robomem.migrations.planners."""
