"""The asynchronous dual-system loop: a slow planner with memory, over a fast control loop."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from numpy.typing import ArrayLike

from robomem.core.conventions import CONTROL_HZ, PROMPT_KEY, Image, Observation
from robomem.core.errors import InputError, RobomemError
from robomem.core.observations import entry_of, image_of
from robomem.core.planning import FramePlanner
from robomem.core.subtask import WAIT
from robomem.memory.strategies import Memory, MemorySettings
from robomem.policies.planner_sources import describe_planner, load_planner


@dataclass(frozen=True)
class PlannerCall:
    """What the planner was shown and what it said. Frames are named by their control step."""

    step: int
    subtask: str
    keyframes: list[int]
    window: list[int]
    nominated: list[int]
    seconds: float  # on the clock, encoding of new frames included
    bad_reply: bool = False  # it could not be read, so the last subtask stands

    def renumbered(self, steps: Sequence[int]) -> Self:
        keyframes, window, nominated = (
            [steps[at] for at in frames] for frames in (self.keyframes, self.window, self.nominated)
        )
        return replace(
            self, step=steps[self.step], keyframes=keyframes, window=window, nominated=nominated
        )


def check_timing(planner_hz: float, delay: float) -> None:
    if not 0 < planner_hz < math.inf:
        raise InputError(f"The planner's rate must be above 0 Hz, not {planner_hz}.")
    if not 0 <= delay < math.inf:
        raise InputError(f"The planner's delay must be 0 seconds or more, not {delay}.")


class DualLoop:
    """Call `step` with every observation. It returns the subtask to carry out now.

    Time is counted in steps. A reply takes effect `delay` seconds after its call began, and the
    next call waits for it. With `threaded`, `step` never waits for the planner, whose real latency
    then delays replies too. `executor` maps an observation and a subtask to actions, and serves
    only `infer_actions`.
    """

    def __init__(
        self,
        planner: FramePlanner[Any],
        memory: MemorySettings,
        *,
        control_hz: float = CONTROL_HZ,
        planner_hz: float = 1.0,
        delay: float = 0.0,
        threaded: bool = False,
        executor: Callable[[Observation, str], ArrayLike] | None = None,
    ) -> None:
        check_timing(planner_hz, delay)
        if not 0 < control_hz < math.inf:
            raise InputError(f"control_hz must be above 0, not {control_hz}.")
        self.planner, self._settings, self._executor = planner, memory, executor
        self.stride = memory.stride(control_hz)
        self._period, self._delay = round(control_hz / planner_hz), round(delay * control_hz)
        self._thread = ThreadPoolExecutor(1, "planner") if threaded else None
        self.reset()

    @classmethod
    def load(
        cls, planner: str | Path, memory: Mapping[str, Any] | None = None, **options: Any
    ) -> Self:
        """`planner` is a shipped name, a checkpoint folder, a planner's YAML file or hf:MODEL.

        `memory` holds settings to use in place of the planner's own, such as {"capacity": 4}.
        """
        description = describe_planner(planner, memory)
        return cls(load_planner(planner, description), description.memory, **options)

    def reset(self) -> None:
        """Forget the episode. A call that is still running works on the memory left behind."""
        self.subtask = str(WAIT)
        self.last_call: PlannerCall | None = None
        self._memory: Memory[Any] = Memory(self._settings)
        self._unseen: list[dict[str, Image]] = []
        self._pending: Future[PlannerCall] | None = None
        self._steps = self._next_call = self._reply_due = 0

    @property
    def wants_images(self) -> bool:
        """Whether the next `step` reads the cameras. If not, its observation may be empty."""
        return self._steps % self.stride == 0

    def step(self, observation: Observation) -> str:
        self._take_reply()
        if self.wants_images:
            instruction = entry_of(observation, PROMPT_KEY)
            self._unseen.append(
                {name: image_of(observation, name) for name in self.planner.cameras}
            )
            if self._pending is None and self._steps >= self._next_call:
                self._begin_call(instruction)
                self._take_reply()
        self._steps += 1
        return self.subtask

    def close(self) -> None:
        if self._thread:
            self._thread.shutdown(cancel_futures=True)

    def observe(self, obs: Observation, prompt: str, resize_size: int) -> None:
        """A RoboMemArena adapter's `step`."""
        self.step({**obs, PROMPT_KEY: prompt})

    def infer_actions(self, obs: Observation, prompt: str, resize_size: int) -> ArrayLike:
        if self._executor is None:
            raise RobomemError("infer_actions needs a loop that was made with executor=...")
        if not self._steps:
            raise RobomemError("Call observe at every step, so that memory sees the episode.")
        return self._executor(obs, self.subtask)

    def _begin_call(self, instruction: str) -> None:
        job = (self._memory, self._unseen, instruction, self._steps, self.subtask)
        self._unseen = []
        self._next_call, self._reply_due = self._steps + self._period, self._steps + self._delay
        if self._thread:
            self._pending = self._thread.submit(self._call, *job)
        else:
            done: Future[PlannerCall] = Future()
            done.set_result(self._call(*job))
            self._pending = done

    def _take_reply(self) -> None:
        if self._pending and self._pending.done() and self._steps >= self._reply_due:
            finished, self._pending = self._pending, None
            self.last_call = finished.result()
            self.subtask = self.last_call.subtask

    def _call(
        self,
        memory: Memory[Any],
        unseen: list[dict[str, Image]],
        instruction: str,
        step: int,
        last_subtask: str,
    ) -> PlannerCall:
        """Only this touches memory, and one call runs at a time, so no lock is needed."""
        start = time.perf_counter()
        for images in unseen:
            memory.add(self.planner.encode(images))
        shown = memory.selection()
        reply = self.planner.plan(instruction, memory.context())
        votes = memory.record(reply) if reply else []
        keyframes, window, nominated = (
            [frame * self.stride for frame in frames] for frames in (*shown, votes)
        )
        subtask, seconds = reply.subtask if reply else last_subtask, time.perf_counter() - start
        return PlannerCall(step, subtask, keyframes, window, nominated, seconds, reply is None)
