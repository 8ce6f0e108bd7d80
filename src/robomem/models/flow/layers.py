"""What the learned executor's networks share."""

import torch
from torch import Tensor, nn

from robomem.models.flow.checkpoint import FlowArchitecture


def convolution(before: int, after: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(before, after, size, stride, padding=int(size == 3), bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(after))


def grid_of(shape: FlowArchitecture) -> Tensor:
    """The row and column of each cell of eight pixels, from -1 to 1."""
    side = torch.linspace(-1, 1, shape.image_size // 8)
    return torch.cartesian_prod(side, side)


def soft_argmax(logits: Tensor, grid: Tensor) -> tuple[Tensor, Tensor]:
    """A softmax over the cells, and its mean place."""
    with torch.autocast(logits.device.type, enabled=False):  # a pixel's fractions count
        heat = logits.float().softmax(-1)
        return heat, heat @ grid
