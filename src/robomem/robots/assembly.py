"""From the names on a command line to a robot and the policy that drives it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from robomem.core.errors import InputError, unknown_choice
from robomem.evaluation.sheets import Sheet
from robomem.models.checkpoint import SHIPPED, shipped_for
from robomem.policies.factories import build_policy
from robomem.policies.loop import DualLoop
from robomem.policies.planner_sources import describe_planner, names_a_planner
from robomem.policies.spec import BUILT_IN, SKILLS, PolicySpec, policy_spec
from robomem.policies.user_policy import IMAGE_SIZE
from robomem.robots.clock import Clock
from robomem.robots.live_executors import LiveExecutor, SimulatedSkills, ThreadedPolicy
from robomem.robots.live_policy import LivePlanner, LivePolicy
from robomem.robots.robot import GuardedRobot, make_robot
from robomem.robots.robot_file import RobotFile
from robomem.robots.simulated_robot import SIMULATED, SimulatedRobot
from robomem.tasks.definition import Task


def live_spec(
    policy: str,
    executor: str | None,
    kwargs: dict[str, Any],
    replan: int | None,
    planner_hz: float | None,
    memory: dict[str, Any],
    sheets: Mapping[str, Sheet],
) -> PolicySpec:
    """`kwargs` and `replan` are for the user's own code, be that the policy or the executor."""
    if policy in BUILT_IN and policy not in (*SHIPPED, "oracle"):
        raise InputError(f"{policy} is a baseline for `robomem eval`, and cannot drive a robot.")
    if policy != "oracle" and not names_a_planner(policy):
        if executor:
            raise InputError(f"{policy} gives actions itself, so leave out --executor.")
        return policy_spec(policy, SKILLS, kwargs, replan, planner_hz=planner_hz, memory=memory)
    if executor is None:
        raise InputError(
            f"{policy} is a planner, so it needs --executor: a checkpoint folder; FILE.py:FACTORY, "
            "MODULE:FACTORY or ws://HOST:PORT of a policy whose prompt is the subtask; or, on the "
            f"simulated robot, {SKILLS} or flow."
        )
    if executor == SKILLS and (kwargs or replan):
        raise InputError(f"--policy-kwargs and --replan are for your own code, not {SKILLS}.")
    name = shipped_for(policy, {sheet.suite for sheet in sheets.values()})
    delay = None if policy == "oracle" else 0.0  # a reply takes as long as it really takes
    return policy_spec(
        name, executor, kwargs, replan, planner_hz=planner_hz, planner_delay=delay, memory=memory
    )


def guarded_robot(
    name: str,
    spec: PolicySpec,
    sheets: Mapping[str, Sheet],
    tasks: Mapping[str, Task],
    clock: Clock,
) -> GuardedRobot:
    if name != SIMULATED:
        if spec.name == "oracle" or spec.executor == SKILLS:
            raise InputError(f"oracle and {SKILLS} read the true state: use --robot {SIMULATED}.")
        file = RobotFile.read(Path(name))
        return GuardedRobot(make_robot(file, Path(name).parent), file, clock)
    for sheet in sheets.keys() - tasks.keys():
        raise InputError(f"The simulated robot needs a task's id or file, but {sheet} is a sheet.")
    size = describe_planner(spec.name).image_size if spec.is_checkpoint else None
    robot = SimulatedRobot(tasks, size or IMAGE_SIZE)
    return GuardedRobot(robot, robot.file, clock)


def live_policy(spec: PolicySpec, guarded: GuardedRobot) -> LivePolicy:
    robot, file, options = guarded.robot, guarded.file, spec.loop_options
    if spec.is_checkpoint:
        for camera in set(describe_planner(spec.name).cameras) - file.cameras.keys():
            problem = unknown_choice("camera", camera, file.cameras)
            raise InputError(f"{spec.name} needs a camera that the robot file lacks. {problem}")
        if file.planner_timeout <= 1 / options["planner_hz"]:
            raise InputError("planner_timeout must be longer than the time between two calls.")
    executor: LiveExecutor
    if spec.executor == SKILLS and isinstance(robot, SimulatedRobot):
        executor = SimulatedSkills(robot)
    else:
        executor = ThreadedPolicy(
            build_policy(*spec.mover, spec.replan, file.fps), file, spec.replan
        )
    if spec.executor is None:
        return LivePolicy(executor)
    if spec.name == "oracle" and isinstance(robot, SimulatedRobot):
        return LivePolicy(executor, oracle=lambda: str(robot.env.next_subtask()))
    loop = DualLoop.load(spec.name, control_hz=file.fps, threaded=True, **options)
    return LivePolicy(executor, LivePlanner(loop, file.planner_timeout))
