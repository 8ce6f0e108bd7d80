"""The images of the frames that are trained on."""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import Image
from robomem.data.dataset import Dataset
from robomem.data.store import Store
from robomem.models.encoders.frame_encoder import scaled
from robomem.training.frames import fill_cache
from robomem.training.stack.sequences import FrameSequence, Source

_DONE_FILE = "done.npy"


class Shot(NamedTuple):
    """Some of a sequence's frames, under one look."""

    sequence: FrameSequence
    rows: NDArray[np.int64]  # ascending
    cameras: Sequence[str]
    look: int = 0  # the episode's own. Only a store can have others

    @classmethod
    def whole(cls, sequence: FrameSequence, cameras: Sequence[str]) -> "Shot":
        return cls(sequence, np.arange(len(sequence)), cameras)


class _Job(NamedTuple):
    source: Source
    steps: list[int]
    cameras: Sequence[str]
    look: int
    start: int


class FrameFile:
    """Decodes or draws some shots into a folder, when the first is wanted. That work resumes.

    A camera that a shot lacks stays black, and takes no room on most disks.
    """

    def __init__(
        self, shots: Sequence[Shot], size: int, sides: Mapping[str, int], folder: Path, workers: int
    ) -> None:
        """Images are read at `size`, and each camera's are then scaled to its `sides`."""
        self.shots, self._folder, self._workers = shots, folder, workers
        self._size, self._sides = size, sides
        self._starts = np.cumsum([0, *(len(shot.rows) for shot in shots)])
        self._whole = {
            shot.sequence.source: place
            for place, shot in enumerate(shots)
            if len(shot.rows) == len(shot.sequence) and not shot.look
        }

    def holds(self, source: Source) -> bool:
        """Whether all of an episode's frames are already there to `read`."""
        return source in self._whole and "pixels" in vars(self)

    def read(self, source: Source, rows: slice = slice(None)) -> dict[str, Image]:
        """Some frames of an episode that one shot has whole, by camera."""
        place = self._whole[source]
        own = slice(*self._starts[place : place + 2])
        return {camera: self.pixels[camera][own][rows] for camera in self.shots[place].cameras}

    def others_of(
        self, places: NDArray[np.int64], random: np.random.Generator
    ) -> NDArray[np.int64]:
        """For each of some frames of `pixels`, another frame of its shot, if that has another."""
        shots = np.searchsorted(self._starts, places, side="right")
        first, count = self._starts[shots - 1], np.diff(self._starts)[shots - 1]
        return first + (places - first + random.integers(1, count.clip(min=2))) % count

    def delete(self) -> None:
        vars(self).pop("pixels", None)
        shutil.rmtree(self._folder, ignore_errors=True)

    @cached_property
    def pixels(self) -> dict[str, Image]:
        """By camera, all the shots' frames in a row."""
        files = {camera: self._folder / f"{place}.npy" for place, camera in enumerate(self._sides)}
        if not (done := self._folder / _DONE_FILE).exists():
            self._folder.mkdir(exist_ok=True)
            for camera, side in self._sides.items():
                shape = int(self._starts[-1]), side, side, 3
                np.lib.format.open_memmap(files[camera], "w+", np.uint8, shape)
            np.save(done, np.zeros(len(self.shots), bool))
        jobs = [
            _Job(sequence.source, sequence.steps[rows].tolist(), cameras, look, start)
            for (sequence, rows, cameras, look), start in zip(
                self.shots, self._starts, strict=False
            )
        ]
        missing = np.flatnonzero(~np.load(done)).tolist()
        setup = partial(_writer, files, done, jobs, self._size)
        fill_cache("frames", setup, missing, len(jobs), self._workers)
        for dataset in {job.source.dataset for job in jobs}:
            dataset.close()
        return {camera: np.asarray(np.load(file, mmap_mode="r")) for camera, file in files.items()}


def has_many_looks(dataset: Dataset) -> bool:
    return isinstance(dataset, Store) and dataset.has_many_looks()


@contextmanager
def _writer(
    files: Mapping[str, Path], done: Path, jobs: Sequence[_Job], size: int
) -> Iterator[Callable[[int], None]]:
    pixels = {camera: np.load(file, mmap_mode="r+") for camera, file in files.items()}
    is_done = np.load(done, mmap_mode="r+")

    def write(number: int) -> None:
        (dataset, episode), steps, cameras, look, start = jobs[number]
        dataset = dataset.redrawn(look) if look and isinstance(dataset, Store) else dataset
        for camera, views in dataset.resized(size).views(episode, cameras, steps).items():
            pixels[camera][start : start + len(steps)] = scaled(views, pixels[camera].shape[1])
        is_done[number] = True

    yield write
