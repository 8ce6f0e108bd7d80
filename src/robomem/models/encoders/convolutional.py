"""The built-in image encoder. `--encoder FILE.py:CLASS` replaces it."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

_GLIMPSES, _PATCH = 4, 4
# Brightness, red against green, and yellow against blue. Without this, colour is learnt last.
OPPONENTS = ((2 / 3, 2 / 3, 2 / 3), (4.0, -4.0, 0.0), (2.0, 2.0, -4.0))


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
        general, *kinds, logits = zip(*(net(image) for net, image in pairs), strict=True)
        self.foreground = dict(zip(images, logits, strict=True)) if self.training else {}
        return torch.cat(general, 1), *(torch.stack(parts).sum(0) for parts in kinds)


class _CameraNetwork(nn.Module):
    """A narrow path sees what a thing is, and a wide one where it stands among the others."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        half = channels // 2
        self._widths = (_GLIMPSES + 1) * (channels + half) + half, 2 * channels, 2 * channels
        # The first filters begin by seeing colours, and not textures.
        self.filters = nn.Parameter(0.025 * torch.randn(_PATCH**2, 3, half))
        self.filters.data += 0.15 * torch.randn(3, half)
        self.thresholds = nn.Parameter(torch.zeros(half))
        self.what = nn.Sequential(_layer(half, channels, 3, 2), _layer(channels, channels, 1, 1))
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

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        """A black image stands for a camera that the robot lacks, and costs nothing."""
        is_there = images[:, :, :: 2 * _PATCH, :: 2 * _PATCH].flatten(1).any(1)
        if is_there.all():
            return self._look(images)
        side = (images.shape[2] // _PATCH + 1) // 2
        features = [images.new_zeros(len(images), width) for width in self._widths]
        logits = images.new_full((len(images), side, side), -20.0)
        if is_there.sum() > self.training:  # a batch of one has no statistics
            seen = self._look(images[is_there])
            for whole, part in zip([*features, logits], seen, strict=True):
                whole[is_there] = part
        return *features, logits

    def _filtered(self, images: Tensor) -> Tensor:
        """Colours are taken against the brightest patch's, which discounts the light.

        That is done to the filters, which are far smaller than the image.
        """
        count, side = len(images), images.shape[2] // _PATCH
        pixels = images[..., : side * _PATCH, : side * _PATCH].permute(0, 2, 3, 1)
        rows = pixels.reshape(count, side, _PATCH, side, 3 * _PATCH).transpose(2, 3)
        is_cast = torch.is_autocast_enabled(images.device.type)
        kind = torch.get_autocast_dtype(images.device.type) if is_cast else images.dtype
        patches = rows.to(kind, memory_format=torch.contiguous_format).reshape(count, side**2, -1)
        means = torch.eye(3, device=images.device).repeat(1, _PATCH**2) / _PATCH**2
        white = (means @ patches.mT).amax(2)[:, None, :, None]
        filters = images.new_tensor(OPPONENTS).T @ self.filters / (white + 0.03)
        seen = torch.baddbmm(self.thresholds, patches, filters.flatten(1, 2)).relu_()
        return seen.view(count, side, side, -1).permute(0, 3, 1, 2)

    def _look(self, images: Tensor) -> tuple[Tensor, ...]:
        what = self.what(self._filtered(images))
        where = self._where(what)
        found = self.finder(what).float()
        logits = found[:, 0] - 3
        prior = functional.logsigmoid(logits).detach().flatten(1)[:, None]
        scores = torch.cat([self.scores(where), found[:, 1:]], 1).flatten(2)
        general, attention = (scores + 2 * prior).softmax(-1).chunk(2, 1)
        # A thing's place is what surrounds it. That loss must not draw the glimpses away.
        whats, things = (torch.cat([general, attention], 1) @ what.flatten(2).mT).chunk(2, 1)
        attention = attention.detach()
        wheres, around = (torch.cat([general, attention], 1) @ where.flatten(2).mT).chunk(2, 1)
        things = self.things(things.flatten(1))
        places = self.places(torch.cat([around, attention @ (3 * _grid(what))], 2).flatten(1))
        gate = (2 * logits.detach().sigmoid()).clamp(max=1)[:, None].to(where.dtype)
        # The background also tells one episode from another, so in training it is often withheld.
        keeps = torch.rand_like(logits[:, 0, :1]) > 0.5 if self.training else 0.5
        peaks = [_peaks(where * gate), keeps * _peaks(what), keeps * _peaks(where)]
        features = torch.cat([whats.flatten(1), wheres.flatten(1), *peaks], 1)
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


def _peaks(maps: Tensor) -> Tensor:
    """A third of each channel's greatest value. Pooling is several times as fast as `max`."""
    return functional.adaptive_max_pool2d(maps, 1).flatten(1) / 3


def _layer(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding=int(kernel == 3), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
