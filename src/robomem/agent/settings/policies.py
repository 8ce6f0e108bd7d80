"""The kinds of policy and executor. Each can check, describe and build itself."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from robomem.agent.parts.baselines import IdlePolicy, RandomPolicy
from robomem.agent.parts.batched_policy import BatchMember
from robomem.agent.parts.privileged import ScriptedSkills
from robomem.agent.parts.remote_policy import RemoteOptions, RemotePolicy
from robomem.agent.settings.choice import Choice
from robomem.agent.settings.user_code import parse_code, require_methods
from robomem.agent.surroundings import Embodiment, Surroundings
from robomem.clients.openpi_client import check_address, is_address
from robomem.core.conventions import ACTION_SIZE, SUITES
from robomem.core.errors import InputError
from robomem.core.extras import require_extra
from robomem.core.protocols import Policy
from robomem.models.checkpoint import is_checkpoint_folder
from robomem.models.flow.checkpoint import (
    FLOW,
    GENERAL_FLOW,
    SHIPPED_EXECUTORS,
    TWO_ARM_FLOW,
    ExecutorDescription,
    executor_digest,
    read_executor,
)
from robomem.skills.executor import SkillsExecutor
from robomem.skills.grasps import KnownGrasps
from robomem.tasks.sampling.sampler import SAMPLED

SKILLS = "skills"
BASELINES: dict[str, Callable[[], Policy]] = {"idle": IdlePolicy, "random": RandomPolicy}
_SERVER_FORM = "ws://HOST:PORT"


class PolicyChoice(Choice):
    def check_rate(self, control_hz: float) -> None:
        """Refuse a rate at which its actions would mean something else."""

    def build(self, surroundings: Surroundings) -> Policy:
        raise NotImplementedError


class Baseline(PolicyChoice):
    def build(self, surroundings: Surroundings) -> Policy:
        return BASELINES[self.name]()


@dataclass(frozen=True, kw_only=True)
class Skills(PolicyChoice):
    grasp_noise: tuple[float, float] = (0.0, 0.0)  # millimetres, degrees
    stalls: float = 0.0  # seconds
    name: str = SKILLS

    def build(self, surroundings: Surroundings) -> Policy:
        millimetres, degrees = self.grasp_noise
        grasps = KnownGrasps(position_noise=millimetres / 1000, angle_noise=math.radians(degrees))
        return ScriptedSkills(SkillsExecutor(grasps, self.stalls))


@dataclass(frozen=True, kw_only=True)
class LearnedExecutor(PolicyChoice):
    source: str | Path

    @property
    def is_light(self) -> bool:
        return self.source in SHIPPED_EXECUTORS

    @cached_property
    def description(self) -> ExecutorDescription:
        return read_executor(self.source)

    @property
    def digest(self) -> str:
        return executor_digest(self.source)

    @property
    def files(self) -> Sequence[Path]:
        return [] if self.source in SHIPPED_EXECUTORS else [Path(self.source)]

    def check(self, robot: Embodiment) -> None:
        cameras = self.description.cameras
        sizes = len(self.description.state), len(self.description.actions)
        if not set(cameras) <= set(robot.cameras) or sizes != (robot.state_size, robot.action_size):
            form = "the cameras {}, {} numbers of state and {} of action".format
            has = form(robot.cameras, robot.state_size, robot.action_size)
            raise InputError(
                f"{self.name} needs {form(cameras, *sizes)}, but {robot.name} has {has}."
            )
        self.check_rate(robot.fps)

    def check_rate(self, control_hz: float) -> None:
        if not math.isclose(self.description.fps, control_hz, rel_tol=0.01):
            raise InputError(
                f"{self.name} was trained on actions at {self.description.fps:g} Hz, and would run "
                f"at {control_hz:g} Hz here. Train it on data of that rate."
            )

    def build(self, surroundings: Surroundings) -> Policy:
        require_extra("learn", "A learned executor")
        from robomem.models.flow.executor import FlowExecutor

        return FlowExecutor.load(self.source)


@dataclass(frozen=True, kw_only=True)
class Server(PolicyChoice):
    replan: int | None

    def __post_init__(self) -> None:
        check_address(self.name)
        RemoteOptions.parse(self.arguments)

    @property
    def is_light(self) -> bool:
        return False  # its model serves one client best

    @property
    def options(self) -> RemoteOptions:
        return RemoteOptions.parse(self.arguments)

    def check(self, robot: Embodiment) -> None:
        self.options.check_robot(is_simulated=robot.is_simulated, fps=robot.fps)

    def build(self, surroundings: Surroundings) -> Policy:
        return RemotePolicy(self.name, self.options, self.replan, surroundings.control_hz)


class OwnPolicy(PolicyChoice):
    def build(self, surroundings: Surroundings) -> Policy:
        assert self.code
        policy = self.code.make(**self.arguments)
        require_methods(policy, self.name)
        if hasattr(policy, "infer_actions") or hasattr(policy, "act"):
            return policy
        if not hasattr(policy, "act_batch"):
            advice = " It has `plan`, so give it as --planner." if hasattr(policy, "plan") else ""
            raise InputError(
                f"{self.name} returned a {type(policy).__name__}, which has neither "
                f"act(observation) nor infer_actions(obs, prompt, resize_size).{advice}"
            )
        if hasattr(policy, "reset"):
            raise InputError(
                f"{self.name} has act_batch and no act, so its reset would never be called. Keep "
                "what an episode remembers in its dict among act_batch's states."
            )
        return BatchMember(policy)


def parse_policy(
    source: Any, arguments: Mapping[str, Any], replan: int | None, others: Sequence[str]
) -> PolicyChoice:
    """A policy that runs with no planner. `others` are what else the name could have been."""
    if source in (*SHIPPED_EXECUTORS, SKILLS):
        raise InputError(f"{source} needs a planner, as in --policy oracle --executor {source}.")
    if isinstance(source, str) and source in BASELINES:
        if arguments or replan:
            raise InputError(
                f"--policy-kwargs and --replan are for your own policy, not {source!r}."
            )
        return Baseline(name=source)
    return _served_or_own(source, arguments, replan, "policy", [*others, *BASELINES])


def executor_for(source: Any, robots: Sequence[Embodiment]) -> Any:
    """`flow` is the arena's own weights, unless the tasks need more. Any other name is itself."""
    if source != FLOW:
        return source
    if {robot.action_size for robot in robots} == {2 * ACTION_SIZE}:
        return TWO_ARM_FLOW
    others = {*SUITES, SAMPLED} - {"arena"}
    needs_more = any(robot.suite in others or robot.split != "standard" for robot in robots)
    return GENERAL_FLOW if needs_more else FLOW


def parse_executor(source: Any, arguments: Mapping[str, Any], replan: int | None) -> PolicyChoice:
    """A policy whose prompt is a planner's subtask."""
    if source == SKILLS:
        if arguments or replan:
            raise InputError(
                f"--policy-kwargs and --replan are for your own policy or executor, not {SKILLS}. "
                "A planner's arguments go in --planner-kwargs."
            )
        return Skills()
    if isinstance(source, PathLike) or names_an_executor(source):
        if arguments:
            raise InputError(f"--policy-kwargs is for your own code, not {source}.")
        read_executor(source := source if isinstance(source, str) else Path(source))
        return LearnedExecutor(name=str(source), source=source)
    others = [SKILLS, FLOW, "CHECKPOINT_FOLDER"]
    if isinstance(source, str) and source in BASELINES:  # `random` is a module too
        raise InputError(f"Unknown executor {source!r}: it is a policy, and takes no subtasks.")
    return _served_or_own(source, arguments, replan, "executor", others)


def names_an_executor(name: Any) -> bool:
    return isinstance(name, str) and (name in SHIPPED_EXECUTORS or is_checkpoint_folder(name))


def _served_or_own(
    source: Any, arguments: Mapping[str, Any], replan: int | None, role: str, others: Sequence[str]
) -> PolicyChoice:
    if isinstance(source, str) and is_address(source):
        return Server(name=source, arguments=arguments, replan=replan)
    code = parse_code(source, role, [*others, _SERVER_FORM])
    if arguments and not code.takes_arguments:
        raise InputError(f"{code.name} is already made, so it takes no policy_kwargs.")
    return OwnPolicy(name=code.name, code=code, arguments=arguments)
