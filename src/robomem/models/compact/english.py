"""Moved to robomem.migrations.planners."""

from robomem.migrations.planners.english import *  # noqa: F403
