"""Playing a recorded episode to a `Memory`, to learn what it would recall at each frame."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from robomem.core.errors import InputError
from robomem.core.protocols import Memory
from robomem.data.dataset import Dataset
from robomem.data.samples.rows import Rows
from robomem.memory.building import memory_arguments
from robomem.memory.settings import MemorySettings
from robomem.memory.working_memory import WorkingMemory

MemoryChoice: TypeAlias = str | Memory | Callable[..., Memory]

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
        feature_size: int | None,
    ) -> None:
        settings = MemorySettings(strategy="uniform", window=window, capacity=capacity)
        made = _made(memory, settings, feature_size)
        self._working = WorkingMemory(made, settings)
        self._capacity, self._stride = capacity, stride
        self._cameras = [dataset.camera(name) for name in getattr(made, "cameras", cameras)]
        self._dataset = dataset.resized(getattr(made, "image_size", dataset.image_size))

    def steps(self, episode: Rows, features: NDArray[np.float32] | None) -> NDArray[np.int32]:
        """(frames, capacity): row i has the steps recalled once frame i is added, then NO_STEP."""
        stride, working = self._stride, self._working
        steps = range(0, len(episode), stride)
        # A keyframe is seen in the first frame that is taken at or after it.
        nominated = {-(-step // stride) for step in episode.keyframes}
        table = np.full((len(steps), self._capacity), NO_STEP, np.int32)
        streams = {name: self._dataset.frames(episode.index, name, steps) for name in self._cameras}
        working.reset()
        for number, step in enumerate(steps):
            working.add(
                float(episode.seconds[step]),
                {camera: next(stream) for camera, stream in streams.items()},
                None if features is None else features[number],
                prompt=episode.prompts[step],
                state=episode.states[step],
                subtask=episode.texts["subtask"][step - 1] if step else "",
                sensors={one: episode.reading(one, step, stride, False) for one in episode.sensors},
            )
            working.window[-1].nominated += number in nominated
            if not isinstance(recalled := working.recall(episode.prompts[step]), list):
                raise InputError(
                    f"{type(working.memory).__name__} recalls tokens or text, and a sample holds "
                    "frames. Run such a memory in your training loop, over sequences=True."
                )
            table[number, : len(recalled)] = [steps[frame.number] for frame in recalled]
        return table


def _made(memory: Any, settings: MemorySettings, feature_size: int | None) -> Memory:
    if isinstance(memory, str):
        if memory not in _BUILT_IN:
            raise InputError(
                f"Unknown memory {memory!r}. Give {', '.join(_BUILT_IN)}, or your class itself."
            )
        return settings.model_copy(update={"strategy": memory}).built_in_memory()
    if isinstance(memory, type) or (callable(memory) and not hasattr(memory, "recall")):
        named = settings.model_copy(update={"strategy": getattr(memory, "__name__", "The memory")})
        arguments, keywords = memory_arguments(memory, named, lambda: feature_size)
        memory = memory(*arguments, **keywords)
    for method in ("reset", "add", "recall"):
        if not hasattr(memory, method):
            raise InputError(f"A memory has reset, add and recall, and {memory!r} lacks {method}.")
    return memory
