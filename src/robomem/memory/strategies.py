"""Which past frames a planner is shown. Training and inference both go through `Memory`."""

from collections.abc import Iterable
from typing import Generic, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from robomem.core.planning import Context, Frame, Reply
from robomem.memory.keyframe_filter import KeyframeFilter
from robomem.memory.window import recent_window

Strategy = Literal["none", "short", "long", "uniform", "keyframes"]
_WINDOWS = {"none": 1, "short": 8, "long": 32, "uniform": 8, "keyframes": 8}
_UNIFORM_POOL = 4  # frames held for each one shown, so that those shown are nearly evenly spaced


class MemorySettings(BaseModel):
    """Lengths and distances count the frames that memory takes, `frame_hz` of them a second."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    strategy: Strategy
    window: int | None = Field(default=None, ge=1)  # the strategy's own, if None
    capacity: int | None = Field(default=8, ge=0)  # frames from before the window; None: no limit
    merge_distance: int = Field(default=5, ge=0)
    text: bool = False  # also show the subtasks said so far
    frame_hz: float = Field(default=2.0, gt=0, allow_inf_nan=False)

    @model_validator(mode="after")
    def _check_strategy(self) -> Self:
        if self.strategy == "uniform" and self.capacity is None:
            raise ValueError("uniform memory needs a capacity")
        if self.strategy == "keyframes" and self.window_length < 2:
            raise ValueError("keyframe memory needs a window of 2 or more to nominate from")
        return self

    @property
    def window_length(self) -> int:
        return self.window or _WINDOWS[self.strategy]

    def stride(self, fps: float) -> int:
        """How many steps of a stream at `fps` lie between two frames of memory."""
        return max(1, round(fps / self.frame_hz))


class Selection(NamedTuple):
    """Frame numbers, counted in the order that they were added."""

    keyframes: list[int]
    window: list[int]


class Memory(Generic[Frame]):
    """One episode's memory. It frees each frame that can no longer be selected."""

    def __init__(self, settings: MemorySettings) -> None:
        self._settings = settings
        self._frames: dict[int, Frame] = {}
        self._window: list[int] = []
        self._said: list[str] = []
        self._filter = KeyframeFilter(settings.merge_distance, settings.capacity)

    def __len__(self) -> int:
        """The number of frames held."""
        return len(self._frames)

    def add(self, frame: Frame) -> None:
        number = self._window[-1] + 1 if self._window else 0
        self._frames[number] = frame
        self._window = recent_window(number, self._settings.window_length)
        for unwanted in self._frames.keys() - self._window - set(self._candidates()):
            del self._frames[unwanted]

    def selection(self) -> Selection:
        if self._settings.strategy != "uniform":
            return Selection(self._filter.keyframes(before=self._window[0]), self._window)
        pool = list(self._candidates())
        count = min(len(pool), self._settings.capacity or 0)
        return Selection([pool[rank * len(pool) // count] for rank in range(count)], self._window)

    def context(self) -> Context[Frame]:
        keyframes, window = ([self._frames[at] for at in part] for part in self.selection())
        return Context(keyframes, window, tuple(self._said))

    def record(self, reply: Reply) -> list[int]:
        """Take the reply to the present context, and return the frames that it nominated.

        As in both papers, a position outside the window is skipped.
        """
        if self._settings.text and self._said[-1:] != [reply.subtask]:
            self._said.append(reply.subtask)
        if self._settings.strategy != "keyframes":
            return []
        nominated = [self._window[at - 1] for at in reply.positions if 1 <= at <= len(self._window)]
        self._filter.nominate(nominated)
        return nominated

    def _candidates(self) -> Iterable[int]:
        start, capacity = self._window[0], self._settings.capacity
        if self._settings.strategy != "uniform" or not capacity:
            return self._filter.candidates(since=start)
        # The spacing only ever doubles, so a frame that has been freed is never wanted again.
        spacing = 1 << (start // (_UNIFORM_POOL * capacity)).bit_length()
        return range(0, start, spacing)
