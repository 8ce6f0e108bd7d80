"""Moved to robomem.migrations.planners."""

from robomem.migrations.planners.encoder import *  # noqa: F403
