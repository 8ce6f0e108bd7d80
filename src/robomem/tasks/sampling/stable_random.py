"""Random choices that no version of Python or NumPy changes."""

import random
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import TypeVar

Option = TypeVar("Option")


class StableRandom:
    """Built on `random.random` alone: no other method's sequence is promised to stay the same."""

    def __init__(self, seed: str) -> None:
        self._random = random.Random(seed).random

    def chance(self, probability: float) -> bool:
        return self._random() < probability

    def between(self, low: float, high: float) -> float:
        """A length in metres, to the millimetre."""
        return round(low + (high - low) * self._random(), 3)

    def choice(self, options: Sequence[Option]) -> Option:
        return options[int(self._random() * len(options))]

    def weighted(self, weights: Mapping[Option, float]) -> Option:
        mark = self._random() * sum(weights.values())
        totals = zip(weights, accumulate(weights.values()), strict=True)
        return next(option for option, total in totals if mark < total)

    def shuffled(self, options: Iterable[Option]) -> list[Option]:
        return sorted(options, key=lambda _: self._random())
