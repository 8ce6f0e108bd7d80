"""A planner with its memory: what it is shown at a call, and what it answers."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from robomem.agent.budget import Meter
from robomem.agent.memory_feed import MemoryFeed, Moment
from robomem.agent.surroundings import Surroundings
from robomem.agent.views import Senses, View
from robomem.core.conventions import FRAMES_KEY, PROMPT_KEY, Observation
from robomem.core.errors import InputError
from robomem.core.frame import Frame
from robomem.core.observations import entry_of
from robomem.core.sensors import SensorBuffer
from robomem.memory.working_memory import MEMORY_KEY, WorkingMemory


@dataclass(frozen=True)
class PlannerCall:
    """What a planner was shown and what it said. Frames are named by their control step.

    Attributes:
        step: The step at which it was called.
        subtask: Its reply.
        keyframes: The frames that its memory recalled.
        window: The recent frames.
        nominated: The frames that it nominated.
        seconds: The time on the clock that it took, encoding of new frames included.
        bad_reply: The reply could not be read, so `subtask` is what stands in for it.
        frames_held: The frames that its window and its memory kept, shown or not.
        tokens: How many tokens its memory recalled, or None if that recalls frames or text.
        text: The text that its memory recalled, or None if that recalls frames or tokens.
    """

    step: int
    subtask: str
    keyframes: list[int]
    window: list[int]
    nominated: list[int]
    seconds: float
    bad_reply: bool = False
    frames_held: int = 0
    tokens: int | None = None
    text: str | None = None

    @property
    def shows_only_frames(self) -> bool:
        """Whether all that the planner was told of the past is in frames, which can be judged."""
        return bool(self.window) and self.tokens is None and self.text is None


class Sample(NamedTuple):
    """What was sensed for the planner at one of its frames."""

    step: int
    observation: Observation
    moment: Moment | None  # for its memory


class PlannerSession:
    """`sample` runs in the control loop. All else runs on the planner's thread, if it has one."""

    def __init__(
        self,
        planner: Any,
        memory: WorkingMemory | None,
        surroundings: Surroundings,
        understands: Callable[[str], bool],
        meter: Meter | None = None,
    ) -> None:
        self.planner, self.memory, self._understands = planner, memory, understands
        self._meter, self._control_hz = meter, surroundings.control_hz
        self.view = replace(surroundings.view_of(planner), subtasks=True)
        self.feed = MemoryFeed(memory, planner, self.view, surroundings) if memory else None
        self._since_sample, self._since_plan = (SensorBuffer(self.view.sensors) for _ in range(2))
        self.buffers = [self._since_sample, *([self.feed.buffer] if self.feed else [])]

    @property
    def views(self) -> list[View]:
        return [self.view, *(self.feed.views if self.feed else [])]

    def reset(self) -> None:
        self.tokens_used = np.zeros(2, int)  # in and out. Other agents may share the model's count
        self._since_plan.clear()
        if hasattr(self.planner, "reset"):
            self.planner.reset()
        if self.feed:
            self.feed.reset()
        if self._meter:
            self._meter.reset()

    def sample(self, senses: Senses, step: int, said: str) -> Sample:
        seen = senses.observe(self.view) | self._since_sample.take()
        entry_of(seen, PROMPT_KEY)
        return Sample(
            step, seen, self.feed.capture(senses, seen, step, said) if self.feed else None
        )

    def call(self, unseen: list[Sample], fallback: str) -> PlannerCall:
        start = time.perf_counter()
        step, prompt = unseen[-1].step, unseen[-1].observation[PROMPT_KEY]
        for _, observation, moment in unseen:
            self._since_plan.add(observation)
            if hasattr(self.planner, "observe"):
                self.planner.observe(observation)
            if self.feed and moment:
                self.feed.add(moment)
        context = self.feed.context(prompt) if self.feed else {}
        frames, recalled = context.get(FRAMES_KEY, []), context.get(MEMORY_KEY)
        keyframes = self._steps_of(frame for frame in frames if not frame.in_window)
        votes = {frame: frame.nominated for frame in frames if frame.in_window}
        tokens = None if recalled is None or isinstance(recalled, str) else len(recalled)
        subtask = self._plan(observation | self._since_plan.take() | context)
        seconds = time.perf_counter() - start
        if self._meter:
            self._meter.after_call(step)
        return PlannerCall(
            step=step,
            subtask=subtask or fallback,
            keyframes=keyframes,
            window=self._steps_of(votes),
            nominated=self._steps_of(frame for frame in votes if frame.nominated > votes[frame]),
            seconds=seconds,
            bad_reply=not subtask,
            frames_held=self.memory.frames_held if self.memory else 0,
            tokens=tokens,
            text=recalled if isinstance(recalled, str) else None,
        )

    def answer(self, senses: Senses) -> str | None:
        """A call with no frames and no record, for a planner that is asked at every step."""
        return self._plan(senses.observe(self.view) | self._since_sample.take())

    def close(self) -> None:
        if hasattr(self.planner, "close"):
            self.planner.close()

    def _plan(self, observation: Observation) -> str | None:
        before = tuple(getattr(self.planner, "tokens_used", ()))
        reply = self.planner.plan(observation)
        if before:
            self.tokens_used += np.subtract(self.planner.tokens_used, before)
        if reply is not None and not isinstance(reply, str):
            raise InputError(
                f"{type(self.planner).__name__}.plan returned {reply!r:.60} instead of a subtask's "
                "text, such as 'open top drawer'."
            )
        return str(reply) if reply and reply.strip() and self._understands(reply) else None

    def _steps_of(self, frames: Iterable[Frame]) -> list[int]:
        return [round(frame.seconds * self._control_hz) for frame in frames]
