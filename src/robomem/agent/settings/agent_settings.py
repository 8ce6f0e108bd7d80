"""An agent's parts and timing, checked as far as can be without running anyone's code."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from robomem.agent.planning import FRAME_HZ, PLANNER_HZ, Timing
from robomem.agent.settings.memories import MemoryChoice
from robomem.agent.settings.options import AgentOptions
from robomem.agent.settings.planners import (
    PLANNER_FORMS,
    PlannerChoice,
    names_built_in_planner,
    parse_planner,
)
from robomem.agent.settings.policies import (
    BASELINES,
    SKILLS,
    PolicyChoice,
    Skills,
    executor_for,
    parse_executor,
    parse_policy,
)
from robomem.agent.settings.record import AgentRecord
from robomem.agent.settings.user_code import GivenCode, NamedCode, UserCode
from robomem.agent.surroundings import Embodiment
from robomem.core.errors import InputError
from robomem.core.options import keywords
from robomem.tasks.definition import Task

SIMULATED_DELAY = 0.5  # seconds that a planner's reply takes in the simulator


@dataclass(frozen=True)
class AgentSettings:
    """Make one with `parse_agent`."""

    policy: PolicyChoice | None  # under a planner, the executor
    planner: PlannerChoice | None = None
    timing: Timing | None = None  # None if there is no planner, or it answers at every step
    replan: int | None = None

    @property
    def memory(self) -> MemoryChoice | None:
        return self.planner.memory if self.planner else None

    @property
    def is_traced(self) -> bool:
        return self.timing is not None

    @property
    def is_light(self) -> bool:
        return all(part.is_light for part in (self.planner, self.policy) if part)

    @property
    def has_objects(self) -> bool:
        return any(isinstance(code, GivenCode) for code in self._user_code)

    @property
    def files(self) -> list[Path]:
        """The user's files that its parts are built from."""
        parts = self.planner, self.policy, self.memory and self.memory.code
        return [file for part in parts if part for file in part.files]

    def import_user_code(self) -> None:
        for code in self._user_code:
            if isinstance(code, NamedCode):
                _ = code.factory

    def record(self) -> AgentRecord:
        planner, policy = self.planner, self.policy
        assert policy is not None
        if planner is None:
            kwargs = _as_json(policy.arguments)
            return AgentRecord(
                name=policy.name, kwargs=kwargs, replan=self.replan, file_sha256=policy.digest
            )
        timing = self.timing and {"planner_hz": self.timing.planner_hz, "delay": self.timing.delay}
        arguments = {
            "memory": self.memory and self.memory.changes,
            "planner": planner.arguments,
            "executor": policy.arguments,
        }
        digests = [planner.digest]
        digests += self.memory.digests if self.memory else []
        digests += [] if isinstance(policy, Skills) else [policy.digest]
        joint = hashlib.sha256(" ".join(map(str, digests)).encode()).hexdigest()
        skills, training = policy if isinstance(policy, Skills) else Skills(), planner.provenance
        return AgentRecord(
            name=planner.name,
            executor=policy.name,
            kwargs=(timing or {}) | _as_json({key: one for key, one in arguments.items() if one}),
            replan=self.replan,
            grasp_noise=skills.grasp_noise,
            stalls=skills.stalls,
            file_sha256=joint if len(digests) > 1 else digests[0],
            recipe=training.label if training else None,
            training_seed=training.seed if training else None,
        )

    @property
    def _user_code(self) -> list[UserCode]:
        parts = self.planner, self.memory, self.policy
        return [part.code for part in parts if part and part.code]


@keywords("policy")
def parse_agent(
    options: AgentOptions,
    *,
    robots: Sequence[Embodiment] = (),
    is_evaluation: bool = False,
    executors: str | None = None,
) -> AgentSettings:
    """Find the parts that the options name. An option that would do nothing is refused.

    Args:
        robots: All that it must fit.
        is_evaluation: Whether a planner has `skills` and the simulated delay, unless given others.
        executors: The choices to offer a planner that has no executor. If None, it needs none.
    """
    policy, planner, executor, memory = (
        options.policy,
        options.planner,
        options.executor,
        options.memory,
    )
    policy_kwargs, planner_kwargs, replan = (
        options.policy_kwargs,
        options.planner_kwargs,
        options.replan,
    )
    planner_hz, planner_delay = options.planner_hz, options.planner_delay
    grasp_noise, stalls = options.grasp_noise, options.stalls
    if (policy is None) == (planner is None):
        raise InputError("Give either --policy or --planner.")
    skills = Skills(grasp_noise=grasp_noise, stalls=stalls)
    if planner is None and not _is_a_planner(policy):
        chosen = parse_policy(policy, policy_kwargs or {}, replan, PLANNER_FORMS)
        if executor is not None:
            raise InputError(f"{chosen.name} gives actions itself, so leave out --executor.")
        if memory or planner_kwargs or planner_hz is not None or planner_delay is not None:
            raise InputError(
                "--planner-hz, --planner-delay, --planner-kwargs and --memory need a planner, and "
                f"{chosen.name} gives actions itself."
            )
        settings = AgentSettings(chosen, replan=replan)
    else:
        suites = {robot.suite for robot in robots}
        source = policy if planner is None else planner
        said_by = parse_planner(source, memory, planner_kwargs or {}, suites)
        executor = SKILLS if executor is None and is_evaluation else executor_for(executor, robots)
        if executor is None and executors:
            raise InputError(f"{said_by.name} is a planner, so it needs --executor: {executors}.")
        if executor is None and (policy_kwargs or replan):
            raise InputError("--policy-kwargs and --replan need an --executor.")
        done_by = (
            None if executor is None else parse_executor(executor, policy_kwargs or {}, replan)
        )
        timing = _timing(said_by, planner_hz, planner_delay, SIMULATED_DELAY * is_evaluation)
        settings = AgentSettings(
            skills if isinstance(done_by, Skills) else done_by, said_by, timing, replan
        )
    if (any(grasp_noise) or stalls) and settings.policy is not skills:
        raise InputError(f"--grasp-noise and --stalls are for {SKILLS}, which is not in use here.")
    for robot in robots:
        for part in filter(None, (settings.planner, settings.policy)):
            part.check(robot)
    return settings


def simulated_agent(
    policy: Any = None, tasks: Sequence[Task] = (), split: str = "standard", **options: Any
) -> AgentSettings:
    """`parse_agent`, as an evaluation on these tasks reads it."""
    robots = [Embodiment.of_task(task, split) for task in tasks]
    return parse_agent(policy, robots=robots, is_evaluation=True, **options)


def _is_a_planner(policy: Any) -> bool:
    """`--policy` takes the built-in planners too. A user's own is told apart by its flag."""
    if isinstance(policy, str):
        return policy not in BASELINES and names_built_in_planner(policy)
    return isinstance(policy, PathLike)


def _timing(
    planner: PlannerChoice, planner_hz: float | None, delay: float | None, usual_delay: float
) -> Timing | None:
    if planner.answers_every_step:
        if planner_hz is not None or delay is not None:
            raise InputError(
                f"{planner.name} answers at every step, so leave out --planner-hz and "
                "--planner-delay."
            )
        return None
    frame_hz = planner.memory.settings.frame_hz if planner.memory else FRAME_HZ
    return Timing(
        min(PLANNER_HZ, frame_hz) if planner_hz is None else float(planner_hz),
        usual_delay if delay is None else float(delay),
        frame_hz,
    )


def _as_json(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """What JSON cannot hold, such as a path or a model, is recorded by its fingerprint."""

    def describe(value: Any) -> str:
        code = GivenCode(value)
        return str(value) if isinstance(value, PathLike) else f"{code.name} {code.digest[:16]}"

    return json.loads(json.dumps(dict(arguments), default=describe))
