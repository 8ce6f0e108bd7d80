"""What the frozen encoder makes of every frame, worked out once and kept on disk."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from robomem.core.files import atomic_path
from robomem.data.dataset import reading
from robomem.models.compact.calls import Features
from robomem.models.compact.description import Format1Description, PlannerDescription
from robomem.models.compact.planner import CompactPlanner
from robomem.training.frames import fill_cache
from robomem.training.planner.augmentation import Relighting, Warp
from robomem.training.planner.corpus import Corpus, Source

_FRAMES_A_PASS = 32


class _Job(NamedTuple):
    source: int
    episode: int
    is_augmented: bool
    path: Path


def encode_episodes(
    corpus: Corpus, planner: CompactPlanner, augmented_share: float
) -> list[Features]:
    """Each episode's (frames, features). Runs that share an encoder share the work.

    Half as many episodes as the encoder's frames are augmented, so that the planner meets the
    mistakes that the encoder makes in a strange room.
    """
    jobs = []
    for episode in corpus.episodes:
        source, index = corpus.origin(episode)
        is_augmented = np.random.default_rng(index).random() < augmented_share / 2
        own = source.frames.path(index, source.dataset.cameras[0])
        name = hashlib.sha256(repr((own.stem, source.splits, is_augmented)).encode()).hexdigest()
        path = own.with_name(f"features-{planner.encoder_digest}") / f"{name[:24]}.npy"
        jobs.append(_Job(corpus.sources.index(source), index, is_augmented, path))
    missing = [job for job in jobs if not job.path.exists()]
    weights = {name: one.cpu().numpy() for name, one in planner.encoder.state_dict().items()}
    setup = partial(_encoder, corpus.sources, planner.description, weights)
    fill_cache("features", setup, missing, len(jobs), corpus.data[0].workers)
    return [_load(job.path) for job in jobs]


def _load(path: Path) -> Features:
    with reading(path, ValueError, EOFError):
        return np.load(path)


@contextmanager
def _encoder(
    sources: Sequence[Source],
    description: PlannerDescription | Format1Description,
    weights: dict[str, np.ndarray],
) -> Iterator[Callable[[_Job], None]]:
    with torch.random.fork_rng():
        planner = CompactPlanner(description).eval()
    planner.encoder.load_state_dict({name: torch.tensor(one) for name, one in weights.items()})

    def encode(job: _Job) -> None:
        for other in (one for number, one in enumerate(sources) if number != job.source):
            other.dataset.close()
        with atomic_path(job.path) as scratch:
            np.save(scratch, _features(sources[job.source], job, planner).astype(np.float16))

    with closing(sources[-1].dataset):
        yield encode


def _features(source: Source, job: _Job, planner: CompactPlanner) -> Features:
    dataset, random = source.under(job.episode), np.random.default_rng([job.episode, 1])
    is_known = any(set(dataset.cameras) == set(one) for one in planner.camera_sets)
    cameras = dataset.cameras if is_known else planner.cameras
    steps = range(0, len(dataset.episode(job.episode)), source.frames.stride)
    moments = zip(*(dataset.frames(job.episode, one, steps) for one in cameras), strict=True)
    relighting, warps, rows = Relighting(random), [Warp(random) for _ in cameras], list[int]()

    def distinct() -> Iterator[Sequence[np.ndarray]]:
        previous = None
        for images in moments:
            is_new = previous is None or not all(map(np.array_equal, images, previous))
            rows.append(rows[-1] + is_new if rows else 0)
            previous = images
            if is_new and job.is_augmented:
                yield [relighting(warp(one)) for warp, one in zip(warps, images, strict=True)]
            elif is_new:
                yield images

    parts, frames = [], distinct()
    while part := list(islice(frames, _FRAMES_A_PASS)):
        views = map(np.stack, zip(*part, strict=True))
        parts.append(planner.encode_batch(dict(zip(cameras, views, strict=True))))
    return np.concatenate(parts)[rows]
