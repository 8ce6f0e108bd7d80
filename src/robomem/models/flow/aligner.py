"""Turning and shifting a knocked camera's image back to where training had it.

A policy reads distances off pixels, so a wrist camera that is ten degrees out makes it miss. The
aligner learns, from training's own warps, how far an image is out. It judges that by what is always
in view, such as the fingers. Each pass undoes what it sees, so a few passes undo a far larger knock
than any that it has met.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.models.flow.layers import convolution

_MOST_PASSES = 8
# In halves of a side. A slighter knock is left alone: the policy has met it, and aligning errs too.
_SLIGHT, _SETTLED = 0.075, 0.015
_MARGIN = 12  # this part of a side is hidden at each edge, where a warp's smears would give it away
_WIDTH, _UNIT, _DARK = 32, 0.1, 4  # the last is in levels of 255


class Aligner(nn.Module):
    """Of one camera. A knock is a warp's cosine less 1, its sine, and its two shifts."""

    def __init__(self, image_size: int) -> None:
        super().__init__()
        margin = image_size // _MARGIN
        self._seen = slice(margin, image_size - margin)
        cells = math.ceil((image_size - 2 * margin) // 4 / 4) ** 2
        self.layers = nn.Sequential(
            *(convolution(3, _WIDTH // 2, 4, 4), nn.ReLU()),
            *(convolution(_WIDTH // 2, _WIDTH, 3, 2), nn.ReLU()),
            *(convolution(_WIDTH, _WIDTH), nn.ReLU()),
            *(convolution(_WIDTH, _WIDTH, 3, 2), nn.ReLU(), nn.Flatten()),
            *(nn.Linear(_WIDTH * cells, 2 * _WIDTH), nn.ReLU(), nn.Linear(2 * _WIDTH, 4)),
        )

    def forward(self, image: Tensor) -> Tensor:
        """From uint8 (height, width, 3) to the same, aligned."""
        aligned = view = image.permute(2, 0, 1)[None].float()
        undoing = torch.eye(3, device=image.device)
        for done in range(_MOST_PASSES):
            if (knock := self.knocks(aligned)[0]).norm() < (_SETTLED if done else _SLIGHT):
                break
            cos, sin, across, down = knock.tolist()
            warp = undoing.new_tensor([[1 + cos, -sin, across], [sin, 1 + cos, down], [0, 0, 1]])
            undoing = undoing @ warp.inverse()
            sources = functional.affine_grid(undoing[None, :2], [*view.shape], align_corners=False)
            aligned = functional.grid_sample(view, sources, "bilinear", "border", False)
        return aligned[0].permute(1, 2, 0).round().byte()

    def knocks(self, views: Tensor) -> Tensor:
        """From (batch, 3, height, width), in levels of 255, to (batch, 4)."""
        views = views[:, :, self._seen, self._seen]
        return _UNIT * self.layers(views / (views.mean((2, 3), keepdim=True) + _DARK) - 1).float()
