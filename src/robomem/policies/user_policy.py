"""Drive a user's object that has `act(observation)`."""

import random
import sys
import zlib
from collections import deque
from typing import Any

import numpy as np

from robomem.core.conventions import CAMERA_KEYS, PROMPT_KEY, Array
from robomem.core.errors import InputError, unknown_choice
from robomem.tasks.env import TaskEnv

IMAGE_SIZE = 256


class UserPolicy:
    """Asks the policy for a chunk of actions whenever the last one is used up."""

    def __init__(self, policy: Any, replan: int | None) -> None:
        self._policy = policy
        self._replan = replan
        self._queue: deque[Array] = deque()
        self.told: str | None = None  # a planner's subtask, which stands in for the instruction

    @property
    def subtask(self) -> str:
        return str(getattr(self._policy, "subtask", None) or "")

    def reset(self, env: TaskEnv, seed: int) -> None:
        self._env = env
        self._queue.clear()
        seed_global_generators(zlib.crc32(f"policy {env.task.id} {seed}".encode()))
        if hasattr(self._policy, "reset"):
            self._policy.reset()

    def act(self) -> Array:
        if not self._queue:
            self._queue.extend(as_chunk(self._ask(), self._env.action_size)[: self._replan])
        return self._queue.popleft()

    def close(self) -> None:
        if hasattr(self._policy, "close"):
            self._policy.close()

    @property
    def _prompt(self) -> str:
        return self._env.prompt if self.told is None else self.told

    def _ask(self) -> Any:
        seen = self._env.observe(*requested_view(self._policy, self._env.sim.cameras.names))
        return self._policy.act(seen | {PROMPT_KEY: self._prompt})


def requested_view(
    policy: Any, there: tuple[str, ...] = tuple(CAMERA_KEYS)
) -> tuple[int, tuple[str, ...]]:
    """The image size and cameras that a policy asks for, of those that are `there`."""
    size = getattr(policy, "image_size", IMAGE_SIZE)
    cameras = getattr(policy, "cameras", there)
    if not isinstance(size, int | np.integer) or size < 1:
        raise InputError(f"The policy's image_size must be a number of pixels, not {size!r}.")
    if not isinstance(cameras, tuple | list):
        raise InputError(f"The policy's cameras must be a tuple like ('scene',), not {cameras!r}.")
    for camera in cameras:
        if camera not in there:
            raise unknown_choice("camera", camera, there)
    return int(size), tuple(cameras)


def as_chunk(answer: Any, size: int | None = None) -> Array:
    """Without `size`, an action may have any length."""
    wanted = f"one action of shape ({size or 'N'},) or a chunk of shape (H, {size or 'N'})"
    if answer is None:
        raise InputError(f"The policy returned None instead of {wanted}.")
    try:
        actions = np.array(answer, dtype=np.float64)  # a copy: the policy may reuse its buffer
    except (TypeError, ValueError) as error:
        kind = type(answer).__name__
        raise InputError(f"The policy returned a {kind} instead of {wanted}: {error}") from error
    chunk = np.atleast_2d(actions)
    if chunk.shape[1:] != (size or chunk.shape[1],) or not chunk.size:
        raise InputError(f"The policy returned shape {actions.shape} instead of {wanted}.")
    if not np.isfinite(chunk).all():
        raise InputError("The policy returned an action with NaN or infinity in it.")
    return chunk


def seed_global_generators(seed: int) -> None:
    """Without this, a sampling policy's episode would depend on those its worker ran before."""
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
