"""What `robomem audit` runs."""

import zlib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from robomem.agent.settings.agent_settings import AgentSettings, simulated_agent
from robomem.agent.settings.options import AgentOptions
from robomem.api.options import TaskOptions
from robomem.core.conventions import EVALUATION_SEEDS
from robomem.core.errors import InputError
from robomem.core.options import Count, UserPath, keywords
from robomem.evaluation.audit.leaks import FOLDS
from robomem.evaluation.audit.run import Audit, Auditor
from robomem.jobs.cores import DEFAULT_WORKERS
from robomem.jobs.options import ResumeOptions
from robomem.report.audit_page import write_audit_page

_OF_THE_PLANNER = ("planner", "memory", "planner_kwargs", "planner_hz", "planner_delay")


class AuditOptions(ResumeOptions, AgentOptions, TaskOptions):
    omitted = tuple(name for name in AgentOptions.model_fields if name not in _OF_THE_PLANNER)

    episodes: Annotated[int, Field(ge=2 * FOLDS)] = 20
    """Seeds for each check, attack and cue swap: at least 8. `random` gets a quarter."""
    seed: NonNegativeInt = EVALUATION_SEEDS.start
    """The first seed."""
    only: Literal["checks", "attacks", "swap"] | None = None
    """One part of the audit. By default the checks and the attacks, and the cue swap if there is a
    `planner` or a `memory`."""
    workers: Count | None = None
    """Processes. By default one a core, up to 8."""
    out: UserPath | None = None
    """The folder for results. By default, one under `runs/` that is named after the settings."""

    def swapped(self) -> AgentSettings | None:
        """The planner of the cue swap. A memory alone is read by `perfect-reader`."""
        given = {
            name: value
            for name in _OF_THE_PLANNER
            if (value := getattr(self, name)) not in (None, {})
        }
        if self.only and (self.only == "swap") != bool(given):
            raise InputError(
                "--only swap needs --planner or --memory, and no other part takes them."
            )
        if not given:
            return None
        return simulated_agent(None, self.chosen_tasks(), **{"planner": "perfect-reader", **given})


@keywords("tasks")
def audit(options: AuditOptions) -> Audit:
    """Check that tasks need memory, attack them, and swap a planner's cues. The same call resumes.

    Example:
        >>> result = robomem.audit("mine.yaml")
        >>> assert not result.problems
    """
    tasks, conditions, planner = options.chosen_tasks(), options.conditions(), options.swapped()
    described = [*tasks, *([] if conditions.is_plain else [conditions])]
    settings = [options.episodes, options.seed, *(part.model_dump_json() for part in described)]
    out = options.out or Path("runs", f"audit-{zlib.crc32(repr(settings).encode()):08x}")
    seeds = range(options.seed, options.seed + options.episodes)
    workers = options.workers or DEFAULT_WORKERS
    auditor = Auditor(tasks, seeds, conditions, out, workers, options.resume_anyway)
    result = auditor.run([options.only] if options.only else ["checks", "attacks"], planner)
    write_audit_page(result)
    return result
