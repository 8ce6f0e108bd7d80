"""Playing one episode under the oracle, and recording it."""

import time
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from robomem.core.conventions import CONTROL_HZ, PROMPT_KEY, STATE_KEY, Array
from robomem.data.episode import Evidence, MemoryDecision, later_prompts
from robomem.data.keyframes import DEFAULT_PHYSICAL_RULE
from robomem.data.store.demonstration import Demonstration, GraspTry
from robomem.generation.attempts import Attempt
from robomem.generation.drivers import DaggerDriver, Driver, SkillsDriver, stream
from robomem.generation.settings import GenerationSettings
from robomem.jobs.worker import heartbeat
from robomem.policies.planners import OraclePlanner
from robomem.tasks.definition import Task
from robomem.tasks.env import TaskEnv
from robomem.tasks.evidence import find_evidence


class PausingPlanner(OraclePlanner):
    """The oracle, late by a random time with each new subtask, while the arm holds still."""

    def __init__(self, longest_seconds: float) -> None:
        self._longest_steps = round(longest_seconds * CONTROL_HZ)

    def reset(self, env: TaskEnv, seed: int) -> None:
        super().reset(env, seed)
        self._rng = stream("pause", env, seed)
        self.due = self._said = super().subtask()
        self._steps_left = 0

    def subtask(self) -> str:
        due = super().subtask()
        if due != self.due:
            self.due, self._steps_left = due, int(self._rng.integers(self._longest_steps + 1))
        if self._steps_left:
            self._steps_left -= 1
        else:
            self._said = due
        return self._said


class Recorder:
    """An attempt depends on the settings, the task and the seed alone."""

    def __init__(self, settings: GenerationSettings) -> None:
        self._planner = PausingPlanner(settings.pause)
        self._driver: Driver = (
            DaggerDriver(settings.corrections) if settings.corrections else SkillsDriver(settings)
        )
        self._env: TaskEnv | None = None

    def attempt(self, task: Task, seed: int) -> tuple[Attempt, Demonstration | None]:
        """Play an episode. It becomes a demonstration only if the scorer passes it."""
        start = time.process_time()
        if self._env is None or self._env.task != task:
            self.close()
            self._env = TaskEnv(task, cameras=False)
        rows, verdict = self._play(self._env, seed)
        grasps = tuple(
            GraspTry(grasp.item, grasp.attempt, grasp.succeeded) for grasp in self._driver.grasp_log
        )
        episode = _demonstration(self._env, rows, grasps) if verdict["is_success"] else None
        attempt = Attempt(
            task=task.id,
            seed=seed,
            outcome=verdict["outcome"],
            reason=verdict["reason"],
            steps=self._env.steps,
            segments=len(episode.segments) if episode else 0,
            picks=sum(grasp.number == 1 for grasp in grasps),
            held_at_first_try=sum(grasp.number == 1 and grasp.success for grasp in grasps),
            held=sum(grasp.success for grasp in grasps),
            cpu_seconds=round(time.process_time() - start, 3),
        )
        return attempt, episode

    def close(self) -> None:
        if self._env is not None:
            self._env.close()
            self._env = None

    def _play(self, env: TaskEnv, seed: int) -> tuple[dict[str, list[Any]], dict[str, Any]]:
        observation, verdict = env.reset(seed=seed)
        self._planner.reset(env, seed)
        self._driver.reset(env, seed)
        rows: dict[str, list[Any]] = defaultdict(list)
        while not verdict:
            heartbeat()
            subtask, action, executed = self._driver.step(self._planner.subtask())
            row = {
                "states": observation[STATE_KEY],
                "actions": action,
                "executed_actions": executed,
                "joints": np.concatenate([arm.joints for arm in env.sim.arms]),
                "prompts": observation[PROMPT_KEY],
                "snapshots": env.sim.snapshot(),
                "subtasks": subtask,
                "due_subtasks": self._planner.due,
                "positions": env.scorer.position,
            }
            for name, value in row.items():
                rows[name].append(value)
            observation, _, _, _, verdict = env.step(executed)
        return rows, verdict


def _demonstration(
    env: TaskEnv, rows: dict[str, list[Any]], grasps: tuple[GraspTry, ...]
) -> Demonstration:
    def floats(name: str) -> Any:
        return np.array(rows[name], np.float32)

    kept_to_plan = env.scorer.position == len(env.episode.plan)  # some scorers allow a detour
    episode = Demonstration(
        task=env.task.id,
        title=env.task.title,
        category=env.task.category,
        seed=env.episode.seed,
        instruction=env.episode.instruction,
        hidden=dict(env.episode.hidden),
        subtasks=tuple(rows["subtasks"]),
        due_subtasks=tuple(rows["due_subtasks"]),
        states=floats("states"),
        actions=floats("actions"),
        executed_actions=floats("executed_actions"),
        joints=floats("joints"),
        snapshots=floats("snapshots"),
        decisions=_decisions(env, rows["snapshots"], rows["positions"]) if kept_to_plan else (),
        grasps=grasps,
        requests=later_prompts(rows["prompts"]),
        events=tuple(env.demonstrator.events),
    )
    return replace(episode, keyframes=tuple(DEFAULT_PHYSICAL_RULE(episode, CONTROL_HZ)))


def _decisions(
    env: TaskEnv, snapshots: list[Array], positions: list[int]
) -> tuple[MemoryDecision, ...]:
    return tuple(
        MemoryDecision(
            step=found.step,
            subtask=str(env.episode.plan[found.position]),
            evidence=tuple(Evidence(piece.name, piece.visible) for piece in found.pieces),
        )
        for found in find_evidence(env, snapshots, positions)
    )
