"""Who moves the arm in a demonstration, and what each step is labelled with.

Under `corrections`, the arm is moved in turns of five steps. With `pushes`, 40% of the expert's
turns have a random push. A learned executor takes 90% of turns. It takes 40% after a turn in which
it strayed from the expert, and 20% after 14 seconds of one subtask, so that an episode with a
mistake or a stall is finished and kept. In one turn of fifty, its gripper closes on whatever is
there for three turns, so that the expert shows what to do after a missed grasp.
"""

import zlib
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from robomem.agent.acting import ActionLoop
from robomem.agent.process_state import seed_global_generators
from robomem.agent.settings.policies import learned_executor
from robomem.agent.simulation import SimulatedSenses, policy_seed
from robomem.agent.surroundings import Surroundings
from robomem.core.conventions import CONTROL_HZ, Array
from robomem.core.subtask import WAIT, Subtask
from robomem.generation.settings import PUSHES, GenerationSettings
from robomem.skills.executor import SkillsExecutor
from robomem.skills.expert import StateFeedbackExpert
from robomem.skills.grasps import FumbledGrasps, GraspAttempt
from robomem.tasks.env import TaskEnv

_TURN_STEPS = 5
_FIRST_WAIT_STEPS = 15  # a learned planner says `wait` until its first reply, and no plan does
# Of turns. Once a learner is stuck the expert leads, or the episodes that teach most would be lost.
_LEARNERS_SHARE, _SHARE_WHEN_STUCK, _STUCK_STEPS = 0.9, 0.2, 14 * CONTROL_HZ
_SHARE_WHEN_ASTRAY, _ASTRAY = 0.4, 1.5  # the sum of a turn's errors along one axis: about 2 cm
_PUSHED_SHARE, _PUSH_SPREAD = 0.4, 0.2
_SLIP_SHARE, _SLIP_STEPS = 0.02, 3 * _TURN_STEPS


class Step(NamedTuple):
    subtask: str
    label: NDArray[np.float32]
    executed: NDArray[np.float32]


class Driver(Protocol):
    @property
    def grasp_log(self) -> Sequence[GraspAttempt]: ...

    def reset(self, env: TaskEnv, seed: int) -> None: ...

    def step(self, subtask: str) -> Step: ...


class SkillsDriver:
    def __init__(self, settings: GenerationSettings) -> None:
        self._spread, self._grasps = settings.action_noise, FumbledGrasps(settings.grasp_source())
        self._recoveries = range(settings.seed, settings.seed + settings.recoveries)
        self._executor = SkillsExecutor(self._grasps)

    @property
    def grasp_log(self) -> Sequence[GraspAttempt]:
        return self._executor.grasp_log

    def reset(self, env: TaskEnv, seed: int) -> None:
        self._executor.reset(env.sim, seed)
        self._grasps.reset(fumbles=seed in self._recoveries)
        self._noise, self._motions = stream("noise", env, seed), env.robot.motions

    def step(self, subtask: str) -> Step:
        label = _clipped(self._executor.act(subtask))
        executed = label.copy()
        if self._spread:  # not on the gripper, where only the sign matters
            executed[self._motions] = _clipped(
                self._noise.normal(label[self._motions], self._spread)
            )
        return Step(subtask, label, executed)


class DaggerDriver:
    """DAgger: a learner or pushes take turns with the expert, which labels every step."""

    grasp_log: Sequence[GraspAttempt] = ()

    def __init__(self, learner: str) -> None:
        self._learner = None
        if learner != PUSHES:
            place = Surroundings()
            self._learner = ActionLoop(learned_executor(learner).build(place), _TURN_STEPS, place)

    def reset(self, env: TaskEnv, seed: int) -> None:
        self._env, self._expert = env, StateFeedbackExpert(env.sim)
        self._random = stream("turns", env, seed)
        self._subtask, self._began, self._stray = WAIT, 0, np.zeros(env.robot.action_size)
        self._slips_until = 0
        if self._learner:
            seed_global_generators(policy_seed(env))
            self._learner.reset()

    def step(self, subtask: str) -> Step:
        for buffer in self._learner.buffers if self._learner else ():
            buffer.add(self._env.readings(buffer.names))
        if self._env.steps % _TURN_STEPS == 0:
            self._begin_turn(subtask if self._env.steps >= _FIRST_WAIT_STEPS else str(WAIT))
        label = _clipped(self._expert.act(self._subtask))
        executed = label
        if self._is_their_turn and self._learner:
            action = self._learner.step(SimulatedSenses(self._env), str(self._subtask))
            assert action is not None
            executed = _clipped(action)
            self._stray += executed - label
        elif self._is_their_turn:
            executed = _clipped(label + self._push)
        if self._env.steps < self._slips_until:
            executed = executed.copy()
            executed[self._env.robot.grippers] = 1
        return Step(str(self._subtask), label, executed)

    def _begin_turn(self, subtask: str) -> None:
        """A new subtask takes effect here, as it does at a learned executor's next chunk."""
        if (parsed := Subtask.parse(subtask)) != self._subtask:
            self._subtask, self._began = parsed, self._env.steps
        share = _PUSHED_SHARE
        if self._learner:
            is_astray = np.abs(self._stray[self._env.robot.motions]).max() > _ASTRAY
            share = _SHARE_WHEN_ASTRAY if is_astray else _LEARNERS_SHARE
            if self._env.steps - self._began > _STUCK_STEPS:
                share = _SHARE_WHEN_STUCK
            elif self._random.random() < _SLIP_SHARE:
                self._slips_until = self._env.steps + _SLIP_STEPS
        self._is_their_turn = self._random.random() < share and not self._env.sim.is_parked
        if self._is_their_turn:
            self._stray[:] = 0
        robot = self._env.robot
        self._push = robot.still_action(grips=0)
        self._push[robot.motions] = self._random.normal(0, _PUSH_SPREAD, len(robot.motions))


def stream(purpose: str, env: TaskEnv, seed: int) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(f"{purpose} {env.task.id}".encode()), seed])


def _clipped(action: Array) -> NDArray[np.float32]:
    return np.clip(action, -1, 1).astype(np.float32)
