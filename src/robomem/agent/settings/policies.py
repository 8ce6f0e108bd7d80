"""From what a user names, to a policy or an executor."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from robomem.agent.parts.baselines import IdlePolicy, RandomPolicy
from robomem.agent.parts.batched_policy import BatchMember
from robomem.agent.parts.privileged import ScriptedSkills
from robomem.agent.parts.remote_policy import RemoteOptions, RemotePolicy
from robomem.agent.settings.choice import Choice
from robomem.agent.surroundings import Surroundings
from robomem.clients.openpi_client import check_address, is_address
from robomem.core.errors import InputError
from robomem.core.extras import require_extra
from robomem.core.protocols import Policy
from robomem.core.robot_spec import TWO_PANDAS, RobotSpec
from robomem.core.user_code import parse_code, require_methods
from robomem.models.checkpoint import is_checkpoint_folder
from robomem.models.flow import checkpoint as flow
from robomem.skills.executor import SkillsExecutor
from robomem.skills.grasps import KnownGrasps

SKILLS = "skills"
BASELINES: dict[str, Callable[[], Policy]] = {"idle": IdlePolicy, "random": RandomPolicy}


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
    name: str = SKILLS
    grasp_noise: tuple[float, float] = (0.0, 0.0)  # millimetres, degrees
    stalls: float = 0.0  # seconds

    def build(self, surroundings: Surroundings) -> Policy:
        millimetres, degrees = self.grasp_noise
        grasps = KnownGrasps(position_noise=millimetres / 1000, angle_noise=math.radians(degrees))
        return ScriptedSkills(SkillsExecutor(grasps, self.stalls))


@dataclass(frozen=True, kw_only=True)
class LearnedExecutor(PolicyChoice):
    source: str | Path
    description: flow.ExecutorDescription

    @property
    def digest(self) -> str:
        return flow.executor_digest(self.source)

    @property
    def files(self) -> Sequence[Path]:
        return [] if self.source in flow.SHIPPED_EXECUTORS else [Path(self.source)]

    def check(self, robot: RobotSpec) -> None:
        cameras = self.description.cameras
        sizes = len(self.description.state), len(self.description.actions)
        if not set(cameras) <= set(robot.cameras) or sizes != (robot.state_size, robot.action_size):
            form = "the cameras {}, {} numbers of state and {} of action".format
            has = f"{robot.name} has {form(robot.cameras, robot.state_size, robot.action_size)}"
            raise InputError(f"{self.name} needs {form(cameras, *sizes)}, but {has}.")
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
    options: RemoteOptions
    replan: int | None
    is_light = False  # its model serves one client best

    def check(self, robot: RobotSpec) -> None:
        self.options.check_robot(is_simulated=robot.is_simulated, fps=robot.fps)

    def build(self, surroundings: Surroundings) -> Policy:
        return RemotePolicy(self.name, self.options, self.replan, surroundings)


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
    source: Any, arguments: Mapping[str, Any], replan: int | None, valid_names: Sequence[str]
) -> PolicyChoice:
    """A policy that runs with no planner. An error lists the other `valid_names` too."""
    if source in (*flow.SHIPPED_EXECUTORS, SKILLS):
        raise InputError(f"{source} needs a planner, as in --policy oracle --executor {source}.")
    if source in list(BASELINES):
        _refuse_options(source, arguments or replan)
        return Baseline(name=source)
    return _served_or_own(source, arguments, replan, "policy", [*valid_names, *BASELINES])


def parse_executor(source: Any, arguments: Mapping[str, Any], replan: int | None) -> PolicyChoice:
    """A policy whose prompt is a planner's subtask."""
    if source == SKILLS:
        _refuse_options(source, arguments or replan)
        return Skills()
    if isinstance(source, PathLike) or names_an_executor(source):
        _refuse_options(source, arguments)
        source = source if isinstance(source, str) else Path(source)
        return LearnedExecutor(
            name=str(source), source=source, description=flow.read_executor(source)
        )
    if source in list(BASELINES):  # `random` is a module too
        raise InputError(f"Unknown executor {source!r}: it is a policy, and takes no subtasks.")
    valid_names = [SKILLS, flow.FLOW, "CHECKPOINT_FOLDER"]
    return _served_or_own(source, arguments, replan, "executor", valid_names)


def executor_for(source: Any, robots: Sequence[RobotSpec]) -> Any:
    """`flow` names the shipped executor of the robot, whatever its tasks."""
    has_two_arms = {robot.action_size for robot in robots} == {TWO_PANDAS.action_size}
    shipped = flow.TWO_ARM_FLOW if has_two_arms else flow.GENERAL_FLOW
    return shipped if source == flow.FLOW else source


def names_an_executor(name: Any) -> bool:
    return isinstance(name, str) and (name in flow.SHIPPED_EXECUTORS or is_checkpoint_folder(name))


def _refuse_options(name: object, given: object) -> None:
    if given:
        raise InputError(
            f"--policy-kwargs and --replan are for your own policy or executor, not {name}. "
            "A planner's arguments go in --planner-kwargs."
        )


def _served_or_own(
    source: Any, arguments: Mapping[str, Any], replan: int | None, role: str, names: Sequence[str]
) -> PolicyChoice:
    if isinstance(source, str) and is_address(source):
        check_address(source)
        options = RemoteOptions.parse(arguments)
        return Server(name=source, arguments=arguments, options=options, replan=replan)
    code = parse_code(source, role, [*names, "ws://HOST:PORT"], arguments)
    return OwnPolicy(name=code.name, code=code, arguments=arguments)
