"""Until its users import `robomem.core.user_code`."""

from robomem.core.user_code import *  # noqa: F403
