"""What `robomem audit` runs."""

import zlib
from pathlib import Path
from typing import Annotated

from pydantic import Field, NonNegativeInt

from robomem.api.options import TaskOptions
from robomem.core.conventions import EVALUATION_SEEDS
from robomem.core.options import Count, UserPath, keywords
from robomem.evaluation.audit.checks import Audit, run_audit
from robomem.evaluation.audit.leaks import FOLDS
from robomem.jobs.cores import DEFAULT_WORKERS
from robomem.jobs.options import ResumeOptions
from robomem.report.audit_page import write_audit_page


class AuditOptions(ResumeOptions, TaskOptions):
    episodes: Annotated[int, Field(ge=2 * FOLDS)] = 20
    """Seeds for `oracle`, `blind` and the leak test: at least 8. `random` gets a quarter."""
    seed: NonNegativeInt = EVALUATION_SEEDS.start
    """The first seed."""
    workers: Count | None = None
    """Processes. By default one a core, up to 8."""
    out: UserPath | None = None
    """The folder for results. By default, one under `runs/` that is named after the settings."""


@keywords("tasks")
def audit(options: AuditOptions) -> Audit:
    """Check that tasks need memory and cannot be gamed. The same call resumes.

    Example:
        >>> result = robomem.audit("mine.yaml")
        >>> assert not result.problems
    """
    tasks, conditions = options.chosen_tasks(), options.conditions()
    described = [*tasks, *([] if conditions.is_default else [conditions])]
    settings = [options.episodes, options.seed, *(part.model_dump_json() for part in described)]
    out = options.out or Path("runs", f"audit-{zlib.crc32(repr(settings).encode()):08x}")
    workers = options.workers or DEFAULT_WORKERS
    result = run_audit(
        tasks, options.episodes, options.seed, workers, out, conditions, options.resume_anyway
    )
    write_audit_page(result)
    return result
