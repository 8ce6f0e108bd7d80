"""Moved to robomem.migrations.planners."""

from robomem.migrations.planners.network import *  # noqa: F403
