"""The learned executor's vision encoder.

A few convolutions for each image, modulated by the subtask, give keypoints by spatial softmax and a
coarse map.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from robomem.models.flow.checkpoint import FlowArchitecture
from robomem.models.flow.layers import convolution, grid_of, soft_argmax
from robomem.models.text_encoder import TextEncoder


class VisionEncoder(nn.Module):
    """Encodes each camera's image, conditioned on the subtask and on any guide to its goal."""

    def __init__(
        self, shape: FlowArchitecture, words: Sequence[str], cameras: int, guide: int
    ) -> None:
        super().__init__()
        self.text = TextEncoder(words, shape.features)
        self.cameras = nn.ModuleList(_CameraEncoder(shape) for _ in range(cameras))
        self.guide = nn.Linear(guide, shape.features) if guide else None
        of_keypoints = shape.keypoints * (2 + shape.keypoint_features)
        self.norm = nn.BatchNorm1d(cameras * (of_keypoints + shape.features), affine=False)
        self.size = self.norm.num_features + guide

    def forward(self, images: Tensor, subtasks: Sequence[str], guides: Tensor) -> Tensor:
        """From uint8 (batch, cameras, height, width, 3) to (batch, size)."""
        wish = self.text(subtasks) + self.guide(guides) if self.guide else self.text(subtasks)
        views = [view.permute(0, 3, 1, 2) / 127.5 - 1 for view in images.unbind(1)]
        seen = [encode(view, wish) for encode, view in zip(self.cameras, views, strict=True)]
        return torch.cat([self.norm(torch.cat(seen, 1)), guides], 1)


class _CameraEncoder(nn.Module):
    """Keypoints (a spatial softmax) say where things are, and a coarse map says what is there."""

    def __init__(self, shape: FlowArchitecture) -> None:
        super().__init__()
        first, width = shape.channels, 2 * shape.channels
        self.stem = nn.Sequential(convolution(3, first, 4, 4), nn.ReLU())
        self.layers = nn.ModuleList([convolution(first, width, 3, 2), convolution(width, width)])
        self.blocks = nn.ModuleList(_ResidualBlock(width) for _ in range(shape.blocks))
        self.modulation = nn.Linear(shape.features, 2 * width * (len(self.layers) + shape.blocks))
        nn.init.normal_(self.modulation.weight, std=0.01)
        self.heat = nn.Conv2d(width, shape.keypoints, 1)
        self.coarse = nn.Sequential(
            convolution(width, first, 3, 2),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(first * (shape.image_size // 16) ** 2, shape.features),
        )
        self.register_buffer("grid", grid_of(shape))
        # Convolutions alone could not tell the left basket from the right one.
        self.places = nn.Linear(2, width, bias=False) if shape.blocks else None
        self.contents = None
        if shape.keypoint_features:
            self.contents = nn.Linear(width, shape.keypoint_features)

    def forward(self, view: Tensor, text: Tensor) -> Tensor:
        hidden = self.stem(view)
        changes = self.modulation(text).view(len(text), -1, 2, self.heat.in_channels, 1, 1)
        first, second, *later = changes.unbind(1)
        hidden = _modulated(self.layers[0](hidden), first)
        hidden = _modulated(self.layers[1](hidden), second)
        if self.places:
            hidden = hidden + self.places(self.grid).T.view(hidden.shape[1:])
        for block, change in zip(self.blocks, later, strict=True):
            hidden = block(hidden, change)
        heat, keypoints = soft_argmax(self.heat(hidden).flatten(2), self.grid)
        parts = [keypoints, self.coarse(hidden)]
        if self.contents:
            parts.append(self.contents(heat @ hidden.flatten(2).mT))
        return torch.cat([part.flatten(1) for part in parts], 1)


class _ResidualBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = convolution(width, width), convolution(width, width)

    def forward(self, hidden: Tensor, change: Tensor) -> Tensor:
        return (hidden + self.second(_modulated(self.first(hidden), change))).relu()


def _modulated(hidden: Tensor, change: Tensor) -> Tensor:
    """FiLM (arXiv 1709.07871), and then a rectifier."""
    return (change[:, 0] + hidden * (1 + change[:, 1])).relu()
