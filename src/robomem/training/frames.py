"""Drawing or decoding frames before training, in workers."""

from collections.abc import Sequence
from contextlib import closing
from typing import TypeVar

from robomem.core.errors import RobomemError
from robomem.jobs.pool import WATCHDOG_SECONDS, run_jobs, run_jobs_here
from robomem.jobs.progress import track
from robomem.jobs.worker import JobFailure, Setup

Job = TypeVar("Job")


def fill_cache(
    label: str, setup: Setup[Job, None], missing: Sequence[Job], total: int, workers: int
) -> None:
    """Do the jobs whose files are `missing`, as `run_jobs` does."""
    runner = run_jobs_here if workers == 1 else run_jobs
    with closing(runner(setup, missing, workers, WATCHDOG_SECONDS)) as done:
        for _, failure in track(done, label, total, total - len(missing)):
            if isinstance(failure, JobFailure):
                raise RobomemError(f"The frames of an episode cannot be read. {failure.reason}")
