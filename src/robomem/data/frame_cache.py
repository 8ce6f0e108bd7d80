"""Frames on disk, for training that reads each of them many times."""

import hashlib
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.core.files import atomic_path
from robomem.data.dataset import DamagedDataError, Dataset, reading


class FrameCache:
    """Every `stride`-th frame of a dataset, drawn or decoded once and then read from disk.

    It fills as it is read, from any number of processes, and can be deleted. It is not compressed:
    a frame of 96 pixels takes 27 KB. Files are named after `Dataset.fingerprint`, so one folder can
    serve any datasets, sizes, strides and looks, and a mended video is decoded again.

    Args:
        dataset: From `open_dataset`, which also sets the size and the look of the images.
        folder: Where the files go.
        stride: Steps between the frames that are kept.
    """

    def __init__(self, dataset: Dataset, folder: str | PathLike[str], stride: int = 1) -> None:
        if stride < 1:
            raise InputError(f"The stride must be at least 1, not {stride}.")
        self.dataset = dataset
        self.folder = Path(folder).expanduser()
        self.stride = stride
        self._keys: dict[int, str] = {}
        self._files: dict[tuple[int, str], tuple[Path, int, tuple[int, ...]]] = {}

    def path(self, index: int, camera: str) -> Path:
        """Return the file of an episode's camera, which exists once it has been read."""
        if index not in self._keys:
            self._keys[index] = self.dataset.fingerprint(index)
        content = repr((self._keys[index], self.stride, self.dataset.camera(camera)))
        return self.folder / f"{hashlib.sha256(content.encode()).hexdigest()[:24]}.npy"

    def frames(self, index: int, camera: str) -> Image:
        """Return an episode's images as a read-only, memory-mapped array.

        Returns:
            uint8 of shape (n, height, width, 3), in which row i is step i * `stride`.
        """
        path = self.path(index, camera)
        if not path.exists():
            self._fill(path, index, camera)
        with reading(path, ValueError, EOFError):
            return np.load(path, mmap_mode="r")

    def read(self, index: int, camera: str, rows: Sequence[int]) -> Image:
        """Return a copy of `frames(index, camera)[rows]`, sooner and with no file left open."""
        if (index, camera) not in self._files:
            mapped = self.frames(index, camera)
            assert isinstance(mapped, np.memmap)
            self._files[index, camera] = self.path(index, camera), mapped.offset, mapped.shape
        path, offset, (count, *shape) = self._files[index, camera]
        images = np.empty((len(rows), *shape), np.uint8)
        with reading(path), path.open("rb", buffering=0) as file:
            for image, row in zip(images, rows, strict=True):
                file.seek(offset + range(count)[row] * image.nbytes)
                if file.readinto(image.data) < image.nbytes:
                    raise DamagedDataError(f"{path} is truncated. Delete it.")
        return images

    def _fill(self, path: Path, index: int, camera: str) -> None:
        steps = range(0, len(self.dataset[index]), self.stride)
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            for row, image in enumerate(self.dataset.frames(index, camera, steps)):
                if row == 0:
                    shape = (len(steps), *image.shape)
                    header = {"descr": "|u1", "fortran_order": False, "shape": shape}
                    np.lib.format.write_array_header_1_0(file, header)
                elif image.shape != shape[1:]:
                    raise DamagedDataError(f"The images of episode {index} differ in size.")
                file.write(image.tobytes())
