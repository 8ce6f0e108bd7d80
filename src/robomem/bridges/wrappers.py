"""Gymnasium wrappers for reinforcement learning on a `TaskEnv`.

Each one that uses the true state adds its name to `info["privileged"]` at every step, so that a
score made with it can say so.
"""

import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, SupportsFloat, TypeAlias

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs

from robomem.core.conventions import CONTROL_HZ, PROMPT_KEY, Observation
from robomem.core.errors import InputError
from robomem.core.sensors import SensorBuffer, is_stream, sensor_key
from robomem.core.subtask import WAIT
from robomem.sim.geometry import length
from robomem.sim.things import Item
from robomem.skills.executor import SkillsExecutor
from robomem.skills.expert import StateFeedbackExpert
from robomem.tasks.env import TaskEnv
from robomem.tasks.gym.spaces import numbers_space

Step: TypeAlias = tuple[Observation, SupportsFloat, bool, bool, dict[str, Any]]


class _Privileged(gymnasium.Wrapper[Observation, Any, Observation, Any], RecordConstructorArgs):
    def __init__(self, env: gymnasium.Env[Observation, Any], **arguments: Any) -> None:
        RecordConstructorArgs.__init__(self, **arguments)
        gymnasium.Wrapper.__init__(self, env)
        if not isinstance(env.unwrapped, TaskEnv):
            raise InputError(f"{type(self).__name__} wraps one of robomem's environments.")
        self._task_env = env.unwrapped

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._begin()
        return self._observation(observation), self._info(info)

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self._act(action)
        return self._observation(observation), reward, terminated, truncated, self._info(info)

    def _begin(self) -> None:
        pass

    def _act(self, action: Any) -> Step:
        return self.env.step(action)

    def _observation(self, observation: Observation) -> Observation:
        return observation

    def _info(self, info: dict[str, Any]) -> dict[str, Any]:
        return info | {"privileged": (*info.get("privileged", ()), type(self).__name__)}


class StageReward(_Privileged):
    """Replaces the reward with the share of stages earned at each step, so a return is a CSR."""

    def _begin(self) -> None:
        self._last = self._potential()

    def _act(self, action: Any) -> Step:
        observation, _, terminated, truncated, info = self.env.step(action)
        before, self._last = self._last, self._potential()
        return observation, self._last - before, terminated, truncated, info

    def _potential(self) -> float:
        return self._task_env.scorer.stages_done / len(self._task_env.episode.stages)


class ShapedReward(StageReward):
    """Replaces the reward with the change in progress: the share of subtasks done, and how near a
    hand is to what the next one acts on, or to its rest pose. Going back loses what was gained."""

    def _potential(self) -> float:
        env = self._task_env
        if env.scorer.outcome == "success":
            return 1.0
        done, total = min(env.scorer.position, len(env.episode.plan) - 1), len(env.episode.plan)
        due, distance = env.next_subtask(), env.sim.distance_from_rest
        things = (env.sim.sites | env.sim.items).get
        thing = things(due.target) or things(due.thing) if env.scorer.has_arrived else None
        if thing:
            has_handle = not isinstance(thing, Item) and due.verb in ("open", "close")
            goal = thing.handle if has_handle else thing.top  # type: ignore[union-attr]
            distance = min(length(goal - arm.position) for arm in env.sim.arms)
        nearness = 1 - float(np.tanh(5 * distance))
        return (done + (env.scorer.has_arrived + nearness) / 2.5) / total


class TrueState(_Privileged):
    """Adds `privileged/state` to each observation: every joint, fixture position and switch, as
    float32, and `privileged/subtask`: the index in `subtasks` of the one that is due."""

    def __init__(self, env: gymnasium.Env[Observation, Any]) -> None:
        super().__init__(env)
        assert isinstance(env.observation_space, spaces.Dict)
        state = spaces.Box(-100, 100, self._task_env.sim.snapshot().shape, np.float32)
        subtask = spaces.Discrete(len(self._task_env.subtasks))
        added = {"privileged/state": state, "privileged/subtask": subtask}
        self.observation_space = spaces.Dict({**env.observation_space.spaces, **added})

    def _observation(self, observation: Observation) -> Observation:
        env = self._task_env
        return observation | {
            "privileged/state": env.sim.snapshot().astype(np.float32),
            "privileged/subtask": np.int64(env.subtasks.index(str(env.next_subtask()))),
        }


class ExpertAction(_Privileged):
    """Adds `info["expert_action"]`: the action that the state-feedback expert would take next."""

    def _begin(self) -> None:
        self._expert = StateFeedbackExpert(self._task_env.sim)

    def _info(self, info: dict[str, Any]) -> dict[str, Any]:
        action = self._expert.act(self._task_env.next_subtask())
        return super()._info(info) | {"expert_action": np.clip(action, -1, 1).astype(np.float32)}


class SubtaskActions(_Privileged):
    """An action is an index in `subtasks`, which the `skills` executor then carries out.

    A sensor such as `force` then has a sample for each control step that the step lasted.

    Args:
        env: The environment.
        seconds: How long each step lasts. Its reward is the sum over that time. With None, a
            step lasts until the subtask is done and the hand has rested, and at least a second.
    """

    def __init__(self, env: gymnasium.Env[Observation, Any], seconds: float | None = 1.0) -> None:
        super().__init__(env, seconds=seconds)
        if seconds is not None and not 1 / CONTROL_HZ <= seconds <= 1:
            raise InputError(
                f"A step lasts from {1 / CONTROL_HZ} to 1 second, not {seconds}: a subtask that "
                "stood through the second at rest would be a memory. None runs each to its end."
            )
        self.subtasks, self._executor = self._task_env.subtasks, SkillsExecutor()
        self.action_space = spaces.Discrete(len(self.subtasks))
        self._seconds = seconds
        assert isinstance(env.observation_space, spaces.Dict)
        entries = dict(env.observation_space.spaces)
        for key in map(sensor_key, filter(is_stream, self._task_env.sensors)):
            sample = numbers_space((entries[key].shape or ())[1:])
            entries[key] = spaces.Sequence(sample, stack=True)
        self.observation_space = spaces.Dict(entries)

    def _begin(self) -> None:
        self._executor.reset(self._task_env.sim, self._task_env.episode.seed)

    def _act(self, action: Any) -> Step:
        if not self.action_space.contains(action):
            raise InputError(f"An action is from 0 to {len(self.subtasks) - 1}, not {action!r}.")
        total, sensors = 0.0, SensorBuffer(self._task_env.sensors)
        for text, is_last in self._commands(self.subtasks[int(action)]):
            self._task_env.skips_images = not is_last
            observation, reward, terminated, truncated, info = self.env.step(
                self._executor.act(text)
            )
            total += float(reward)
            sensors.add(observation)
            if terminated or truncated:
                break
        self._task_env.skips_images = False
        return observation | sensors.take(), total, terminated, truncated, info

    def _commands(self, subtask: str) -> Iterator[tuple[str, bool]]:
        """What the executor is told at each control step, and whether that step is the last."""
        if self._seconds is not None:
            steps = round(self._seconds * CONTROL_HZ)
            yield from ((subtask, step == steps - 1) for step in range(steps))
            return
        earliest_end = self._task_env.steps + CONTROL_HZ - 1
        for text in (subtask, str(WAIT)):  # `wait` takes the hand to its rest pose
            yield text, False
            while not self._executor.is_steady:
                yield text, False
        while self._task_env.steps < earliest_end:
            yield str(WAIT), False
        yield str(WAIT), True


class PromptTokens(
    gymnasium.ObservationWrapper[Observation, Any, Observation], RecordConstructorArgs
):
    """Replaces `prompt` with its tokens: int64 of shape (length,), padded with 0.

    Args:
        env: The environment.
        length: The most tokens that a prompt may have. A longer one is an error.
        vocabulary_size: Tokens are below this.
        tokenize: Maps text to tokens. By default each word is hashed to a number from 1.
    """

    def __init__(
        self,
        env: gymnasium.Env[Observation, Any],
        length: int = 160,
        vocabulary_size: int = 4096,
        tokenize: Callable[[str], Sequence[int]] | None = None,
    ) -> None:
        RecordConstructorArgs.__init__(
            self, length=length, vocabulary_size=vocabulary_size, tokenize=tokenize
        )
        gymnasium.ObservationWrapper.__init__(self, env)
        assert isinstance(env.observation_space, spaces.Dict)
        self._length, self._size, self._tokenize = length, vocabulary_size, tokenize
        tokens = spaces.Box(0, vocabulary_size - 1, (length,), np.int64)
        self.observation_space = spaces.Dict({**env.observation_space.spaces, PROMPT_KEY: tokens})

    def observation(self, observation: Observation) -> Observation:
        text = observation[PROMPT_KEY]
        tokens = self._tokenize(text) if self._tokenize else _hashed_words(text, self._size)
        if len(tokens) > self._length or max(tokens) >= self._size:
            raise InputError(
                f"The prompt has {len(tokens)} tokens, up to {max(tokens)}. Raise `length` "
                f"({self._length}) or `vocabulary_size` ({self._size})."
            )
        padded = np.pad(np.array(tokens, np.int64), (0, self._length - len(tokens)))
        return observation | {PROMPT_KEY: padded}


class WithoutPrompt(
    gymnasium.ObservationWrapper[Observation, Any, Observation], RecordConstructorArgs
):
    """Leaves `prompt` out. Tasks that state a count or ask a question then cannot be solved."""

    def __init__(self, env: gymnasium.Env[Observation, Any]) -> None:
        RecordConstructorArgs.__init__(self)
        gymnasium.ObservationWrapper.__init__(self, env)
        assert isinstance(env.observation_space, spaces.Dict)
        self.observation_space = spaces.Dict(self.observation(env.observation_space.spaces))

    def observation(self, observation: Observation) -> Observation:
        return {key: value for key, value in observation.items() if key != PROMPT_KEY}


@lru_cache(256)
def _hashed_words(text: str, size: int) -> list[int]:
    return [1 + zlib.crc32(word.encode()) % (size - 1) for word in re.findall(r"\w+", text.lower())]
