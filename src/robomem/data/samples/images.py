"""Where samples get their images: from the dataset or a cache, under one look or many."""

import os
import sys
from collections.abc import Sequence
from itertools import islice
from os import PathLike
from typing import Literal, TypeAlias

import numpy as np

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.data.dataset import Dataset
from robomem.data.frame_cache import FrameCache
from robomem.data.store import Store

Looks: TypeAlias = int | Literal["fresh"]

_LOOKS_AT_ONCE = 128  # in one loop they are drawn twice as fast as between frames


class ImageSource:
    """With a cache, the steps that are read must be multiples of `every`."""

    def __init__(
        self,
        dataset: Dataset,
        cache: str | PathLike[str] | None,
        every: int,
        looks: Looks,
        seed: int,
    ) -> None:
        self._dataset, self._every, self._seed = dataset, every, seed
        self.is_fresh = looks == "fresh"
        if cache is not None and self.is_fresh:
            raise InputError(
                "Fresh looks cannot be cached. Give looks a number, or leave out cache."
            )
        self.looks = [dataset]
        if looks != 1:
            if not isinstance(dataset, Store):
                raise InputError(f"Only a store can be drawn again, and {dataset.root} is none.")
            dataset.redrawn(1)  # raises if there is only one
            self.looks += map(dataset.redrawn, range(1, 1 if looks == "fresh" else looks))
        self._caches: list[FrameCache] = []
        if cache is not None:
            self._caches = [FrameCache(one, cache, every) for one in self.looks]
        self._process: int | None = None

    def choose_look(self) -> tuple[int, Dataset]:
        """One of `looks` with its place there, or else the dataset under a look that is new."""
        if len(self.looks) == 1 and not self.is_fresh:
            return 0, self._dataset
        if self._process != os.getpid():
            # Each DataLoader worker is a copy. torch seeds each anew, and anew in every epoch.
            torch = sys.modules.get("torch")
            worker = torch.utils.data.get_worker_info() if torch else None
            self._random = np.random.default_rng([self._seed, worker.seed if worker else 0])
            self._process, self._unused = os.getpid(), list[Store]()
        if not (self.is_fresh and isinstance(store := self._dataset, Store)):
            number = int(self._random.integers(len(self.looks)))
            return number, self.looks[number]
        if not self._unused:
            fresh = store.under_fresh_looks(int(self._random.integers(2**63)))
            self._unused = list(islice(fresh, _LOOKS_AT_ONCE))
        return 0, self._unused.pop()

    def read(
        self, index: int, look: tuple[int, Dataset], cameras: Sequence[str], steps: Sequence[int]
    ) -> dict[str, Image]:
        """As `Dataset.views`, under a look from `choose_look`."""
        number, dataset = look
        if not self._caches:
            return dataset.views(index, cameras, steps) if cameras else {}
        rows = [step // self._every for step in steps]
        return {camera: self._caches[number].read(index, camera, rows) for camera in cameras}
