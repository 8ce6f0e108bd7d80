"""Moved to robomem.migrations.planners."""

from robomem.migrations.planners.format_1.network import *  # noqa: F403
