"""The recent window beside a `Memory`. Running a planner and training one both go through it."""

from collections import deque
from collections.abc import Mapping
from operator import attrgetter
from typing import Any
from weakref import WeakSet

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.core.protocols import Frame, Memory
from robomem.memory.settings import MemorySettings


class WorkingMemory:
    """Feeds a memory, holds it to its capacity, and counts the frames that it keeps alive."""

    def __init__(self, memory: Memory, settings: MemorySettings) -> None:
        self.memory, self._settings = memory, settings

    def reset(self) -> None:
        self.window: deque[Frame] = deque()
        self._alive: WeakSet[Frame] = WeakSet()
        self.memory.reset()

    @property
    def frames_held(self) -> int:
        """By the window and the memory together."""
        return len(self._alive)

    def add(self, seconds: float, images: Mapping[str, Image], encoding: Any) -> None:
        number = self.window[-1].number + 1 if self.window else 0
        if len(self.window) == self._settings.window_length:
            self.window.popleft().in_window = False
        self.window.append(frame := Frame(number, seconds, images, encoding))
        self._alive.add(frame)
        self.memory.add(frame)

    def recall(self, prompt: str) -> list[Frame]:
        """The frames that the memory recalls from before the window, oldest first."""
        answer, name = self.memory.recall(prompt), type(self.memory).__name__
        try:
            frames = set(answer)
        except TypeError:
            raise InputError(
                f"{name}.recall must return a list of frames: {answer!r:.80}"
            ) from None
        if (capacity := self._settings.capacity) is not None and len(frames) > capacity:
            raise InputError(f"{name} recalled {len(frames)} frames. Its capacity is {capacity}.")
        for stranger in frames.difference(self._alive):
            raise InputError(
                f"{name} recalled {stranger!r:.80}, which was never added in this episode. Return "
                "the very frames that `add` was given, and forget them all in `reset`."
            )
        return sorted(frames.difference(self.window), key=attrgetter("number"))
