"""The built-in image encoder. `--encoder FILE.py:CLASS` replaces it."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn


class ConvolutionalEncoder(nn.Module):
    """Three convolutions for each camera.

    It gives the last feature map, which says where things are, and each channel's maximum, which
    finds a small cue wherever it lies.
    """

    def __init__(self, cameras: Sequence[str]) -> None:
        super().__init__()
        self.networks = nn.ModuleList(
            nn.Sequential(*_layer(3, 16, 4, 4), *_layer(16, 32, 3, 2), *_layer(32, 48, 3, 2))
            for _ in cameras
        )

    def forward(self, images: Mapping[str, Tensor]) -> Tensor:
        """From (batch, 3, size, size) in 0 to 1, by camera, to (batch, features)."""
        features = []
        for network, image in zip(self.networks, images.values(), strict=True):
            grid = network(image).permute(0, 2, 3, 1).flatten(1, 2)
            features += [grid.flatten(1), 2 * grid.max(1).values]
        return torch.cat(features, 1)


def _layer(inputs: int, outputs: int, kernel: int, stride: int) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel % 2, bias=False)
    return [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
