"""Filling the frame cache before training: pixels first, then the frozen encoder's features."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from robomem.core.errors import RobomemError
from robomem.core.files import atomic_path
from robomem.data.dataset import reading
from robomem.data.frame_cache import FrameCache
from robomem.jobs.pool import run_jobs
from robomem.jobs.progress import track
from robomem.jobs.worker import JobFailure

if TYPE_CHECKING:  # the workers that draw frames need no torch
    from robomem.models.compact.planner import CompactPlanner

_FRAMES_A_PASS = 512


def draw_frames(
    cache: FrameCache, indices: Sequence[int], cameras: Sequence[str], workers: int
) -> None:
    missing = [at for at in indices if not all(cache.path(at, one).exists() for one in cameras)]
    with closing(run_jobs(partial(_drawer, cache, cameras), missing, workers)) as drawn:
        for index, failure in track(drawn, "frames", len(indices), len(indices) - len(missing)):
            if isinstance(failure, JobFailure):
                name = cache.dataset.episode(index).name
                raise RobomemError(f"The frames of {name} cannot be read. {failure.reason}")


def encode_frames(
    cache: FrameCache, indices: Sequence[int], planner: "CompactPlanner"
) -> list[NDArray[np.float32]]:
    """Each episode's (frames, cameras, features). Runs that share an encoder share the work."""
    encoder = hashlib.sha256(b"colours" * planner.description.architecture.counts_colours)
    for tensor in planner.encoder.state_dict().values():
        encoder.update(tensor.cpu().numpy().tobytes())
    features = []
    for index in track(indices, "features", len(indices)):
        sources = "".join(cache.path(index, camera).stem for camera in planner.cameras)
        name = hashlib.sha256(sources.encode()).hexdigest()[:24]
        path = cache.folder / f"features-{encoder.hexdigest()[:24]}" / f"{name}.npy"
        if not path.exists():
            views = [cache.frames(index, camera) for camera in planner.cameras]
            parts = (
                slice(at, at + _FRAMES_A_PASS) for at in range(0, len(views[0]), _FRAMES_A_PASS)
            )
            images = (np.stack([view[part] for view in views], 1) for part in parts)
            with atomic_path(path) as scratch:
                np.save(scratch, np.concatenate([*map(planner.encode_batch, images)]))
        with reading(path, ValueError, EOFError):
            features.append(np.load(path))
    return features


@contextmanager
def _drawer(cache: FrameCache, cameras: Sequence[str]) -> Iterator[Callable[[int], None]]:
    def draw(index: int) -> None:
        for camera in cameras:
            cache.frames(index, camera)

    with closing(cache.dataset):
        yield draw
