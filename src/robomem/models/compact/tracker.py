"""Moved to robomem.migrations.planners."""

from robomem.migrations.planners.tracker import *  # noqa: F403
