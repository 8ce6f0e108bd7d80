"""Frames on disk, for training that reads each of them many times."""

import hashlib
from pathlib import Path

import numpy as np

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.core.files import atomic_path
from robomem.data.dataset import Dataset, reading


class FrameCache:
    """Every `stride`-th frame of a dataset, rendered or decoded once and then memory-mapped.

    Files are named after their content, so one folder can serve any sizes, strides and datasets.
    """

    def __init__(self, dataset: Dataset, folder: str | Path, stride: int = 1) -> None:
        if stride < 1:
            raise InputError(f"The stride must be at least 1, not {stride}.")
        self.dataset = dataset
        self.folder = Path(folder)
        self.stride = stride
        self._keys: dict[int, tuple[str, int]] = {}

    def path(self, index: int, camera: str) -> Path:
        content = repr((self._key(index)[0], self.dataset.camera(camera)))
        return self.folder / f"{hashlib.sha256(content.encode()).hexdigest()[:24]}.npy"

    def frames(self, index: int, camera: str) -> Image:
        """A read-only array of shape (n, height, width, 3), in which row i is step i * stride."""
        path = self.path(index, camera)
        if not path.exists():
            steps = range(0, self._key(index)[1], self.stride)
            with atomic_path(path) as scratch:
                for row, image in enumerate(self.dataset.frames(index, camera, steps)):
                    if row == 0:
                        shape = (len(steps), *image.shape)
                        images = np.lib.format.open_memmap(scratch, "w+", np.uint8, shape)
                    images[row] = image
                images.flush()
        with reading(path, ValueError, EOFError):
            return np.load(path, mmap_mode="r")

    def _key(self, index: int) -> tuple[str, int]:
        if index not in self._keys:
            episode = self.dataset.episode(index)
            source = self.dataset.root.resolve(), self.dataset.image_size, self.stride
            motion = hashlib.sha256(episode.states.tobytes() + episode.actions.tobytes())
            self._keys[index] = repr((source, episode.name, motion.hexdigest())), len(episode)
        return self._keys[index]
