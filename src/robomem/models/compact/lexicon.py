"""Moved to robomem.migrations.planners."""

from robomem.migrations.planners.lexicon import *  # noqa: F403
