"""An agent's parts and timing, checked as far as can be without running anyone's code."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from robomem.agent.planning import FRAME_HZ, PLANNER_HZ, Timing
from robomem.agent.settings import policies
from robomem.agent.settings.choice import Choice
from robomem.agent.settings.memories import MemoryChoice, plain_memory
from robomem.agent.settings.options import AgentOptions, RecordedOptions
from robomem.agent.settings.planners import (
    PLANNER_FORMS,
    PlannerChoice,
    PrivilegedPlanner,
    is_built_in_planner,
    parse_planner,
)
from robomem.agent.settings.record import AgentRecord
from robomem.core.errors import InputError
from robomem.core.fingerprint import UNKNOWN, Identity, joint_digest
from robomem.core.options import keywords
from robomem.core.robot_spec import RobotSpec
from robomem.core.user_code import GivenCode
from robomem.tasks.definition import Task

SIMULATED_DELAY = 0.5  # seconds that a planner's reply takes in the simulator


@dataclass(frozen=True)
class AgentSettings:
    """Make one with `parse_agent`."""

    policy: policies.PolicyChoice | None  # under a planner, the executor
    planner: PlannerChoice | None = None
    memory: MemoryChoice | None = None  # of the planner, or else of the policy
    timing: Timing | None = None  # None if there is no planner, or it answers at every step
    options: RecordedOptions = field(default_factory=RecordedOptions)
    robots: Sequence[RobotSpec] = ()  # all that it is known to fit

    @property
    def parts(self) -> dict[str, Choice]:
        """By their roles."""
        acting = "executor" if self.planner else "policy"
        parts = {"planner": self.planner, "memory": self.memory, acting: self.policy}
        return {role: part for role, part in parts.items() if part}

    @property
    def replan(self) -> int | None:
        return self.options.replan

    @property
    def budget(self) -> int | None:
        return self.options.budget

    @property
    def is_traced(self) -> bool:
        return self.timing is not None

    @property
    def is_light(self) -> bool:
        return all(part.is_light for part in (self.planner, self.policy) if part)

    @property
    def has_objects(self) -> bool:
        return any(isinstance(part.code, GivenCode) for part in self.parts.values())

    @property
    def files(self) -> list[Path]:
        return [file for part in self.parts.values() for file in part.files]

    @cached_property
    def identity(self) -> Identity:
        """What is known of its parts before they are built, for a folder that may be resumed."""
        identity = Identity()
        for role, part in self.parts.items():
            code, description = part.code, getattr(part, "description", None)
            if isinstance(code, GivenCode):
                identity.add_object(f"the {role}", code.value, code.fingerprints)
            elif digest := UNKNOWN if isinstance(part, policies.Server) else part.digest:
                identity.digests[f"the {role} {part.name}"] = digest
            identity.add_arguments(f"the {role}'s arguments", dict(part.arguments))
            models = (getattr(description, key, None) for key in ("model", "lora_base"))
            identity.names += filter(None, [code.name if code else None, *models])
        return identity

    def import_user_code(self) -> None:
        for part in self.parts.values():
            _ = part.code and part.code.factory

    def record(self) -> AgentRecord:
        """The agent as a run stores it."""
        planner, first = self.planner, self.planner or self.policy
        assert first
        arguments = {role: dict(part.arguments) for role, part in self.parts.items()}
        arguments["memory"] = self.memory.changes if self.memory else {}
        arguments = json.loads(json.dumps(arguments, default=_describe))
        kwargs = {role: given for role, given in arguments.items() if given}
        if timing := self.timing:
            kwargs = {"planner_hz": timing.planner_hz, "delay": timing.delay} | kwargs
        training = getattr(getattr(planner, "description", None), "training", None)
        digests = {role: digest for role, part in self.parts.items() if (digest := part.digest)}
        return AgentRecord(
            name=first.name,
            executor=self.policy.name if planner and self.policy else None,
            kwargs=kwargs if planner else arguments["policy"],
            policy_memory={} if planner else arguments["memory"],
            digests=digests,
            file_sha256=joint_digest(*digests.values()) if digests else None,
            recipe=training.label if training else None,
            training_seed=training.seed if training else None,
            **dict(self.options),
        )


@keywords("policy")
def parse_agent(
    options: AgentOptions,
    *,
    robots: Sequence[RobotSpec] = (),
    is_evaluation: bool = False,
    executors: str | None = None,
) -> AgentSettings:
    """Find the parts that the options name. An option that would do nothing is refused.

    Args:
        robots: All that it must fit.
        is_evaluation: Whether a planner has `skills` and the simulated delay, unless given others.
        executors: The choices to offer a planner that has no executor. If None, it needs none.
    """
    source = options.policy
    if (source is None) == (options.planner is None):
        raise InputError("Give either --policy or --planner.")
    if source is None or (source not in list(policies.BASELINES) and is_built_in_planner(source)):
        agent = _with_planner(options, robots, is_evaluation)
        if agent.policy is None and executors:
            name = agent.parts["planner"].name
            raise InputError(f"{name} is a planner, so it needs --executor: {executors}.")
    else:
        agent = _end_to_end(options)
    if isinstance(agent.policy, policies.Skills):
        skills = policies.Skills(grasp_noise=options.grasp_noise, stalls=options.stalls)
        agent = replace(agent, policy=skills)
    elif any(options.grasp_noise) or options.stalls:
        raise InputError("--grasp-noise and --stalls are for skills, which is not in use here.")
    for robot in robots:
        for part in agent.parts.values():
            part.check(robot)
    return replace(agent, options=RecordedOptions(**options.of(RecordedOptions)), robots=robots)


def simulated_agent(
    policy: Any = None, tasks: Sequence[Task] = (), **options: Any
) -> AgentSettings:
    """`parse_agent`, as an evaluation on these tasks reads it."""
    return parse_agent(policy, robots=robots_of(tasks), is_evaluation=True, **options)


def robots_of(tasks: Sequence[Task]) -> list[RobotSpec]:
    return [replace(task.robot, name=f"task {task.id}") for task in tasks]


def _end_to_end(options: AgentOptions) -> AgentSettings:
    policy = policies.parse_policy(
        options.policy, options.policy_kwargs, options.replan, PLANNER_FORMS
    )
    if options.executor is not None:
        raise InputError(f"{policy.name} gives actions itself, so leave out --executor.")
    if options.planner_kwargs or (options.planner_hz, options.planner_delay) != (None, None):
        raise InputError(
            "--planner-hz, --planner-delay and --planner-kwargs need a planner, and "
            f"{policy.name} gives actions itself."
        )
    if options.has_memory and not policy.code:
        raise InputError(f"--memory needs a planner, or a policy of your own, not {policy.name}.")
    memory = plain_memory(policy.name, options.memory) if options.has_memory else None
    return AgentSettings(policy, memory=memory)


def _with_planner(
    options: AgentOptions, robots: Sequence[RobotSpec], is_evaluation: bool
) -> AgentSettings:
    source = options.policy if options.planner is None else options.planner
    planner, memory = parse_planner(source, options, robots)
    executor = policies.executor_for(options.executor, robots)
    executor = policies.SKILLS if executor is None and is_evaluation else executor
    if executor is not None:
        executor = policies.parse_executor(executor, options.policy_kwargs, options.replan)
    elif options.policy_kwargs or options.replan:
        raise InputError("--policy-kwargs and --replan need an --executor.")
    rate, delay = options.planner_hz, options.planner_delay
    if isinstance(planner, PrivilegedPlanner) and not memory:
        if (rate, delay) != (None, None):
            unused = "--planner-hz and --planner-delay"
            raise InputError(f"{planner.name} answers at every step, so leave out {unused}.")
        return AgentSettings(executor, planner)
    frame_hz = memory.settings.frame_hz if memory else FRAME_HZ
    delay = SIMULATED_DELAY * is_evaluation if delay is None else delay
    timing = Timing(rate or min(PLANNER_HZ, frame_hz), delay, frame_hz)
    return AgentSettings(executor, planner, memory, timing)


def _describe(value: Any) -> str:
    """How a run records an argument that JSON cannot hold. `identity` has its content."""
    return fspath(value) if isinstance(value, PathLike) else GivenCode(value).name
