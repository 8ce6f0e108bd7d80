"""Moved to robomem.migrations.planners."""

from robomem.migrations.planners.memories import *  # noqa: F403
