"""Moved to robomem.migrations.planners."""

from robomem.migrations.planners.calls import *  # noqa: F403
