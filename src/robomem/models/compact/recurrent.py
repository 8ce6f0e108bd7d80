"""Moved to robomem.migrations.planners."""

from robomem.migrations.planners.recurrent import *  # noqa: F403
