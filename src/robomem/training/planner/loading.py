"""Batches through a DataLoader, the same whatever its number of workers."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

Order = TypeVar("Order")
Batch = TypeVar("Batch")


def load_batches(
    make: Callable[[Order, np.random.Generator], Batch],
    orders: Sequence[Order],
    random: np.random.Generator,
    workers: int,
) -> Iterable[Batch]:
    """Call `make` on each order, with a generator of its own. Without a GPU the cores are busy
    training, so no workers are started."""
    batches = _Batches(make, orders, int(random.integers(2**63)))
    return DataLoader(
        batches,
        batch_size=None,
        collate_fn=_unchanged,
        num_workers=workers if torch.cuda.is_available() else 0,
        generator=torch.Generator(),  # or it would draw from the global one
    )


class _Batches(Dataset[Batch], Generic[Order, Batch]):
    def __init__(
        self,
        make: Callable[[Order, np.random.Generator], Batch],
        orders: Sequence[Order],
        seed: int,
    ) -> None:
        self._make, self._orders, self._seed = make, orders, seed

    def __len__(self) -> int:
        return len(self._orders)

    def __getitem__(self, at: int) -> Batch:
        return self._make(self._orders[at], np.random.default_rng([self._seed, at]))


def _unchanged(batch: Batch) -> Batch:
    return batch
