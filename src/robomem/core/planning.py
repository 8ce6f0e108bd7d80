"""What a learned planner is shown, and what it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from robomem.core.conventions import Image

Encoding = TypeVar("Encoding")


@dataclass(frozen=True)
class Context(Generic[Encoding]):
    """Frames and earlier subtasks, oldest first. Nothing tells the time since the start."""

    keyframes: Sequence[Encoding]
    window: Sequence[Encoding]
    said: Sequence[str] = ()
    # Each frame's age in seconds, and the observation's `subtasks`, for a planner that reads them.
    ages: Sequence[float] = field(default=(), compare=False)
    subtasks: tuple[str, ...] = field(default=(), compare=False)
    text: str = ""  # what a text memory recalled, for a planner whose `reads_text` is true


@dataclass(frozen=True)
class Reply:
    """`positions` are the window's frames to remember, counted from 1 for the oldest."""

    subtask: str
    positions: Sequence[int] = ()


class FramePlanner(Protocol[Encoding]):
    """A planner that works from pixels and text. No reply depends on an earlier call."""

    @property
    def cameras(self) -> Sequence[str]: ...

    @property
    def image_size(self) -> int: ...

    def encode(self, images: Mapping[str, Image]) -> Encoding:
        """One moment's images, by camera, in the form that memory holds. Called once for each."""

    def plan(self, instruction: str, context: Context[Encoding]) -> Reply | None:
        """None if the model's reply could not be read."""
