"""Moved to robomem.migrations.planners."""

from robomem.migrations.planners.format_1.encoder import *  # noqa: F403
