"""The one interface through which every format is read."""

import operator
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image as Pillow

from robomem.core.conventions import CAMERA_PREFIX, Image
from robomem.core.errors import InputError, unknown_choice
from robomem.data.episode import Episode


class Dataset(ABC):
    """Episodes by index, read from disk one at a time, with their images as a stream.

    Images are upright RGB of shape (height, width, 3). With `image_size` they are squares of that
    side; without it they have the size at which they were recorded.
    """

    cameras: tuple[str, ...]
    fps: float

    def __init__(self, root: Path, image_size: int | None = None) -> None:
        if image_size is not None and image_size < 1:
            raise InputError(f"The image size must be at least 1, not {image_size}.")
        self.root = root
        self.image_size = image_size

    @property
    @abstractmethod
    def episode_tasks(self) -> Sequence[str]:
        """The task of each episode, known without opening any."""

    @abstractmethod
    def episode(self, index: int) -> Episode: ...

    @abstractmethod
    def _frames(self, index: int, camera: str, steps: Sequence[int]) -> Iterator[Image]: ...

    def _length(self, index: int) -> int:
        return len(self.episode(index))

    def __len__(self) -> int:
        return len(self.episode_tasks)

    def __getitem__(self, index: int) -> Episode:
        return self.episode(range(len(self))[operator.index(index)])

    def __fspath__(self) -> str:
        return str(self.root)

    def __iter__(self) -> Iterator[Episode]:
        return map(self.episode, range(len(self)))

    def close(self) -> None:  # noqa: B027 (most formats hold nothing open)
        """Free what drawing or decoding holds. The dataset can still be read afterwards."""

    def camera(self, name: str) -> str:
        """Check a camera's name, which may have LeRobot's prefix, and return it without."""
        short = name.removeprefix(CAMERA_PREFIX)
        if short not in self.cameras:
            raise InputError(f"{self.root}: {unknown_choice('camera', name, self.cameras)}")
        return short

    def frames(
        self, index: int, camera: str, steps: Iterable[int] | None = None
    ) -> Iterator[Image]:
        """Stream one camera's images of an episode: all of them, or those at ascending `steps`."""
        length = self._length(index)
        wanted = range(length) if steps is None else [int(step) for step in steps]
        if any(earlier >= later for earlier, later in pairwise([-1, *wanted, length])):
            raise InputError(
                f"Steps of episode {index} must ascend, without repeats, within 0 to {length - 1}."
            )
        return map(self._resized, self._frames(index, self.camera(camera), wanted))

    def check_images(self, index: int, cameras: Iterable[str]) -> None:
        """Raise unless each camera's images last to the end of the episode."""
        last_step = self._length(index) - 1
        for camera in cameras:
            list(self.frames(index, camera, [last_step]))

    def select(self, tasks: Sequence[str] = (), episodes: int | None = None) -> list[int]:
        """The indices of the first `episodes` episodes of each of `tasks`; by default, of all."""
        if episodes is not None and episodes < 1:
            raise InputError(f"--episodes must be at least 1, not {episodes}.")
        known = dict.fromkeys(self.episode_tasks)
        for task in tasks:
            if task not in known:
                raise unknown_choice("task", task, known)
        seen: Counter[str] = Counter()
        chosen = []
        for index, task in enumerate(self.episode_tasks):
            seen[task] += 1
            if (not tasks or task in tasks) and (episodes is None or seen[task] <= episodes):
                chosen.append(index)
        if not chosen:
            raise InputError(f"{self.root} holds no episodes.")
        return chosen

    def _resized(self, image: Image) -> Image:
        size = self.image_size
        if size is None or image.shape[:2] == (size, size):
            return image
        return np.asarray(Pillow.fromarray(image).resize((size, size), Pillow.Resampling.BICUBIC))


@contextmanager
def reading(path: Path, *errors: type[Exception]) -> Iterator[None]:
    """Name `path` when a format's library raises OSError or one of `errors` over it."""
    damage: tuple[type[Exception], ...] = (OSError, *errors)
    try:
        yield
    except InputError:
        raise
    except damage as error:
        if not path.exists():
            raise InputError(f"{path} is missing.") from error
        raise InputError(f"{path} is truncated or damaged: {error}") from error
