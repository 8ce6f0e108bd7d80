"""Where samples get their images: from the dataset or a cache, under one look or many."""

import os
import sys
from collections.abc import Sequence
from os import PathLike
from typing import Literal, TypeAlias

import numpy as np

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.data.dataset import Dataset
from robomem.data.frame_cache import FrameCache
from robomem.data.store import Store

Looks: TypeAlias = int | Literal["fresh"]

_FRESH_LOOKS = 2**62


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
        self.dataset, self._every, self._seed = dataset, every, seed
        self._look_count = _FRESH_LOOKS if looks == "fresh" else looks
        if cache is not None and looks == "fresh":
            raise InputError(
                "Fresh looks cannot be cached. Give looks a number, or leave out cache."
            )
        self._redrawn: tuple[int, Store] | None = None
        self._under_look(self._look_count - 1)  # raises if there is only one
        self._caches: list[FrameCache] = []
        if cache is not None:
            datasets = map(self._under_look, range(self._look_count))
            self._caches = [FrameCache(one, cache, every) for one in datasets]
        self._random: tuple[int, np.random.Generator] | None = None

    def _choose_look(self) -> int:
        if self._look_count == 1:
            return 0
        if self._random is None or self._random[0] != os.getpid():
            # Each DataLoader worker is a copy. torch seeds each anew, and anew in every epoch.
            torch = sys.modules.get("torch")
            worker = torch.utils.data.get_worker_info() if torch else None
            entropy = [self._seed, worker.seed if worker else 0]
            self._random = os.getpid(), np.random.default_rng(entropy)
        return int(self._random[1].integers(self._look_count))

    def read(self, index: int, cameras: Sequence[str], steps: Sequence[int]) -> dict[str, Image]:
        """As `Dataset.views`, under one of the looks."""
        look = self._choose_look()
        if not self._caches:
            return self._under_look(look).views(index, cameras, steps) if cameras else {}
        rows = [step // self._every for step in steps]
        return {camera: self._caches[look].read(index, camera, rows) for camera in cameras}

    def _under_look(self, look: int) -> Dataset:
        if not look:
            return self.dataset
        if not isinstance(self.dataset, Store):
            raise InputError(f"Only a store can be drawn again, and {self.dataset.root} is none.")
        if self._redrawn is None or self._redrawn[0] != look:
            self._redrawn = look, self.dataset.redrawn(look)
        return self._redrawn[1]
