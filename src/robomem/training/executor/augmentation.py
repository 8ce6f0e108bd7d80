"""Changes to a batch of images that leave the right action alone. They run on its device."""

import math

import torch
from torch import Tensor
from torch.nn import functional

_MOST_TURN, _MOST_ZOOM, _MOST_SHIFT = math.radians(5), 0.09, 0.07  # the last, of the image's side
_MOST_BLOTCH = 0.12  # of the whole range of levels
_BLOTCH_GRIDS = (5, 24)


def augmented(images: Tensor, share: float) -> Tensor:
    """From uint8 (images, height, width, 3) to float32. About `share` of them are changed."""
    plain = images.permute(0, 3, 1, 2) / 255
    changed = _relit(_blotched(_warped(plain)))
    is_chosen = torch.rand(len(images), 1, 1, 1, device=images.device) < share
    return 255 * torch.where(is_chosen, changed, plain).permute(0, 2, 3, 1).contiguous()


def _warped(images: Tensor) -> Tensor:
    """As if the camera had been knocked."""
    turn, zoom, across, down = 2 * torch.rand(4, len(images), device=images.device) - 1
    turn, zoom = _MOST_TURN * turn, 1 + _MOST_ZOOM * zoom
    cos, sin = zoom * turn.cos(), zoom * turn.sin()
    rows = [cos, -sin, 2 * _MOST_SHIFT * across, sin, cos, 2 * _MOST_SHIFT * down]
    grid = functional.affine_grid(torch.stack(rows, 1).view(-1, 2, 3), list(images.shape), False)
    # As sharp as the simulator draws.
    return functional.grid_sample(images, grid, "nearest", "border", align_corners=False)


def _blotched(images: Tensor) -> Tensor:
    """Patches of other shades, as a patterned table has."""
    count, device = len(images), images.device
    for cells in _BLOTCH_GRIDS:
        shades = torch.randn(count, 4, cells, cells, device=device)
        strength = _MOST_BLOTCH * torch.rand(count, 1, 1, 1, device=device) ** 2
        blotches = strength * (shades[:, :1] + shades[:, 1:] / 3)
        images = images + functional.interpolate(blotches, images.shape[2:])
    return images.clamp(0, 1)


def _relit(images: Tensor) -> Tensor:
    """A random exposure, colour cast and gamma."""
    count, device = len(images), images.device
    exposure = torch.empty(count, 1, 1, 1, device=device).uniform_(-0.55, 0.35)
    cast, gamma = (0.1 * torch.randn(count, 4, 1, 1, device=device)).split([3, 1], 1)
    return ((exposure + cast).exp() * images ** gamma.exp()).clamp(max=1)
