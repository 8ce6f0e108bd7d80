"""The built-in image encoder. `--encoder FILE.py:CLASS` replaces it."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

_GLIMPSES = 4
# Brightness, red against green, and yellow against blue. Without this, colour is learnt last.
_OPPONENTS = ((2 / 3, 2 / 3, 2 / 3), (4.0, -4.0, 0.0), (2.0, 2.0, -4.0))


class ConvolutionalEncoder(nn.Module):
    """A small network for each camera, which takes a few glimpses of the foreground.

    Labels alone hardly teach a network to find a thing of a few pixels in a cluttered room. So it
    also learns which patches show what moves or changes in an episode, and looks there.

    Attributes:
        foreground: After a call in training, by camera, a logit for each patch: (batch, rows,
            columns). Training teaches these from the differences between an episode's frames.
    """

    def __init__(self, cameras: Sequence[str], channels: int) -> None:
        super().__init__()
        self.cameras = nn.ModuleList(_CameraNetwork(channels) for _ in cameras)
        self.foreground: dict[str, Tensor] = {}

    def forward(self, images: Mapping[str, Tensor]) -> tuple[Tensor, ...]:
        """From (batch, 3, size, size) in 0 to 1, by camera, to three (batch, features).

        The second serves only the forecasts of things, and the third those of other names. Glimpses
        that serve all forecasts are soon drawn to what is easier to learn, such as where the arm
        is, and never find a small thing.
        """
        pairs = zip(self.cameras, images.values(), strict=True)
        *features, logits = zip(*(net(image) for net, image in pairs), strict=True)
        self.foreground = dict(zip(images, logits, strict=True)) if self.training else {}
        return tuple(torch.cat(parts, 1) for parts in features)


class _CameraNetwork(nn.Module):
    """A narrow path sees what a thing is, and a wide one where it stands among the others."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        half = channels // 2
        self._widths = (_GLIMPSES + 2) * (channels + half), 2 * channels, 2 * channels
        self.what = nn.Sequential(
            _layer(3, half, 4, 4),
            _layer(half, half, 1, 1),
            _layer(half, channels, 3, 2),
            _layer(channels, channels, 1, 1),
        )
        self.near = nn.Conv2d(channels, half, 3, padding=1, bias=False)
        self.far = nn.Sequential(_layer(channels, channels, 3, 2), _layer(channels, half, 3, 1))
        self.position = nn.Linear(2, half)
        self.where = nn.Sequential(nn.BatchNorm2d(half), nn.ReLU(inplace=True))
        self.scores = nn.Conv2d(half, _GLIMPSES, 1)
        self.finder = nn.Sequential(
            _layer(channels, half // 2, 3, 1), nn.Conv2d(half // 2, 1 + _GLIMPSES, 3, padding=1)
        )
        self.things = _head(_GLIMPSES * channels, 2 * channels)
        self.places = _head(_GLIMPSES * (half + 2), 2 * channels)
        with torch.no_grad():  # the first filters begin by seeing colours, and not textures
            self.what.get_parameter("0.0.weight").mul_(0.3).add_(0.15 * torch.randn(half, 3, 1, 1))

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        """A black image stands for a camera that the robot lacks, and costs nothing."""
        white = functional.avg_pool2d(images[:, :, ::2, ::2], 2).amax((2, 3), keepdim=True)
        is_there = white.flatten(1).any(1)
        if is_there.all():
            return self._look(images, white)
        side = (images.shape[2] // 4 + 1) // 2
        features = [images.new_zeros(len(images), width) for width in self._widths]
        logits = images.new_full((len(images), side, side), -20.0)
        if is_there.sum() > self.training:  # a batch of one has no statistics
            seen = self._look(images[is_there], white[is_there])
            for whole, part in zip([*features, logits], seen, strict=True):
                whole[is_there] = part
        return *features, logits

    def _look(self, images: Tensor, white: Tensor) -> tuple[Tensor, ...]:
        """Colours are taken against the brightest spot's, which discounts the light."""
        mixing = images.new_tensor(_OPPONENTS).T / (white[..., 0] + 0.03)
        pixels = images.permute(0, 2, 3, 1)
        what = self.what((pixels.flatten(1, 2) @ mixing).view(pixels.shape).permute(0, 3, 1, 2))
        where = self._where(what)
        found = self.finder(what).float()
        logits = found[:, 0] - 3
        prior = functional.logsigmoid(logits).detach().flatten(1)[:, None]
        patches = torch.cat([what, where], 1).flatten(2).mT
        glimpses = (self.scores(where).flatten(2) + 2 * prior).softmax(-1) @ patches
        attention = (found[:, 1:].flatten(2) + 2 * prior).softmax(-1)
        things = self.things((attention @ what.flatten(2).mT).flatten(1))
        # A thing's place is what surrounds it. That loss must not draw the glimpses away.
        around = [attention.detach() @ part for part in (where.flatten(2).mT, 3 * _grid(what))]
        places = self.places(torch.cat(around, 2).flatten(1))
        gate = (2 * prior.exp()).clamp(max=1).mT.to(patches.dtype)
        # The background also tells one episode from another, so in training it is often withheld.
        keeps = torch.rand_like(logits[:, 0, :1]) > 0.5 if self.training else 0.5
        peaks = [_peaks(patches * gate) / 3, keeps * _peaks(patches) / 3]
        features = torch.cat([glimpses.flatten(1), *peaks], 1)
        return features.float(), things.float(), places.float(), logits

    def _where(self, what: Tensor) -> Tensor:
        near, far = (layers(what).permute(0, 2, 3, 1) for layers in (self.near, self.far))
        side = near.shape[1]
        # Doubled by broadcasting, which is several times as fast as `interpolate`.
        doubled = far[:, :, None, :, None].expand(-1, -1, 2, -1, 2, -1).flatten(3, 4).flatten(1, 2)
        position = self.position(_grid(what)).view(near.shape[1:])
        return self.where((near + doubled[:, :side, :side] / 2 + position).permute(0, 3, 1, 2))


def _grid(maps: Tensor) -> Tensor:
    """Each patch's row and column, from -1 to 1."""
    along = torch.linspace(-1, 1, maps.shape[2], device=maps.device)
    return torch.cartesian_prod(along, along)


def _head(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), nn.ReLU())


def _peaks(patches: Tensor) -> Tensor:
    """Each channel's greatest value. Pooling is several times as fast as `max`."""
    return functional.adaptive_max_pool2d(patches.mT[..., None], 1).flatten(1)


def _layer(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding=int(kernel == 3), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
