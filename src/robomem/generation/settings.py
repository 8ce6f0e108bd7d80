"""How demonstrations are made. A store keeps these, and resumes only under the same."""

import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from robomem.agent.settings.agent_settings import AgentSettings, simulated_agent
from robomem.agent.settings.policies import SKILLS, names_an_executor, parse_executor
from robomem.agent.settings.user_code import NamedCode, search_working_directory
from robomem.agent.surroundings import Embodiment
from robomem.core.conventions import CONTROL_HZ, FIRST_DEMONSTRATION_SEED
from robomem.core.errors import InputError, unknown_choice
from robomem.core.extras import require_extra
from robomem.models.flow.checkpoint import FLOW, SHIPPED_EXECUTORS
from robomem.skills.estimated_grasps import EstimatedGrasps
from robomem.skills.grasps import GraspSource, KnownGrasps
from robomem.tasks.conditions import Conditions
from robomem.tasks.definition import Task

PUSHES = "pushes"
_LEARNERS = (PUSHES, FLOW, "CHECKPOINT_FOLDER")
_MAX_PAUSE_SECONDS = 60
_ORACLE = "oracle"


def rollout_agent(
    tasks: Sequence[Task],
    planner: str | Path | None,
    executor: str | Path | None,
    planner_delay: float | None,
    stalls: float,
    split: str,
) -> AgentSettings | None:
    """The agent whose rollouts are recorded, or None for the oracle's plain demonstrations."""
    planner = _ORACLE if planner is None else planner
    executor = SKILLS if executor is None else executor
    if (planner, executor, planner_delay, stalls) == (_ORACLE, SKILLS, None, 0):
        return None
    if executor != SKILLS and not names_an_executor(str(executor)):
        raise unknown_choice("executor", str(executor), (SKILLS, *_LEARNERS[1:]))
    agent = simulated_agent(
        None,
        tasks,
        split,
        planner=planner,
        executor=executor,
        planner_delay=planner_delay,
        stalls=stalls,
    )
    if agent.timing is None and planner != _ORACLE:
        raise InputError(
            f"Of the planners that answer at every step, only the {_ORACLE} is recorded."
        )
    return agent


@dataclass(frozen=True)
class GenerationSettings:
    first_seed: int = FIRST_DEMONSTRATION_SEED
    grasps: str = "estimated"
    action_noise: float = 0.0
    pause: float = 0.0
    recoveries: int = 0
    corrections: str | None = None  # DAgger's learner: PUSHES, or a learned executor
    conditions: Conditions = field(default_factory=Conditions)
    agent: AgentSettings | None = None  # whose rollouts are recorded

    def __post_init__(self) -> None:
        if self.agent and (
            self.corrections or self.action_noise or self.recoveries or self.grasps != "known"
        ):
            raise InputError(
                "--planner, --executor and --stalls play as an evaluation does, so leave out "
                "--corrections, --action-noise, --recoveries and --grasps."
            )
        if self.agent and self.agent.timing and self.pause:
            raise InputError("--pause is the oracle's. Make a planner late with --planner-delay.")
        if self.corrections == "":
            raise unknown_choice("source of mistakes", "", _LEARNERS)
        if self.corrections and (self.action_noise or self.recoveries or self.grasps != "known"):
            raise InputError(
                "--corrections brings its own mistakes and grasps, so leave out --action-noise, "
                "--recoveries and --grasps."
            )
        if self.recoveries < 0:
            raise InputError(f"--recoveries must be 0 or more, not {self.recoveries}.")
        if self.first_seed < FIRST_DEMONSTRATION_SEED:
            raise InputError(
                f"--seed must be at least {FIRST_DEMONSTRATION_SEED}, not {self.first_seed}: "
                "lower seeds are kept for evaluation and validation."
            )
        if not 0 <= self.action_noise <= 1:
            raise InputError(f"--action-noise must be from 0 to 1, not {self.action_noise}.")
        if not 0 <= self.pause <= _MAX_PAUSE_SECONDS:
            raise InputError(
                f"--pause must be from 0 to {_MAX_PAUSE_SECONDS} seconds, not {self.pause}."
            )
        if 0 < self.pause < 1 / CONTROL_HZ:
            raise InputError(f"--pause {self.pause} is less than one step of {1 / CONTROL_HZ} s.")
        if self.grasps not in ("estimated", "known") and ":" not in self.grasps:
            choices = ["estimated", "known", "MODULE:FACTORY"]
            raise unknown_choice("source of grasps", self.grasps, choices)

    def saved(self, tasks: Sequence[Task]) -> dict[str, Any]:
        """What a store keeps. Anything that cannot be loaded or used fails here, before it."""
        self.grasp_source()
        for task in tasks:
            self.conditions.worded(task)
        saved = vars(self) | {"agent": self.agent and self.agent.record().model_dump(mode="json")}
        del saved["conditions"]  # which the store's description has
        for option in ("recoveries", "corrections", "agent"):
            if not saved[option]:
                del saved[option]
        if not self.corrections:
            return saved
        if self.corrections == PUSHES:
            return saved
        if not names_an_executor(self.corrections):
            raise unknown_choice("source of mistakes", self.corrections, _LEARNERS)
        learner = parse_executor(self.corrections, {}, None)
        for task in tasks:
            learner.check(Embodiment.of_task(task))
        require_extra("learn", "A learned executor")
        return saved | {"learner_sha256": learner.digest}

    def files(self) -> list[Path]:
        """The user's files that a worker reads."""
        return (self.agent.files if self.agent else []) + [
            file
            for name in {self.grasps, self.corrections or FLOW} - SHIPPED_EXECUTORS.keys()
            for file in NamedCode(name).files
        ]

    def grasp_source(self) -> GraspSource:
        if self.grasps == "known":
            return KnownGrasps()
        if self.grasps == "estimated":
            return EstimatedGrasps()
        search_working_directory()
        try:
            estimator = resolve_name(self.grasps)()
        except Exception as error:
            reason = "".join(traceback.format_exception_only(error)).strip()
            raise InputError(f"Cannot load the grasp estimator {self.grasps}: {reason}") from error
        if estimator is None:
            raise InputError(f"{self.grasps} returned None, not a grasp estimator.")
        return EstimatedGrasps(estimator)
