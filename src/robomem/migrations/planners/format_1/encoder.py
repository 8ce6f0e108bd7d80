"""Format 1's vision encoder: a small convolutional network for each camera."""

import math
from collections.abc import Mapping
from itertools import pairwise

import torch
from torch import Tensor, nn

from robomem.migrations.planners.description import HUES, Format1Architecture, Format1Description


class Format1Encoder(nn.Module):
    def __init__(self, description: Format1Description) -> None:
        super().__init__()
        self._cameras, shape = description.cameras, description.architecture
        self._counts_colours = shape.counts_colours
        self.towers = nn.ModuleList(_tower(shape) for _ in self._cameras)

    def features(self, views: Mapping[str, Tensor]) -> Tensor:
        """From uint8 (frames, height, width, 3) by camera, to (frames, features)."""
        parts = []
        for tower, camera in zip(self.towers, self._cameras, strict=True):
            parts.append(tower(views[camera].permute(0, 3, 1, 2) / 127.5 - 1))
            parts += [count_colours(views[camera])] if self._counts_colours else []
        return torch.cat(parts, -1)


def count_colours(images: Tensor) -> Tensor:
    """From uint8 (..., height, width, 3) to how much there is of each vivid hue, and of white."""
    red, green, blue = (images[..., ::2, ::2, :].flatten(-3, -2) / 255).unbind(-1)
    across, up = red - (green + blue) / 2, (green - blue) * math.sqrt(3) / 2
    hue = (torch.atan2(up, across) * HUES / (2 * math.pi)).round().long() % HUES
    chroma, brightness = torch.hypot(across, up), (red + green + blue) / 3
    is_vivid, is_white = chroma > 0.5 * brightness + 0.05, (chroma < 0.08) & (brightness > 0.75)
    counts = red.new_zeros(*hue.shape[:-1], HUES + 1)
    counts.scatter_add_(-1, torch.where(is_vivid, hue, HUES), (is_vivid | is_white).float())
    return counts.log1p() - 1


def _tower(architecture: Format1Architecture) -> nn.Module:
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
