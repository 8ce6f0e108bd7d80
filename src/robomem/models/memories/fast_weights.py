"""The memory `fast-weights`: a matrix that is written by the delta rule (arXiv 2102.11174)."""

from typing import Any

import torch
from torch import Tensor, nn

from robomem.core.protocols import Frame


class FastWeightMemory(nn.Module):
    """Each frame makes a key, a value and a strength, and moves the key's value towards its own.

    The matrix is recalled, with a token for each of its `capacity` rows.
    """

    cameras = ()

    def __init__(self, capacity: int, features: int, width: int = 32) -> None:
        super().__init__()
        self.sizes = [capacity, width, 1]
        self.project = nn.Sequential(
            nn.Linear(features, 4 * width), nn.ReLU(), nn.Linear(4 * width, sum(self.sizes))
        )

    def reset(self) -> None:
        self.matrix = torch.zeros(self.sizes[:2])

    def add(self, frame: Frame) -> None:
        self.matrix = _written(self.matrix, *self._write_of(frame.features))

    def recall(self, prompt: str) -> Tensor:
        return self.matrix

    def unroll(self, features: Tensor) -> Tensor:
        """What `recall` gives after each frame of (episodes, frames, features), all at once."""
        matrices = [torch.zeros(len(features), *self.sizes[:2])]
        for write in zip(*(part.unbind(1) for part in self._write_of(features)), strict=True):
            matrices.append(_written(matrices[-1], *write))
        return torch.stack(matrices[1:], 1)

    def _write_of(self, features: Any) -> tuple[Tensor, Tensor, Tensor]:
        key, value, strength = self.project(features).split(self.sizes, -1)
        key = nn.functional.normalize((3 * key).softmax(-1), dim=-1)
        return key[..., None, :], value[..., None, :], (key * (strength - 3).sigmoid())[..., None]


def _written(matrix: Tensor, key: Tensor, value: Tensor, rate: Tensor) -> Tensor:
    return torch.addcmul(matrix, rate, value - key @ matrix)
