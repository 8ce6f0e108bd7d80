"""The compact planner's vision encoder: a small convolutional network for each camera."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from robomem.models.checkpoint import Architecture


class FrameEncoder(nn.Module):
    def __init__(self, architecture: Architecture, cameras: int) -> None:
        super().__init__()
        self.towers = nn.ModuleList(_tower(architecture) for _ in range(cameras))

    def forward(self, images: Tensor) -> Tensor:
        """From uint8 (batch, cameras, height, width, 3) to (batch, cameras, features)."""
        views = (view.permute(0, 3, 1, 2) / 127.5 - 1 for view in images.unbind(1))
        return torch.stack([tower(view) for tower, view in zip(self.towers, views, strict=True)], 1)


def _tower(architecture: Architecture) -> nn.Module:
    first = architecture.channels
    widths = (first, 2 * first, 3 * first, 2 * first)
    layers = [nn.Conv2d(3, first, 4, stride=4, bias=False), nn.BatchNorm2d(first), nn.ReLU()]
    for (before, after), stride in zip(pairwise(widths), (2, 2, 1), strict=True):
        convolution = nn.Conv2d(before, after, 3, stride, padding=1, bias=False)
        layers += [convolution, nn.BatchNorm2d(after), nn.ReLU()]
    # Flattened, not pooled: which of three identical baskets is lit is a matter of where.
    cells = (architecture.image_size // 16) ** 2
    return nn.Sequential(
        *layers,
        nn.Flatten(),
        nn.Linear(widths[-1] * cells, architecture.features, bias=False),
        nn.BatchNorm1d(architecture.features, affine=False),
    )
