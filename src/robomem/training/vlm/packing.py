"""Laying several prompts out as one row, in which the tokens that they begin with stand once.

The row is a prefix tree. Each token sees only its ancestors and keeps the position that it had, so
the model computes just what it would for the prompts one by one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from robomem.models.vlm.backbone import Token

_ROOT = -1


@dataclass(frozen=True)
class Packed:
    rows: list[list[Token]]  # of one length
    positions: Tensor  # (rows, length), or (3, rows, length)
    mask: Tensor | None  # (rows, length, length), unless each row is a single sequence
    places: list[list[int]]  # of each sequence's tokens, among the rows laid end to end


class _Tree:
    def __init__(self) -> None:
        self.tokens: list[Token] = []
        self.parents: list[int] = []
        self.positions: list[Tensor] = []
        self._children: dict[tuple[int, Token], int] = {}

    def add(self, tokens: Sequence[Token], positions: Tensor) -> list[int]:
        """Returns the place of each token."""
        size, places, parent = len(self.tokens), [], _ROOT
        for token in tokens:
            place = self._children.setdefault((parent, token), len(self.tokens))
            if place == len(self.tokens):
                self.tokens.append(token)
                self.parents.append(parent)
            places.append(parent := place)
        self.positions.append(positions[..., len(tokens) - (len(self.tokens) - size) :])
        return places

    def ancestry(self, length: int) -> np.ndarray:
        sees = np.eye(length, dtype=bool)  # padding sees itself alone
        for place, parent in enumerate(self.parents):
            if parent != _ROOT:
                sees[place, :place] = sees[parent, :place]
        return sees


def pack(
    sequences: Sequence[Sequence[Token]], positions: Sequence[Tensor], per_row: int, padding: int
) -> Packed:
    """Put each `per_row` neighbouring sequences in a row, and fill short rows with `padding`.

    `positions` holds each sequence's position ids: (1, length) or (3, 1, length).
    """
    trees = [_Tree() for _ in range(0, len(sequences), per_row)]
    places = [
        trees[at // per_row].add(*one)
        for at, one in enumerate(zip(sequences, positions, strict=True))
    ]
    length = max(len(tree.tokens) for tree in trees)
    padded = [
        torch.nn.functional.pad(torch.cat(tree.positions, -1), (0, length - len(tree.tokens)))
        for tree in trees
    ]
    branches = len(sequences) > len(trees)
    return Packed(
        rows=[tree.tokens + [padding] * (length - len(tree.tokens)) for tree in trees],
        positions=torch.cat(padded, -2),
        mask=torch.from_numpy(np.stack([t.ancestry(length) for t in trees])) if branches else None,
        places=[[at // per_row * length + one for one in own] for at, own in enumerate(places)],
    )
