"""Memories that choose frames without regard to their meaning, and two that bound all others.

With `perfect-reader` they show whether a task can be solved by a shortcut. The evenly spaced one
is `uniform`.
"""

import heapq
import random
from collections import deque
from typing import Any

import numpy as np

from robomem.core.conventions import CONTROL_HZ, Image
from robomem.core.errors import InputError
from robomem.core.protocols import Frame

_CHANGED = 16  # of 255, in some channel


class _Bounded:
    cameras: tuple[str, ...] = ()

    def __init__(self, capacity: int | None) -> None:
        if capacity is None:
            raise InputError(f"{type(self).__name__} needs a capacity.")
        self.capacity = capacity

    def reset(self) -> None:
        self._frames: list[Frame] = []

    def recall(self, prompt: str) -> list[Frame]:
        return self._frames


class FirstFrames(_Bounded):
    """Keeps the first `capacity` frames."""

    def add(self, frame: Frame) -> None:
        if len(self._frames) < self.capacity:
            self._frames.append(frame)


class LastFrames(_Bounded):
    """Keeps the `capacity` frames that last left the window."""

    def reset(self) -> None:
        super().reset()
        self._window: deque[Frame] = deque()

    def add(self, frame: Frame) -> None:
        self._window.append(frame)
        while not self._window[0].in_window:
            self._frames.append(self._window.popleft())
        del self._frames[: max(len(self._frames) - self.capacity, 0)]


class RandomFrames(_Bounded):
    """Keeps a uniform sample of all frames so far, by reservoir sampling."""

    def reset(self) -> None:
        super().reset()
        self._random = random.Random(random.getrandbits(64))

    def add(self, frame: Frame) -> None:
        if len(self._frames) < self.capacity:
            self._frames.append(frame)
        elif (slot := self._random.randrange(frame.number + 1)) < self.capacity:
            self._frames[slot] = frame


class MostChanged(_Bounded):
    """Keeps the frames in which the scene camera saw most pixels change since the frame before."""

    cameras, image_size = ("scene",), 96

    def reset(self) -> None:
        self._best: list[tuple[int, int, Frame]] = []  # a heap. Of equals, the later goes first
        self._previous: Image | None = None

    def add(self, frame: Frame) -> None:
        image = frame.images["scene"]
        if self._previous is not None:
            heapq.heappush(self._best, (_change(self._previous, image), -frame.number, frame))
        if len(self._best) > self.capacity:
            heapq.heappop(self._best)
        self._previous = image

    def recall(self, prompt: str) -> list[Frame]:
        return [frame for _, _, frame in self._best]


class FirstEvents(_Bounded):
    """Keeps a frame of each of the first `capacity` events: where the scene comes to a halt,
    looking unlike it did at the start."""

    cameras, image_size = ("scene",), 96
    _LEAST_PIXELS = 40  # of a change

    def reset(self) -> None:
        super().reset()
        self._first: Image | None = None
        self._was_moving = False

    def add(self, frame: Frame) -> None:
        image = frame.images["scene"]
        if self._first is None:
            self._first = self._previous = image
        is_moving = _change(self._previous, image) >= self._LEAST_PIXELS
        has_halted = self._was_moving and not is_moving and len(self._frames) < self.capacity
        if has_halted and _change(self._first, image) >= self._LEAST_PIXELS:
            self._frames.append(frame)
        self._previous, self._was_moving = image, is_moving


class Everything:
    """Keeps and recalls every frame, so the cost of a call grows with the episode."""

    cameras = ()

    def __init__(self, capacity: int | None) -> None:
        if capacity is not None:
            raise InputError("A memory that keeps everything has no capacity: set it to null.")

    def reset(self) -> None:
        self._frames: list[Frame] = []

    def add(self, frame: Frame) -> None:
        self._frames.append(frame)

    def recall(self, prompt: str) -> list[Frame]:
        return self._frames


class TrueEvidence(_Bounded):
    """Is told by the simulator which frames show evidence, and keeps one for each piece.

    It also keeps the cues that could have been asked about, while there is room. A score with it
    says whether `capacity` frames can be enough.
    """

    def use_true_state(self, truth: Any) -> None:
        self._truth = truth

    def add(self, frame: Frame) -> None:
        by_step = {round(one.seconds * CONTROL_HZ): one for one in [*self._frames, frame]}
        wanted = (step for step in self._truth.evidence.worth_keeping() if step in by_step)
        self._frames = [by_step[step] for step in wanted][: self.capacity]


def _change(before: Image, after: Image) -> int:
    if np.array_equal(before, after):  # as most frames of a long wait are
        return 0
    return int((np.abs(before.astype(np.int16) - after).max(axis=2) >= _CHANGED).sum())
