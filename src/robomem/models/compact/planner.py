"""Moved to robomem.migrations.planners."""

from robomem.migrations.planners.planner import *  # noqa: F403
