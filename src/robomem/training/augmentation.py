"""Changes to a batch of images that leave the right action alone. They run on its device."""

import math

import torch
from torch import Tensor
from torch.nn import functional

_MOST_TURN, _MOST_ZOOM, _MOST_SHIFT = math.radians(5), 0.09, 0.07  # the last, of the image's side
_MOST_BLOTCH = 20  # levels
_BLOTCH_GRIDS = (6, 24)  # cells a side
_SCRAP_GRID, _MOST_PASTED = 12, 0.3  # cells a side, and a share of them
_SPECKLE_GRID, _MOST_SPECKLE = 32, 25  # cells a side, and levels


def augment(images: Tensor, share: float, masks: Tensor | None = None) -> Tensor:
    """Change a `share` of uint8 (images, height, width, 3), in place, and return their knocks.

    `masks`, of shape (images, height, width), are moved with them. A knock is the cosine, less 1,
    and the sine of a warp, both times its zoom, and its two shifts in halves of the image's side.
    """
    chosen = torch.randperm(len(images), device=images.device)[: math.ceil(share * len(images))]
    some = images[chosen]
    knocks = torch.zeros(len(images), 4, device=images.device)
    sources, knocks[chosen] = _sources(some)
    if masks is not None:
        masks[chosen] = masks[chosen].flatten().index_select(0, sources).view(some.shape[:3])
    warped = some.view(-1, 3).index_select(0, sources).view_as(some)
    planes = warped.permute(0, 3, 1, 2).contiguous().float()
    planes = planes.add_(_blotches(planes)).mul_(_gains(planes)).clamp_(0, 255)
    images[chosen] = planes.byte().permute(0, 2, 3, 1)
    return knocks


def cluttered(planes: Tensor) -> Tensor:
    """(images, 3, side, side) in levels, speckled and with scraps of each other pasted in."""
    count, side, device = len(planes), planes.shape[2], planes.device
    share, strength = torch.rand(2, count, 1, 1, 1, device=device)
    is_pasted = torch.rand(count, 1, _SCRAP_GRID, _SCRAP_GRID, device=device) < _MOST_PASTED * share
    scraps = planes.roll((1, -1), (0, 1)).mT
    speckles = torch.randn(count, 1, _SPECKLE_GRID, _SPECKLE_GRID, device=device) * strength**2
    pasted = planes.lerp(scraps, functional.interpolate(is_pasted.float(), side))
    return pasted.add_(functional.interpolate(_MOST_SPECKLE * speckles, side)).clamp_(0, 255)


def _sources(images: Tensor) -> tuple[Tensor, Tensor]:
    """Where each pixel comes from, as if the camera had been knocked. Edges stay sharp."""
    count, side, device = len(images), images.shape[1], images.device
    turn, zoom, across, down = 2 * torch.rand(4, count, 1, 1, device=device) - 1
    turn, zoom = _MOST_TURN * turn, 1 + _MOST_ZOOM * zoom
    cos, sin = zoom * turn.cos(), zoom * turn.sin()
    x = torch.arange(side, device=device) - (side - 1) / 2
    columns = (cos * x + side * (0.5 + _MOST_SHIFT * across)) - sin * x[:, None]
    rows = (sin * x + side * (0.5 + _MOST_SHIFT * down)) + cos * x[:, None]
    columns, rows = (one.clamp_(0, side - 1).int() for one in (columns, rows))
    starts = side**2 * torch.arange(count, device=device, dtype=torch.int32)[:, None, None]
    knocks = torch.cat([cos - 1, sin, 2 * _MOST_SHIFT * across, 2 * _MOST_SHIFT * down], 1)
    return (starts + side * rows + columns).flatten(), knocks[..., 0]


def _blotches(planes: Tensor) -> Tensor:
    """Patches of other shades, as a patterned table has."""
    count, device, layers = len(planes), planes.device, []
    for cells in _BLOTCH_GRIDS:
        grey, colour = torch.randn(count, 4, cells, cells, device=device).split([1, 3], 1)
        strength = _MOST_BLOTCH * torch.rand(count, 1, 1, 1, device=device) ** 2
        layers.append(functional.interpolate(strength * (grey + colour / 3), max(_BLOTCH_GRIDS)))
    return functional.interpolate(torch.stack(layers).sum(0), planes.shape[2:])


def _gains(planes: Tensor) -> Tensor:
    """A random exposure and colour cast."""
    exposure = planes.new_empty(len(planes), 1, 1, 1).uniform_(-0.55, 0.35)
    return (exposure + planes.new_empty(len(planes), 3, 1, 1).normal_(0, 0.1)).exp()
