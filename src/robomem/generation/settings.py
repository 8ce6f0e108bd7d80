"""How demonstrations are made. A store keeps these, and resumes only under the same."""

import traceback
from dataclasses import dataclass
from pkgutil import resolve_name

from robomem.core.conventions import FIRST_DEMONSTRATION_SEED
from robomem.core.errors import InputError, unknown_choice
from robomem.policies.factories import search_working_directory
from robomem.skills.estimated_grasps import EstimatedGrasps
from robomem.skills.grasps import GraspSource, KnownGrasps

_MAX_PAUSE_SECONDS = 60


@dataclass(frozen=True)
class GenerationSettings:
    first_seed: int = FIRST_DEMONSTRATION_SEED
    grasps: str = "estimated"
    action_noise: float = 0.0
    pause: float = 0.0
    recoveries: int = 0

    def __post_init__(self) -> None:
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
        if self.grasps not in ("estimated", "known") and ":" not in self.grasps:
            choices = ["estimated", "known", "MODULE:FACTORY"]
            raise unknown_choice("source of grasps", self.grasps, choices)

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
