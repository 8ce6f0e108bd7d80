"""The memory `compressed`: all past frames, pooled into a few tokens."""

from typing import Any

import torch
from torch import Tensor, nn

from robomem.core.protocols import Frame


class CompressedMemory(nn.Module):
    """Each of `capacity` tokens is a weighted mean of the frames so far, with weights it learns.

    A token also carries the sum of its weights, which lets the reader count.
    """

    cameras = ()

    def __init__(self, capacity: int, features: int, width: int = 32) -> None:
        super().__init__()
        self.sizes = [capacity, width]
        self.project = nn.Sequential(
            nn.Linear(features, 4 * width), nn.ReLU(), nn.Linear(4 * width, capacity + width)
        )

    def reset(self) -> None:
        self.sums = torch.zeros(self.sizes[0], self.sizes[1] + 1)

    def add(self, frame: Frame) -> None:
        self.sums = self.sums + self._weighted(frame.features)

    def recall(self, prompt: str) -> Tensor:
        return _tokens(self.sums)

    def unroll(self, features: Tensor) -> Tensor:
        """What `recall` gives after each frame of (episodes, frames, features), all at once."""
        return _tokens(self._weighted(features).cumsum(1))

    def _weighted(self, features: Any) -> Tensor:
        """For each token, the frame's value times its weight, and then that weight."""
        logits, value = self.project(features).split(self.sizes, -1)
        value = nn.functional.pad(value, (0, 1), value=1.0)
        return (3 * logits - 2).sigmoid()[..., None] * value[..., None, :]


def _tokens(sums: Tensor) -> Tensor:
    values, weights = sums[..., :-1], sums[..., -1:]
    return torch.cat([values / (1 + weights), weights.log1p()], -1)
