"""Play one episode and describe how it ended."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from robomem.agent.acting import count_clipped
from robomem.agent.budget import OverBudgetError
from robomem.agent.driver import Driver
from robomem.core.environment import Playable
from robomem.core.errors import StopRun
from robomem.evaluation.batching import Playing, Result
from robomem.evaluation.results import EpisodeResult
from robomem.jobs.worker import JobFailure, heartbeat
from robomem.tasks.conditions import Conditions
from robomem.tasks.definition import Task
from robomem.tasks.env import TaskEnv
from robomem.worlds.remote import WorldLostError


class CurrentEnv:
    """Keeps the latest task's environment: one is slow to build, and all would fill memory."""

    def __init__(self, max_steps: int | None = None, conditions: Conditions | None = None) -> None:
        self._max_steps, self._conditions = max_steps, conditions or Conditions.parse()
        self._task: Task | None = None
        self._env: TaskEnv | None = None

    def of(self, task: Task) -> TaskEnv:
        if self._env is None or self._task != task:
            self.close()
            self._env = TaskEnv(
                task, cameras=False, max_steps=self._max_steps, split=self._conditions
            )
            self._task = task
        return self._env

    def close(self) -> None:
        if self._env is not None:
            self._env.close()
            self._env = None


def play_episode(
    env: Playable, driver: Driver, seed: int
) -> tuple[EpisodeResult, NDArray[np.float32]]:
    """Return the result and the actions taken. Whatever the agent raises becomes an error."""
    return play_alone(episode_in_batch(env, driver, seed))


def play_alone(playing: Playing[Result]) -> Result:
    """Finish an episode whose policy waits for no batch."""
    try:
        next(playing)
    except StopIteration as end:
        return end.value
    raise AssertionError("The policy waits for a batch.")


def episode_in_batch(
    env: Playable, driver: Driver, seed: int
) -> Playing[tuple[EpisodeResult, NDArray[np.float32]]]:
    """`play_episode`, pausing wherever the policy waits for a batch."""
    env.reset(seed=seed)
    actions = bytearray()  # a list of arrays would take six times the memory
    timeline: list[tuple[int, str]] = []
    try:
        driver.reset(env)
        while env.is_running:
            action = (yield from driver.act_in_batch()).astype(np.float32)
            if (subtask := driver.subtask) != (timeline[-1][1] if timeline else ""):
                timeline.append((env.steps, subtask))
            env.advance(action)
            heartbeat()
            actions += action.tobytes() * (1 + driver.hold(action))
        driver.agent.budget.count()
        result = describe_ending(env, seed).model_copy(update={"renderer": driver.renderer})
    except (StopRun, MemoryError):  # neither is this episode's alone
        raise
    except OverBudgetError as error:  # no line of code is at fault, so it has no traceback
        result = describe_error(env, seed, JobFailure(str(error)))
    except WorldLostError as error:
        result = describe_error(env, seed, JobFailure(str(error), worker_lost=True))
    except Exception as error:
        result = describe_error(env, seed, JobFailure.from_exception(error))
    taken = np.frombuffer(actions, np.float32).reshape(-1, env.action_size)
    notes = {
        "timeline": timeline,
        "privileged": driver.agent.privileged,
        "clipped_actions": count_clipped(taken, env.robot),
        **driver.agent.memory_figures(),
    }
    return result.model_copy(update=notes), taken


def play_actions(
    env: Playable,
    seed: int,
    actions: NDArray[np.float32],
    watch: Callable[[bool], None] = lambda ended: None,
) -> EpisodeResult:
    """Re-simulate saved actions, calling `watch` at the start and after each step."""
    env.reset(seed=seed)
    watch(False)
    for action in actions:
        env.advance(action)
        heartbeat()
        watch(not env.is_running)
        if not env.is_running:
            break
    return describe_ending(env, seed)


def describe_ending(env: Playable, seed: int) -> EpisodeResult:
    return EpisodeResult(seed=seed, **env.about() | env.ending())


def describe_error(env: Playable, seed: int, failure: JobFailure) -> EpisodeResult:
    """An error earns no stage, so that a crash never reads as a partly solved episode."""
    return EpisodeResult(
        **env.about(),
        seed=seed,
        success=False,
        stages_done=0,
        outcome="error",
        reason=failure.reason,
        traceback=failure.traceback,
        worker_lost=failure.worker_lost,
    )
