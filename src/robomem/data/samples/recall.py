"""Playing a recorded episode to a `Memory`, to learn what it would recall at each frame."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.core.protocols import Memory
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode
from robomem.memory.settings import MemorySettings
from robomem.memory.working_memory import WorkingMemory

MemoryChoice: TypeAlias = str | Memory | Callable[[int], Memory]

NO_STEP = -1
_BUILT_IN = ("uniform", "keyframes")


class Recall:
    """A frame is added every `stride` steps, and the dataset's keyframes are its nominations."""

    def __init__(
        self,
        memory: MemoryChoice,
        capacity: int,
        window: int,
        stride: int,
        dataset: Dataset,
        cameras: Sequence[str],
    ) -> None:
        settings = MemorySettings(strategy="uniform", window=window, capacity=capacity)
        made = _made(memory, settings)
        self._working, self._capacity, self._stride = (
            WorkingMemory(made, settings),
            capacity,
            stride,
        )
        self._cameras = [dataset.camera(name) for name in getattr(made, "cameras", cameras)]
        self._dataset = copy.copy(dataset)
        self._dataset.image_size = getattr(made, "image_size", dataset.image_size)

    def steps(self, index: int, episode: Episode) -> NDArray[np.int32]:
        """(frames, capacity): row i has the steps recalled once frame i is added, then NO_STEP."""
        steps = range(0, len(episode), self._stride)
        # A keyframe is seen in the first frame that is taken at or after it.
        nominated = {-(-step // self._stride) for step in episode.keyframes}
        table = np.full((len(steps), self._capacity), NO_STEP, np.int32)
        self._working.reset()
        for number, images in enumerate(self._images(index, steps)):
            self._working.add(steps[number] / self._dataset.fps, images, None)
            self._working.window[-1].nominated += number in nominated
            recalled = self._working.recall(episode.prompt_at(steps[number]))
            table[number, : len(recalled)] = [steps[frame.number] for frame in recalled]
        return table

    def _images(self, index: int, steps: range) -> Iterator[dict[str, Image]]:
        streams = {one: self._dataset.frames(index, one, steps) for one in self._cameras}
        for _ in steps:
            yield {camera: next(stream) for camera, stream in streams.items()}


def _made(memory: MemoryChoice, settings: MemorySettings) -> Memory:
    if isinstance(memory, str):
        if memory not in _BUILT_IN:
            raise InputError(
                f"Unknown memory {memory!r}. Give {', '.join(_BUILT_IN)}, or your class itself."
            )
        return settings.model_copy(update={"strategy": memory}).built_in_memory()
    if isinstance(memory, type) or not hasattr(memory, "recall"):
        memory = memory(settings.capacity or 0) if callable(memory) else memory
    for method in ("reset", "add", "recall"):
        if not hasattr(memory, method):
            raise InputError(f"A memory has reset, add and recall, and {memory!r} lacks {method}.")
    return memory  # type: ignore[return-value]
