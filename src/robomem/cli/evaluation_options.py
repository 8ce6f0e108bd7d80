"""The options that `robomem eval` and `robomem curve` share."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

import tyro

from robomem.cli.common import Json, Seconds, json_object
from robomem.core.conventions import EVALUATION_SEEDS
from robomem.jobs.backends import Backend
from robomem.tasks.dials import parse_dials


@dataclass(frozen=True)
class EvaluationOptions:
    """Which episodes to play, and how."""

    executor: str | None = None
    """What carries out a planner's subtasks: skills (the default), flow, a checkpoint folder,
    FILE.py:FACTORY, MODULE:FACTORY or ws://HOST:PORT."""
    suite: str | None = None
    """The suite of tasks. If left out, arena."""
    tasks: str | None = None
    """Ids or task files, such as 4,7,mine.yaml. The whole suite if left out."""
    dials: str | None = None
    """Values for the tasks' dials, such as delay=600,load=2."""
    split: str = "standard"
    """standard, varied, light, surfaces, camera, clutter, wording, unseen or LOOK.yaml."""
    detail: str = "fast"
    """fast, or full for meshes, shadows and smooth edges."""
    episodes: int = len(EVALUATION_SEEDS)
    """Episodes of each task."""
    seed: int = EVALUATION_SEEDS.start
    """The first seed."""
    max_steps: int | None = None
    """A step limit to use in place of each task's own."""
    policy_kwargs: Json = "{}"
    """Arguments for your policy's or executor's factory, or a server's options."""
    planner_kwargs: Json = "{}"
    """Arguments for your planner's factory."""
    replan: int | None = None
    """How many actions of a chunk to run. If left out: all, or 10 for an adapter."""
    planner_hz: float | None = None
    """How often the planner is called. If left out, once a second."""
    planner_delay: Seconds = None
    """The simulated time that each of its replies takes. If left out, 0.5."""
    grasp_noise: Annotated[tuple[float, float], tyro.conf.arg(metavar="MM DEGREES")] = (0.0, 0.0)
    """Perturb the grasps of the skills executor."""
    stalls: Annotated[float, tyro.conf.arg(metavar="SECONDS")] = 0.0
    """Freeze the skills executor about every 8 seconds, for up to this long."""
    workers: int | None = None
    """Worker processes. If left out: 1 for your own policy or model, and else one a core (up to 8
    on this machine)."""
    batch: int = 1
    """Episodes that each worker plays at once, for a policy or executor that has act_batch."""
    backend: Backend = "local"
    """Run them here, or on a Ray cluster."""
    gpus: float | None = None
    """GPUs for each Ray worker, such as 1 or 0.5. As many workers then start as fit."""
    watchdog: Seconds = None
    """An episode whose next step takes longer ends as an error. If left out, 300."""

    def arguments(self) -> dict[str, Any]:
        """As `robomem.evaluate` takes them."""
        return asdict(self) | {
            "dials": parse_dials(self.dials),
            "policy_kwargs": json_object("--policy-kwargs", self.policy_kwargs),
            "planner_kwargs": json_object("--planner-kwargs", self.planner_kwargs),
        }


Shared = Annotated[EvaluationOptions, tyro.conf.OmitArgPrefixes]
DEFAULT_OPTIONS = EvaluationOptions()
