"""Asking a policy for chunks of actions, and handing them out a step at a time."""

from collections import deque
from concurrent.futures import Future
from typing import Any

import numpy as np

from robomem.agent.clock import PartThread
from robomem.agent.parts.batched_policy import BatchMember
from robomem.agent.surroundings import Surroundings
from robomem.agent.views import Senses, View
from robomem.core.conventions import PROMPT_KEY, Array, Observation
from robomem.core.errors import InputError
from robomem.core.protocols import as_numpy

ADAPTER_REPLAN = 10  # as in RoboMemArena's evaluator
_SHARE_OF_A_STEP_TO_WAIT = 0.5


class ActionLoop:
    """Runs a policy, or a RoboMemArena adapter. A new prompt takes effect at the next chunk."""

    def __init__(self, policy: Any, replan: int | None, surroundings: Surroundings) -> None:
        self.policy, self.view = policy, View.of(policy, surroundings.cameras)
        self._is_adapter = hasattr(policy, "infer_actions")
        self._observes = self._is_adapter and hasattr(policy, "observe")
        self._replan = replan or (ADAPTER_REPLAN if self._is_adapter else None)
        self._clock = surroundings.clock
        self._patience = _SHARE_OF_A_STEP_TO_WAIT / surroundings.control_hz
        self._thread = PartThread("policy") if self._clock else None
        self._queue: deque[Array] = deque()
        self._observing: deque[Future[None]] = deque()
        self._answer: Future[Array] | None = None
        self._waits_for_batch = isinstance(policy, BatchMember) and policy.waits
        self.question: Observation = {}  # for the driver that gathers a batch

    @property
    def subtask(self) -> str:
        return str(getattr(self.policy, "subtask", None) or "")

    def reset(self) -> None:
        self.interrupt()
        self._observing.clear()
        reset = getattr(self.policy, "reset", lambda: None)
        if self._thread:
            self._thread.submit(reset).result()
        else:
            reset()
        self._answer = None

    def step(self, senses: Senses, prompt: str | None) -> Array | None:
        """The next action, or None if a policy on its own thread has none ready.

        For a member of a batch, None means that `question` awaits an answer, for `take`.
        """
        if self._waits_for_batch and not self._queue:
            self.question = self._look(senses, prompt)
            return None
        seen = None
        if self._observes:
            self._show(seen := self._look(senses, prompt))
        if not self._queue:
            self._queue.extend(self._next_chunk(senses, prompt, seen)[: self._replan])
        return self._queue.popleft() if self._queue else None

    def take(self, answer: Any, action_size: int) -> Array:
        """Finish the step that asked `question`."""
        self._queue.extend(as_chunk(answer, action_size)[: self._replan])
        return self._queue.popleft()

    def whole_chunk(self, senses: Senses, prompt: str | None) -> Array:
        """For a driver whose client takes the steps."""
        seen = self._look(senses, prompt)
        if self._observes:
            self._show(seen)
        return self._ask(seen, senses.action_size)

    def interrupt(self) -> None:
        """The robot is being held, so actions that were planned before are out of date."""
        self._queue.clear()
        self._is_outdated = True

    def close(self) -> None:
        if self._thread:
            self._thread.close()
        if hasattr(self.policy, "close"):
            self.policy.close()

    def _look(self, senses: Senses, prompt: str | None) -> Observation:
        seen = senses.observe(self.view)
        return seen if prompt is None else seen | {PROMPT_KEY: prompt}

    def _show(self, seen: Observation) -> None:
        arguments = seen, seen[PROMPT_KEY], self.view.image_size
        if not self._thread:
            self.policy.observe(*arguments)
            return
        self._observing.append(self._thread.submit(self.policy.observe, *arguments))
        while self._observing and self._observing[0].done():
            self._observing.popleft().result()

    def _next_chunk(self, senses: Senses, prompt: str | None, seen: Observation | None) -> Array:
        if not (self._thread and self._clock):
            return self._ask(seen or self._look(senses, prompt), senses.action_size)
        if self._answer is None:
            seen, self._is_outdated = seen or self._look(senses, prompt), False
            self._answer = self._thread.submit(self._ask, seen, senses.action_size)
        # The robot is held while it waits, so a late answer still fits the scene.
        if not self._clock.is_done_within(self._answer, self._patience):
            return np.empty(0)
        answer, self._answer = self._answer, None
        chunk = answer.result()
        return chunk[:0] if self._is_outdated else chunk

    def _ask(self, seen: Observation, action_size: int | None) -> Array:
        if self._is_adapter:
            answer = self.policy.infer_actions(seen, seen[PROMPT_KEY], self.view.image_size)
        else:
            answer = self.policy.act(seen)
        return as_chunk(answer, action_size)


def as_chunk(answer: Any, size: int | None = None) -> Array:
    """A policy's answer as actions of shape (H, size). Without `size`, any length will do."""
    if answer is None:
        raise _misshapen("None", size)
    try:
        is_list = isinstance(answer, (list, tuple))
        rows = list(map(as_numpy, answer)) if is_list else as_numpy(answer)
        actions = np.array(rows, dtype=np.float64)  # a copy: the policy may reuse its buffer
    except (TypeError, ValueError) as error:
        raise _misshapen(f"a {type(answer).__name__} ({error})", size) from error
    chunk = actions[None] if actions.ndim == 1 else actions
    chunk = chunk[0] if chunk.ndim == 3 and len(chunk) == 1 else chunk
    if chunk.ndim != 2 or chunk.shape[1] != (size or chunk.shape[1]) or not chunk.size:
        raise _misshapen(f"shape {actions.shape}", size)
    if not np.isfinite(chunk).all():
        raise InputError("The policy returned an action with NaN or infinity in it.")
    return chunk


def _misshapen(answer: str, size: int | None) -> InputError:
    wanted = f"one action of shape ({size or 'N'},) or a chunk of shape (H, {size or 'N'})"
    return InputError(f"The policy returned {answer} instead of {wanted}.")
