"""`Samples`: every step of a dataset, with its action chunk and its history of frames."""

import operator
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import STATE_KEY
from robomem.core.errors import InputError
from robomem.core.observations import observation_key
from robomem.data.dataset import Dataset
from robomem.data.formats import open_dataset
from robomem.data.samples.images import ImageSource, Looks
from robomem.data.samples.recall import NO_STEP, MemoryChoice, Recall
from robomem.data.samples.rows import Rows, read_rows
from robomem.data.store import Store

_DEFAULT_CAPACITY = 8


class Samples:
    """The steps of a dataset of any format, as a map-style dataset for PyTorch's `DataLoader`.

    It is safe in the loader's workers, forked or spawned, and does not itself import torch. It
    holds every episode's states and actions, 60 bytes a step, and reads images as they are asked
    for. `samples[i]` is a dict, which the default collation batches:

    | Key | Value |
    |---|---|
    | `observation/image`, ... | uint8 (H, W, 3): each camera, keyed as for a policy |
    | `observation/state` | float32 (n,) |
    | `prompt` | The instruction |
    | `subtask`, `due_subtask` | What the executor was given, and what a planner should say |
    | `actions` | float32 (chunk, m), from this step on. Past the episode's end the last repeats |
    | `actions_is_pad` | bool (chunk,): which of them lie past the end |
    | `is_keyframe` | Whether the dataset marks this step, or one since the sample before |
    | `episode`, `step` | Where in the dataset it is |
    | `history/CAMERA` | uint8 (K, H, W, 3): earlier frames, oldest first, after any black padding |
    | `history/state` | float32 (K, n) |
    | `history/steps` | int64 (K,): the step of each, or -1 for padding |

    K is `history`, plus `capacity` with a memory. If it is 0 there are no `history/` keys.

    Example:
        >>> dataset = open_dataset("datasets/arena", image_size=96, split="varied")
        >>> samples = Samples(dataset, chunk=10, history=2, memory="keyframes", looks="fresh")
        >>> loader = torch.utils.data.DataLoader(samples, 64, shuffle=True, num_workers=4)

    Args:
        dataset: From `open_dataset`, which sets the image size and the split; or its folder.
        indices: The episodes to use, such as `dataset.select(["4", "7"])`. By default, all.
        cameras: The cameras to read. By default, all.
        chunk: Actions in a sample.
        history: Recent frames before the present one, `stride` steps apart.
        stride: Steps between the frames of `history` and of `memory`. By default, half a second.
        memory: Chooses frames from before the recent ones: "uniform", "keyframes", a `Memory`, or
            its class. It is played each episode once, here. The dataset's keyframes are its
            nominations, and its frames have no `features`.
        capacity: The most frames that the memory recalls. By default its own `capacity`, or 8.
        looks: How many looks of its split a store's episode is drawn under, or "fresh" for a new
            one each time. A sample takes one at random, for all of its frames.
        cache: A folder for a `FrameCache`, which an episode's first sample fills.
        every: Take a sample every so many steps. The cache shrinks by as much.
        seed: Chooses the looks, together with the seed that torch gives each worker.
    """

    def __init__(
        self,
        dataset: Dataset | str | PathLike[str],
        indices: Sequence[int] | None = None,
        *,
        cameras: Sequence[str] | None = None,
        chunk: int = 1,
        history: int = 0,
        stride: int | None = None,
        memory: MemoryChoice | None = None,
        capacity: int | None = None,
        looks: Looks = 1,
        cache: str | PathLike[str] | None = None,
        every: int = 1,
        seed: int = 0,
    ) -> None:
        self.dataset = dataset = dataset if isinstance(dataset, Dataset) else open_dataset(dataset)
        if memory is None and (capacity is not None or (stride is not None and not history)):
            raise InputError("capacity needs a memory, and stride needs a history or a memory.")
        if capacity is None:
            own = getattr(memory, "capacity", None) or _DEFAULT_CAPACITY
            capacity = 0 if memory is None else own
        stride = max(1, round(dataset.fps / 2)) if stride is None else stride
        _check_counts(0, history=history, capacity=capacity, seed=seed)
        _check_counts(
            1, chunk=chunk, stride=stride, every=every, looks=1 if looks == "fresh" else looks
        )
        if cache is not None and history + capacity and stride % every:
            raise InputError(
                f"With a cache, stride ({stride}) must be a multiple of every ({every})."
            )
        if isinstance(cameras, str):
            raise InputError(f"cameras must be a list of names, such as [{cameras!r}].")
        self.cameras = [
            dataset.camera(one) for one in (dataset.cameras if cameras is None else cameras)
        ]
        self._chunk, self._stride, self._every = chunk, stride, every
        self._history, self._slots = history, history + capacity
        self._images = ImageSource(dataset, cache, every, looks, seed)
        recall = None
        if memory is not None:
            recall = Recall(memory, capacity, history + 1, stride, dataset, self.cameras)
        self._episodes = read_rows(
            dataset, dataset.select() if indices is None else indices, recall
        )
        self._starts = [0, *accumulate(-(-len(one.states) // every) for one in self._episodes)]
        if isinstance(dataset, Store):
            dataset.warn_if_held_out()

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, number: int) -> dict[str, Any]:
        if not -len(self) <= operator.index(number) < len(self):
            raise IndexError(f"There are {len(self)} samples, so none of index {number}.")
        number = operator.index(number) % len(self)
        place = bisect_right(self._starts, number) - 1
        episode, step = self._episodes[place], (number - self._starts[place]) * self._every
        ahead, last = np.arange(step, step + self._chunk), len(episode.actions) - 1
        sample = {
            STATE_KEY: episode.states[step].copy(),
            **{key: texts.at(step) for key, texts in episode.texts.items()},
            "actions": episode.actions[np.minimum(ahead, last)],
            "actions_is_pad": ahead > last,
            "is_keyframe": not episode.keyframes.isdisjoint(
                range(step - self._every + 1, step + 1)
            ),
            "episode": episode.index,
            "step": step,
        }
        earlier = self._earlier_steps(episode, step)
        views = self._images.read(episode.index, self.cameras, [*earlier, step])
        for camera, images in views.items():
            sample[observation_key(camera)] = images[-1]
            if self._slots:
                sample[f"history/{camera}"] = self._padded(images[:-1])
        if self._slots:
            sample["history/state"] = self._padded(episode.states[earlier])
            sample["history/steps"] = self._padded(np.array(earlier, np.int64), NO_STEP)
        return sample

    def _earlier_steps(self, episode: Rows, step: int) -> list[int]:
        recent = range(step - self._history * self._stride, step, self._stride)
        recalled = (
            [] if episode.recalled is None else episode.recalled[step // self._stride].tolist()
        )
        return [one for one in (*recalled, *recent) if one >= 0]

    def _padded(self, rows: NDArray[Any], blank: int = 0) -> NDArray[Any]:
        padded = np.full((self._slots, *rows.shape[1:]), blank, rows.dtype)
        padded[self._slots - len(rows) :] = rows
        return padded


def _check_counts(least: int, **counts: object) -> None:
    for name, count in counts.items():
        if isinstance(count, bool) or not isinstance(count, int | np.integer) or count < least:
            raise InputError(f"{name} must be a whole number, at least {least}, not {count!r}.")
