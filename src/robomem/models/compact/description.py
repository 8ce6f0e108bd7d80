"""Moved to robomem.migrations.planners."""

from robomem.migrations.planners.description import *  # noqa: F403
