"""A policy in real time: an executor, under a planner on its own thread if there is one."""

from collections.abc import Callable
from enum import StrEnum

from robomem.core.conventions import PROMPT_KEY, Array, Observation
from robomem.policies.loop import DualLoop, PlannerCall
from robomem.robots.live_executors import LiveExecutor


class Hold(StrEnum):
    STALE = "a stale observation"
    PLANNER = "a silent planner"
    POLICY = "a late action"


class LivePlanner:
    """Silent until its first reply, and again whenever its last good one is `timeout` old."""

    def __init__(self, loop: DualLoop, timeout: float) -> None:
        self.loop, self._timeout = loop, timeout
        self.reset()

    def reset(self) -> None:
        self.loop.reset()
        self.calls: list[PlannerCall] = []
        self._heard_at = -float("inf")
        self._steps: list[int] = []  # the trial's step for each of the loop's, which skips holds

    def subtask(self, observation: Observation, step: int, now: float) -> str | None:
        self._steps.append(step)
        before = self.loop.last_call
        subtask = self.loop.step(observation)
        if (call := self.loop.last_call) and call is not before:
            self.calls.append(call.renumbered(self._steps))
            if not call.bad_reply:
                self._heard_at = now
        return subtask if now - self._heard_at <= self._timeout else None


class LivePolicy:
    """`oracle` stands in for a planner on the simulated robot."""

    def __init__(
        self,
        executor: LiveExecutor,
        planner: LivePlanner | None = None,
        oracle: Callable[[], str] | None = None,
    ) -> None:
        self._executor, self.planner, self._oracle = executor, planner, oracle
        self.subtask = ""

    def reset(self) -> None:
        self.subtask = ""
        self._executor.reset()
        if self.planner:
            self.planner.reset()

    def act(self, observation: Observation | None, step: int, now: float) -> Array | Hold:
        if observation is None:
            self._executor.interrupt()
            return Hold.STALE
        told = self._oracle() if self._oracle else None
        if self.planner and (told := self.planner.subtask(observation, step, now)) is None:
            self._executor.interrupt()
            return Hold.PLANNER
        # Under a planner, the executor's prompt is the subtask.
        action = self._executor.act(observation | ({} if told is None else {PROMPT_KEY: told}))
        self.subtask = told or self._executor.subtask
        return Hold.POLICY if action is None else action

    def close(self) -> None:
        self._executor.close()
        if self.planner:
            self.planner.loop.close()
