"""Filling the frame cache before training."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import TypeVar

from robomem.core.errors import RobomemError
from robomem.data.frame_cache import FrameCache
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


def draw_frames(
    cache: FrameCache, indices: Sequence[int], cameras: Sequence[str], workers: int
) -> None:
    missing = [at for at in indices if not all(cache.path(at, one).exists() for one in cameras)]
    fill_cache("frames", partial(_drawer, cache, cameras), missing, len(indices), workers)


@contextmanager
def _drawer(cache: FrameCache, cameras: Sequence[str]) -> Iterator[Callable[[int], None]]:
    def draw(index: int) -> None:
        for camera in cameras:
            cache.frames(index, camera)

    with closing(cache.dataset):
        yield draw
