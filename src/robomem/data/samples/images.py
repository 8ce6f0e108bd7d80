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
        self._dataset, self._every, self._seed = dataset, every, seed
        self._look_count = _FRESH_LOOKS if looks == "fresh" else looks
        if cache is not None and looks == "fresh":
            raise InputError(
                "Fresh looks cannot be cached. Give looks a number, or leave out cache."
            )
        self._redrawn(self._look_count - 1)  # raises if there is only one
        self._looks = [] if looks == "fresh" else list(map(self._redrawn, range(looks)))
        self._caches = (
            [] if cache is None else [FrameCache(one, cache, every) for one in self._looks]
        )
        self._random: tuple[int, np.random.Generator] | None = None

    def choose_look(self) -> int:
        if self._look_count == 1:
            return 0
        if self._random is None or self._random[0] != os.getpid():
            # Each DataLoader worker is a copy. torch seeds each anew, and anew in every epoch.
            torch = sys.modules.get("torch")
            worker = torch.utils.data.get_worker_info() if torch else None
            entropy = [self._seed, worker.seed if worker else 0]
            self._random = os.getpid(), np.random.default_rng(entropy)
        return int(self._random[1].integers(self._look_count))

    def read(
        self, index: int, look: int, cameras: Sequence[str], steps: Sequence[int]
    ) -> dict[str, Image]:
        """As `Dataset.views`, under one of the looks."""
        if not self._caches:
            return self.under_look(look).views(index, cameras, steps) if cameras else {}
        rows = [step // self._every for step in steps]
        return {camera: self._caches[look].read(index, camera, rows) for camera in cameras}

    def under_look(self, look: int) -> Dataset:
        return self._looks[look] if self._looks else self._redrawn(look)

    def _redrawn(self, look: int) -> Dataset:
        if not look:
            return self._dataset
        if not isinstance(self._dataset, Store):
            raise InputError(f"Only a store can be drawn again, and {self._dataset.root} is none.")
        return self._dataset.redrawn(look)
