"""What every export format has in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from robomem.core.errors import InputError
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode
from robomem.data.keyframes import KeyframeRule


class Writer(ABC):
    """Writes episodes of `dataset` to `out`, in three phases.

    `add` checks an episode and gives it the next number; it writes nothing. `write` does one added
    episode, in any order and in any process. `finish` writes the files that cover them all.
    """

    def __init__(
        self, dataset: Dataset, out: Path, cameras: Sequence[str], keyframes: KeyframeRule
    ) -> None:
        self.dataset = dataset
        self.out = out
        self.cameras = [dataset.camera(name) for name in cameras or dataset.cameras]
        if len(set(self.cameras)) < len(self.cameras):
            raise InputError(f"A camera is named twice in: {', '.join(cameras)}.")
        self.keyframes = keyframes
        self.indices: list[int] = []

    def add(self, index: int) -> Episode:
        episode = self._annotated(index)
        self.dataset.check_images(index, self.cameras)
        self._admit(index, episode)
        self.indices.append(index)
        return episode

    def episode(self, number: int) -> Episode:
        return self._annotated(self.indices[number])

    @abstractmethod
    def write(self, number: int) -> list[Path]:
        """Write one episode, and return the files whose presence shows that it is whole."""

    def finish(self) -> None:  # noqa: B027 (a format need not have such files)
        """Call once every episode is written."""

    @abstractmethod
    def _admit(self, index: int, episode: Episode) -> None:
        """Raise if the format cannot hold this episode beside the earlier ones."""

    def _annotated(self, index: int) -> Episode:
        episode = self.dataset.episode(index)
        return replace(episode, keyframes=tuple(self.keyframes(episode, self.dataset.fps)))
