"""What is known of any part before it is built."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from robomem.core.robot_spec import RobotSpec
from robomem.core.user_code import UserCode


@dataclass(frozen=True, kw_only=True)
class Choice:
    """A part that has been named, and not yet built."""

    name: str
    code: UserCode | None = None  # if it is a user's own
    arguments: Mapping[str, Any] = field(default_factory=dict)

    @property
    def digest(self) -> str | None:
        """Changes with the file that defines it, or with its checkpoint."""
        return self.code.digest if self.code else None

    @property
    def files(self) -> Sequence[Path]:
        """The user's files that a worker on another machine needs."""
        return self.code.files if self.code else ()

    @property
    def is_light(self) -> bool:
        """Whether every worker can load a copy. A user's model may fill a GPU."""
        return self.code is None and not self.files

    @property
    def is_thread_safe(self) -> bool:
        """Whether the parts that it builds for several agents share no state."""
        return self.code is None

    def check(self, robot: RobotSpec) -> None:
        """Refuse a robot that it does not fit."""
