"""Extremely randomised regression trees, the learner of every trained adversary.

A tree needs no scaling and picks its own features, so the same one finds a lamp among thousands of
pixels, a micrometre in the robot's state, or one count among others.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import Array
from robomem.jobs.worker import heartbeat

_TREES, _DEPTH, _LEAST_ROWS = 24, 9, 4
_MOST_TRIES, _TRIES_A_FEATURE = 512, 8  # random cuts, of which a node takes the best


class _Split(NamedTuple):
    feature: int
    cut: float
    below: "_Node"
    above: "_Node"


_Node: TypeAlias = _Split | Array


class Forest:
    """Fitted on construction, always with the same random numbers.

    Args:
        blocks: Features, each of shape (rows, any). Every block is tried as often, so that a few
            numbers are not lost among many pixels.
        targets: Of shape (rows, outputs).
    """

    def __init__(self, blocks: Sequence[Array], targets: Array) -> None:
        self._features = np.hstack(blocks, dtype=np.float32).T.copy()
        self._targets, self._rng = targets.astype(np.float32), np.random.default_rng(0)
        varying = [np.ptp(block, axis=0) > 0 for block in blocks]
        self._odds = np.cumsum(np.concatenate([mask / max(mask.sum(), 1) for mask in varying]))
        self._tries = min(_TRIES_A_FEATURE * sum(mask.sum() for mask in varying), _MOST_TRIES)
        self._trees = [self._grow(np.arange(len(targets)), _DEPTH) for _ in range(_TREES)]
        del self._features

    def predict(self, blocks: Sequence[Array]) -> Array:
        """The trees' mean for each row, of shape (rows, outputs)."""
        rows = np.hstack(blocks, dtype=np.float32)
        return np.array([np.mean([_leaf(tree, row) for tree in self._trees], 0) for row in rows])

    def _grow(self, rows: NDArray[np.intp], depth: int) -> _Node:
        heartbeat()
        mean = self._targets[rows].mean(axis=0)
        errors = self._targets[rows] - mean
        if not (depth and self._tries and len(rows) >= _LEAST_ROWS and errors.any()):
            return np.asarray(mean)
        tried = np.searchsorted(self._odds, self._rng.random(self._tries) * self._odds[-1], "right")
        values = self._features[np.ix_(tried, rows)]
        cuts = self._rng.uniform(values.min(axis=1), values.max(axis=1)).astype(np.float32)
        is_above = values > cuts[:, None]
        counts = is_above.sum(axis=1)
        gains = ((is_above @ errors) ** 2).sum(axis=1) / (counts * (len(rows) - counts)).clip(1)
        best = gains.argmax()
        if not 0 < counts[best] < len(rows):
            return np.asarray(mean)
        sides = (self._grow(rows[side], depth - 1) for side in (~is_above[best], is_above[best]))
        return _Split(tried[best], cuts[best], *sides)


def _leaf(node: _Node, row: Array) -> Array:
    while isinstance(node, _Split):
        node = node.above if row[node.feature] > node.cut else node.below
    return node
