"""The one interface through which every format is read."""

import copy
import hashlib
import operator
import warnings
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from PIL import Image as Pillow

from robomem.core.conventions import CAMERA_PREFIX, Image
from robomem.core.errors import InputError, unknown_choice
from robomem.data.episode import Episode, step_labels
from robomem.data.labels import LABELS_FILE, Labels
from robomem.data.origin import Origin

AnyEpisode = TypeVar("AnyEpisode", bound=Episode)


class DamagedDataError(InputError):
    """A file of a dataset is missing, damaged, or at odds with another."""


class Dataset(ABC):
    """A sequence of episodes, read from disk one at a time, with their images as a stream.

    `len(dataset)` counts the episodes, `dataset[i]` reads one, and iterating reads each in turn.
    Get one from `open_dataset`. It can be handed to other processes, and stands for its folder
    wherever a path is wanted.

    Attributes:
        root: The dataset's folder.
        cameras: The names of its colour cameras.
        fps: Steps a second.
        image_size: The side of the square images that it gives, or None for the recorded size.
    """

    cameras: tuple[str, ...]
    fps: float

    def __init__(self, root: Path, image_size: int | None = None) -> None:
        if image_size is not None and image_size < 1:
            raise InputError(f"The image size must be at least 1, not {image_size}.")
        self.root = root
        self.image_size = image_size
        self.options: dict[str, Any] = {}  # those that `open_dataset` was given
        self.labels: tuple[Path, Labels] | None = None  # from another folder, in place of its own
        self._lengths: dict[int, int] = {}

    @property
    def origin(self) -> Origin | None:
        """The tasks and settings that robomem made its episodes with, or None if it did not."""
        return Origin.of(self.root)

    @cached_property
    def true_fps(self) -> float:
        """Steps a second by the first episode's clock, since a robot may not have kept `fps`."""
        for index in range(len(self)):
            with suppress(DamagedDataError):  # which is reported when that episode is asked for
                return self.episode(index).true_fps(self.fps)
        return self.fps

    @property
    @abstractmethod
    def episode_tasks(self) -> Sequence[str]:
        """The task of each episode, known without opening any."""

    @abstractmethod
    def episode(self, index: int) -> Episode:
        """Read an episode's labels and arrays."""

    @abstractmethod
    def _frames(self, index: int, camera: str, steps: Sequence[int]) -> Iterator[Image]: ...

    def _length(self, index: int) -> int:
        if index not in self._lengths:
            self._lengths[index] = len(self.episode(index))
        return self._lengths[index]

    def _image_sources(self, index: int) -> Iterable[object]:
        """The files that an episode's images come from, and any values that they depend on."""
        return [index, *sorted(path for path in self.root.rglob("*") if path.is_file())]

    def _relabelled(self, episode: AnyEpisode) -> AnyEpisode:
        if not self.labels:
            return episode
        folder, labels = self.labels
        if (own := labels.by_episode.get((episode.task, episode.seed))) is None:
            return episode
        if misfit := own.misfit(episode):
            raise DamagedDataError(f"{folder / LABELS_FILE} {misfit}")
        return episode.with_subtasks(step_labels(own.segments), own.by)

    def __len__(self) -> int:
        return len(self.episode_tasks)

    def __getitem__(self, index: int) -> Episode:
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"{self.root} has {len(self)} episodes, so none of index {index}.")
        return self.episode(index % len(self))

    def __iter__(self) -> Iterator[Episode]:
        return map(self.episode, range(len(self)))

    def __fspath__(self) -> str:
        return str(self.labels[0] if self.labels else self.root)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} episodes in {self.root}>"

    def close(self) -> None:  # noqa: B027 (most formats hold nothing open)
        """Free what drawing or decoding holds. The dataset can still be read afterwards."""

    def resized(self, image_size: int | None) -> Self:
        """Return the same dataset, with images of another size."""
        other = copy.copy(self)
        other.image_size = image_size
        return other

    def camera(self, name: str) -> str:
        """Check a camera's name, which may have LeRobot's prefix, and return it without."""
        short = name.removeprefix(CAMERA_PREFIX)
        if short not in self.cameras:
            raise InputError(f"{self.root}: {unknown_choice('camera', name, self.cameras)}")
        return short

    def frames(
        self, index: int, camera: str, steps: Iterable[int] | None = None
    ) -> Iterator[Image]:
        """Stream one camera's images of an episode.

        Args:
            index: The episode.
            camera: One of `cameras`.
            steps: Ascending steps, without repeats. By default, all.

        Returns:
            An upright, unmirrored RGB image for each step: uint8, of shape (height, width, 3).
        """
        wanted = self._checked_steps(index, steps)
        return map(self._resized, self._frames(index, self.camera(camera), wanted))

    def views(self, index: int, cameras: Sequence[str], steps: Sequence[int]) -> dict[str, Image]:
        """Return a few ascending steps of some cameras at once, as a training sample needs them.

        Returns:
            By camera, uint8 of shape (len(steps), height, width, 3).
        """
        return {name: np.array(list(self.frames(index, name, steps))) for name in cameras}

    def check_images(self, index: int, cameras: Iterable[str]) -> None:
        """Raise unless each camera's images last to the end of the episode."""
        last_step = self._length(index) - 1
        for camera in cameras:
            list(self.frames(index, camera, [last_step]))

    def fingerprint(self, index: int) -> str:
        """Return a name for an episode's images, which is another once they may have changed.

        It covers their size and look, and when each of their files was last written.
        """
        sources = map(_stamp, self._image_sources(index))
        return hashlib.sha256(repr((self.image_size, *sources)).encode()).hexdigest()[:24]

    def other_columns(self, index: int) -> list[str]:
        """Name what an episode's files hold for each step besides `Episode`'s fields and images."""
        return []

    def select(
        self, tasks: Sequence[str] = (), episodes: int | None = None, skip_bad: bool = False
    ) -> list[int]:
        """Return the indices of some episodes, ascending.

        Args:
            tasks: Task ids. By default, all.
            episodes: The most to take of each task, from its first on. By default, all.
            skip_bad: Read each of them, and leave out with a warning those that cannot be read.
        """
        if episodes is not None and episodes < 1:
            raise InputError(f"--episodes must be at least 1, not {episodes}.")
        if isinstance(tasks, str):
            raise InputError(f"tasks must be a list of ids, such as ['4', '7'], not {tasks!r}.")
        wanted, known = [str(task) for task in tasks], dict.fromkeys(self.episode_tasks)
        for task in wanted:
            if task not in known:
                raise unknown_choice("task", task, known)
        seen: Counter[str] = Counter()
        chosen = []
        for index, task in enumerate(self.episode_tasks):
            seen[task] += 1
            if (not wanted or task in wanted) and (episodes is None or seen[task] <= episodes):
                chosen.append(index)
        if not chosen:
            raise InputError(f"{self.root} holds no episodes.")
        return sound_episodes(chosen, self.episode, skip_bad=True) if skip_bad else chosen

    def _checked_steps(self, index: int, steps: Iterable[int] | None) -> Sequence[int]:
        length = self._length(index)
        wanted = range(length) if steps is None else [int(step) for step in steps]
        if any(earlier >= later for earlier, later in pairwise(chain([-1], wanted, [length]))):
            raise InputError(
                f"Steps of episode {index} must ascend, without repeats, within 0 to {length - 1}."
            )
        return wanted

    def _resized(self, image: Image) -> Image:
        size = self.image_size
        if size is None or image.shape[:2] == (size, size):
            return image
        return np.asarray(Pillow.fromarray(image).resize((size, size), Pillow.Resampling.BICUBIC))


def _stamp(source: object) -> object:
    """A file is known by its times, since reading terabytes to hash them would take hours."""
    if not isinstance(source, Path):
        return source
    with reading(source):
        status = source.stat()
    # Tools that keep a copy's time of modification cannot keep its ctime.
    return str(source.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def warn_of_ignored(names: Iterable[object], reason: str) -> None:
    """Say which parts of a dataset's folder are not read."""
    if listed := sorted(map(str, names)):
        more = f" and {len(listed) - 3} more" if len(listed) > 3 else ""
        warnings.warn(f"Ignoring {', '.join(listed[:3])}{more}: {reason}.", stacklevel=2)


def sound_episodes(
    indices: Iterable[int], read: Callable[[int], object], skip_bad: bool
) -> list[int]:
    """Call `read` on every index, and return those whose files are sound.

    The others are all named: in warnings with `skip_bad`, and otherwise in one error.
    """
    sound, faults = [], []
    for index in indices:
        try:
            read(index)
        except DamagedDataError as error:
            faults.append(f"episode {index}: {error}")
        else:
            sound.append(index)
    if faults and not (skip_bad and sound):
        lines = [f"{len(faults)} of {len(faults) + len(sound)} episodes cannot be read:"]
        lines += [f"  {fault}" for fault in faults]
        lines += [f"Give --skip-bad to go on with the other {len(sound)}."] if sound else []
        raise DamagedDataError("\n".join(lines))
    for fault in faults:
        warnings.warn(f"Skipping {fault}", stacklevel=2)
    return sound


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
            raise DamagedDataError(f"{path} is missing.") from error
        raise DamagedDataError(f"{path} is truncated or damaged: {error}") from error
