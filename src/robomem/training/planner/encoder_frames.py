"""The frames that the encoder is trained on: a few of each episode, under fresh looks."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robomem.core.files import atomic_path
from robomem.data.dataset import reading
from robomem.data.store import Store
from robomem.models.compact.description import PROPERTIES
from robomem.training.frames import fill_cache
from robomem.training.labelled_episode import LabelledEpisode
from robomem.training.planner.corpus import Corpus, Source

_FRAMES_A_LOOK = 8
_EVIDENCE_WEIGHT, _EVENT_WEIGHT, _DECISION_WEIGHT = 2.0, 3.0, 3.0
_NAME = "U64"


class _Job(NamedTuple):
    source: int
    episode: int
    frames: tuple[int, ...]
    path: Path


class DrawnFrames:
    """An episode's file of records, each with `frame`, `images` and the fields of `Facts`."""

    def __init__(self, episode: LabelledEpisode, cameras: Sequence[str], path: Path) -> None:
        self.episode, self.cameras, self._path = episode, cameras, path
        with reading(path, ValueError, EOFError):
            mapped = np.load(path, mmap_mode="r")
        self._offset, self._dtype = mapped.offset, mapped.dtype
        self.has_facts = bool(mapped["names"].size)
        # Just after a change of label, the scene alone shows which one was chosen.
        is_telling = episode.is_decisive[mapped["frame"]] & (not self.has_facts)
        self._odds = np.where(is_telling, _DECISION_WEIGHT, 1.0)

    def random_record(self, random: np.random.Generator) -> np.void:
        """No file is left open, since there may be thousands."""
        row = int(random.choice(len(self._odds), p=self._odds / self._odds.sum()))
        with self._path.open("rb", buffering=0) as file:
            file.seek(self._offset + row * self._dtype.itemsize)
            return np.frombuffer(file.read(self._dtype.itemsize), self._dtype)[0]


def draw_encoder_frames(corpus: Corpus, count: int, tasks_at_most: int) -> list[DrawnFrames]:
    """Draw `count` frames of each episode. A scene is slow to compile, so `tasks_at_most` of each
    dataset's tasks will do."""
    jobs, tasks = {}, [dict[str, None]() for _ in corpus.sources]
    for episode in corpus.episodes:
        source, index = corpus.origin(episode)
        number = corpus.sources.index(source)
        if len(tasks[number]) < tasks_at_most:
            tasks[number][episode.task] = None
        if episode.task in tasks[number]:
            frames = _chosen_frames(episode, count, np.random.default_rng(index))
            own = source.frames.path(index, source.dataset.cameras[0])
            name = hashlib.sha256(repr((own.stem, source.splits, frames)).encode()).hexdigest()[:24]
            jobs[episode] = _Job(number, index, frames, own.with_name("drawn") / f"{name}.npy")
    missing = [job for job in jobs.values() if not job.path.exists()]
    setup = partial(_drawer, corpus.sources)
    fill_cache("frames", setup, missing, len(jobs), corpus.data[0].workers)
    return [
        DrawnFrames(episode, corpus.sources[job.source].dataset.cameras, job.path)
        for episode, job in jobs.items()
    ]


def _chosen_frames(
    episode: LabelledEpisode, count: int, random: np.random.Generator
) -> tuple[int, ...]:
    """Evidence and a demonstrator's acts count for more, and a long wait for little."""
    odds = episode.balance * np.where(episode.shows.any(1), _EVIDENCE_WEIGHT, 1.0)
    odds[episode.is_event] = _EVENT_WEIGHT
    for shift in (-2, -1, 1, 2):
        odds[np.roll(episode.is_event, shift)] += 0.5
    chosen = random.choice(len(odds), min(count, len(odds)), replace=False, p=odds / odds.sum())
    return tuple(chosen.tolist())


@contextmanager
def _drawer(sources: Sequence[Source]) -> Iterator[Callable[[_Job], None]]:
    def draw(job: _Job) -> None:
        source, records = sources[job.source], list[dict[str, NDArray]]()
        for other in sources:
            if other is not source:
                other.dataset.close()
        is_store = isinstance(source.dataset, Store)
        size = _FRAMES_A_LOOK if is_store else len(job.frames)
        for look, start in enumerate(range(0, len(job.frames), size), 1):
            frames = sorted(job.frames[start : start + size])
            records += _records(source, job.episode, frames, look)
        fields = [(name, one.dtype, one.shape) for name, one in records[0].items()]
        with atomic_path(job.path) as scratch:
            np.save(scratch, np.array([tuple(one.values()) for one in records], fields))

    with closing(sources[-1].dataset):
        yield draw


def _records(
    source: Source, index: int, frames: Sequence[int], look: int
) -> Iterator[dict[str, NDArray[np.generic]]]:
    dataset, steps = source.under(index + look, look), [source.frames.stride * at for at in frames]
    size, cameras = dataset.image_size or 0, dataset.cameras
    if not isinstance(dataset, Store):
        views = dataset.views(index, cameras, steps)
        for row, frame in enumerate(frames):
            yield {
                "frame": np.array(frame),
                "images": np.stack([views[camera][row] for camera in cameras]),
                "names": np.array([], _NAME),
                "properties": np.zeros((0, len(PROPERTIES)), np.float32),
                "points": np.zeros((0, len(cameras), 2), np.float32),
                "regions": np.zeros((len(cameras), size, size), np.uint8),
                "rest": np.zeros(2, np.float32),
            }
        return
    from robomem.training.planner.scene_facts import SceneFacts  # it needs the simulator

    scene: SceneFacts | None = None
    for frame, env in zip(frames, dataset.posed(index, steps), strict=True):
        scene = scene or SceneFacts(env)
        images = np.stack([env.sim.cameras.draw(camera, size) for camera in cameras])
        facts = scene.read(size)._asdict()
        facts["names"] = np.array(facts["names"], _NAME)
        yield {"frame": np.array(frame), "images": images, **facts}
