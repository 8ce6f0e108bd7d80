"""Sources of actions for a robot. None makes the control loop wait for long."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, Protocol

import numpy as np
import PIL.Image

from robomem.core.conventions import PROMPT_KEY, Array, Observation
from robomem.core.observations import observation_key
from robomem.policies.adapter import REPLAN
from robomem.policies.user_policy import IMAGE_SIZE, as_chunk, requested_view
from robomem.robots.robot_file import RobotFile
from robomem.robots.simulated_robot import SimulatedRobot
from robomem.skills.executor import SkillsExecutor

_SHARE_OF_A_STEP_TO_WAIT = 0.5


class LiveExecutor(Protocol):
    @property
    def subtask(self) -> str:
        """What it says that it is doing; empty if it does not say."""

    def reset(self) -> None: ...

    def act(self, observation: Observation) -> Array | None:
        """None if no action is ready."""

    def interrupt(self) -> None:
        """The robot is being held, so actions that were planned before are out of date."""

    def close(self) -> None: ...


class ThreadedPolicy:
    """Runs a user's policy or adapter on a thread of its own, a chunk at a time."""

    def __init__(self, policy: Any, file: RobotFile, replan: int | None) -> None:
        self._policy, self._file = policy, file
        self._is_adapter = hasattr(policy, "infer_actions")
        self._replan = replan or (REPLAN if self._is_adapter else None)
        size, cameras = requested_view(policy, tuple(file.cameras))
        self._size = size if self._is_adapter or hasattr(policy, "image_size") else None
        self._shown = [observation_key(name) for name in cameras]
        self._unshown = {observation_key(name) for name in file.cameras if name not in cameras}
        self._thread = ThreadPoolExecutor(1, "policy")
        self._observing: deque[Future[None]] = deque()
        self._queue: deque[Array] = deque()
        self._answer: Future[Array] | None = None
        self._prompt, self._is_outdated = "", False

    @property
    def subtask(self) -> str:
        return str(getattr(self._policy, "subtask", None) or "")

    def reset(self) -> None:
        self._thread.submit(getattr(self._policy, "reset", lambda: None)).result()
        self._observing.clear()
        self._queue.clear()
        self._answer = None

    def act(self, observation: Observation) -> Array | None:
        if observation[PROMPT_KEY] != self._prompt:
            self._prompt = observation[PROMPT_KEY]
            self.interrupt()
        if self._is_adapter and hasattr(self._policy, "observe"):
            self._observing.append(self._thread.submit(self._observe, observation))
            while self._observing and self._observing[0].done():
                self._observing.popleft().result()
        if not self._queue:
            self._refill(observation)
        return self._queue.popleft() if self._queue else None

    def interrupt(self) -> None:
        self._queue.clear()
        self._is_outdated = True

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        if hasattr(self._policy, "close"):
            self._policy.close()

    def _refill(self, observation: Observation) -> None:
        """The robot is held while it waits, so a late answer still fits the scene."""
        if self._answer is None:
            self._answer, self._is_outdated = self._thread.submit(self._ask, observation), False
        if wait([self._answer], _SHARE_OF_A_STEP_TO_WAIT / self._file.fps).done:
            answer, self._answer = self._answer, None
            chunk = answer.result()
            if not self._is_outdated:
                self._queue.extend(chunk[: self._replan])

    def _observe(self, observation: Observation) -> None:
        self._policy.observe(self._view(observation), observation[PROMPT_KEY], IMAGE_SIZE)

    def _ask(self, observation: Observation) -> Array:
        seen = self._view(observation)
        if self._is_adapter:
            answer = self._policy.infer_actions(seen, seen[PROMPT_KEY], IMAGE_SIZE)
        else:
            answer = self._policy.act(seen)
        return as_chunk(answer, len(self._file.actions))

    def _view(self, observation: Observation) -> Observation:
        """With images of its own, so that the policy cannot alter what is being recorded."""
        seen = {key: value for key, value in observation.items() if key not in self._unshown}
        for key in self._shown:
            image = PIL.Image.fromarray(seen[key])
            seen[key] = np.array(image.resize((self._size, self._size)) if self._size else image)
        return seen


class SimulatedSkills:
    """The scripted executor, which reads the simulated robot's true state."""

    subtask = ""

    def __init__(self, robot: SimulatedRobot) -> None:
        self._robot, self._skills = robot, SkillsExecutor()

    def reset(self) -> None:
        self._skills.reset(self._robot.env.sim, self._robot.env.episode.seed)

    def act(self, observation: Observation) -> Array:
        return self._skills.act(observation[PROMPT_KEY])

    def interrupt(self) -> None:
        """It plans no further than one step."""

    def close(self) -> None:
        """Nothing is held open."""
