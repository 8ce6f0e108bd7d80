"""Moved to robomem.migrations.planners."""

from robomem.migrations.planners.curator import *  # noqa: F403
