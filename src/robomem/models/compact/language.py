"""Moved to robomem.migrations.planners."""

from robomem.migrations.planners.language import *  # noqa: F403
