"""A planner with its memory: what it is shown at a call, and what it answers."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from robomem.agent.surroundings import Surroundings
from robomem.agent.views import Senses, View
from robomem.core.conventions import FRAMES_KEY, PROMPT_KEY, Image, Observation
from robomem.core.errors import InputError
from robomem.core.observations import entry_of, images_in
from robomem.core.protocols import Frame
from robomem.memory.working_memory import WorkingMemory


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
    """

    step: int
    subtask: str
    keyframes: list[int]
    window: list[int]
    nominated: list[int]
    seconds: float
    bad_reply: bool = False
    frames_held: int = 0


class Sighting(NamedTuple):
    step: int
    observation: Observation  # for the planner
    images: Mapping[str, Image]  # for its memory's frame


class PlannerSession:
    """`sight` runs in the control loop. All else runs on the planner's thread, if it has one."""

    def __init__(
        self,
        planner: Any,
        memory: WorkingMemory | None,
        surroundings: Surroundings,
        understands: Callable[[str], bool],
    ) -> None:
        self.planner, self.memory, self._understands = planner, memory, understands
        self._control_hz = surroundings.control_hz
        self.view = replace(View.of(planner, surroundings.cameras), subtasks=True)
        self.frame_view = View(cameras=())
        if memory:
            self.frame_view = self._view_of_frames(View.of(memory.memory, surroundings.cameras))

    def reset(self) -> None:
        self._encoded: tuple[dict[str, Image], Any] | None = None
        self.tokens_used = np.zeros(2, int)  # in and out. Other agents may share the model's count
        if hasattr(self.planner, "reset"):
            self.planner.reset()
        if self.memory:
            self.memory.reset()

    def sight(self, senses: Senses, step: int) -> Sighting:
        seen = senses.observe(self.view)
        entry_of(seen, PROMPT_KEY)
        if self.frame_view.cameras == ():
            return Sighting(step, seen, {})
        is_same = self.frame_view == self.view
        return Sighting(step, seen, images_in(seen if is_same else senses.observe(self.frame_view)))

    def call(self, unseen: list[Sighting], fallback: str) -> PlannerCall:
        start, memory = time.perf_counter(), self.memory
        for step, observation, images in unseen:
            if hasattr(self.planner, "observe"):
                self.planner.observe(observation)
            if memory:
                memory.add(step / self._control_hz, images, self._encode(observation))
        recalled = memory.recall(observation[PROMPT_KEY]) if memory else []
        votes = {frame: frame.nominated for frame in memory.window} if memory else {}
        frames = {FRAMES_KEY: [*recalled, *votes]} if memory else {}
        subtask = self._plan(observation | frames)
        return PlannerCall(
            step=step,
            subtask=subtask or fallback,
            keyframes=self._steps_of(recalled),
            window=self._steps_of(votes),
            nominated=self._steps_of(one for one in votes if one.nominated > votes[one]),
            seconds=time.perf_counter() - start,
            bad_reply=not subtask,
            frames_held=memory.frames_held if memory else 0,
        )

    def answer(self, senses: Senses) -> str | None:
        """A call with no frames and no record, for a planner that is asked at every step."""
        return self._plan(senses.observe(self.view))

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

    def _encode(self, observation: Observation) -> Any:
        """While nothing moves, the last encoding serves again."""
        if not hasattr(self.planner, "encode"):
            return None
        images, last = images_in(observation), self._encoded
        if last is None or not all(np.array_equal(images[one], last[0][one]) for one in images):
            last = self._encoded = images, self.planner.encode(images)
        return last[1]

    def _view_of_frames(self, asked: View) -> View:
        """Frames carry the images that the memory asks for, and any that the planner reads."""
        planners = self.view.cameras
        if asked.cameras is None:
            cameras = planners or None
        elif hasattr(self.planner, "encode"):
            cameras = asked.cameras
        else:
            cameras = None if planners is None else tuple(dict.fromkeys(planners + asked.cameras))
        if asked.image_size is None:
            return replace(self.view, cameras=cameras)
        return replace(self.view, cameras=cameras, image_size=asked.image_size, resizes=True)

    def _steps_of(self, frames: Iterable[Frame]) -> list[int]:
        return [round(frame.seconds * self._control_hz) for frame in frames]
