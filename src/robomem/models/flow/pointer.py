"""Finding what a subtask names, with no labels of where things are.

Actions alone teach that slowly. But a demonstration shows where the hand went in each later
subtask. The pointer learns how the first camera, which must be fixed, projects a hand's position.
Each of those goals then labels a place in the present image.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.models.flow.checkpoint import ExecutorDescription
from robomem.models.flow.layers import convolution, grid_of, soft_argmax
from robomem.models.text_encoder import TextEncoder

_PATCH, _SURROUNDINGS = 4, 3  # a side in pixels, and how many patches away they reach
# How far a thing may be from where it is projected, in halves of the image's side.
_SPREAD, _LABEL_SPREAD = 0.2, 0.14
_DEPTHS = 4  # places on the line down from a goal
_RARE = 1e-4  # the chance that a label is simply wrong, as when a thing is hidden
# The projection starts as that of an upright camera that faces the robot: z is up, and y right.
_FACING, _PROJECTION_GAIN = ((0.0, 0.0, -0.5), (0.0, 0.5, 0.0)), 3


class Pointer(nn.Module):
    """It sees only how small patches differ from their surroundings.

    With a wider view, it would find anything near where it is taught to, and the projection would
    never be put right.
    """

    def __init__(self, description: ExecutorDescription) -> None:
        super().__init__()
        shape = description.architecture
        first, width = shape.channels, shape.features
        self.text = TextEncoder(description.words, width)
        self.patches = nn.Sequential(
            *(convolution(3, first, _PATCH, _PATCH), nn.MaxPool2d(2), nn.ReLU()),
            *(convolution(first, width, 1), nn.ReLU()),
        )
        self.query, self.hand = nn.Linear(width, width), nn.Parameter(torch.zeros(width))
        self.projection = nn.Linear(3, 2)
        nn.init.normal_(self.query.weight, std=0.01)
        nn.init.zeros_(self.projection.bias)
        self.projection.weight.data = torch.tensor(_FACING) / _PROJECTION_GAIN
        patch = torch.arange(shape.image_size) // _PATCH
        is_near = (patch[:, None] - patch).abs() <= _SURROUNDINGS
        self.register_buffer("blur", is_near / is_near.sum(1, keepdim=True), persistent=False)
        self.register_buffer("grid", grid_of(shape), persistent=False)

    def cells(self, views: Sequence[Tensor]) -> Tensor:
        """From each camera's (batch, 3, height, width) to (cameras, batch, cells, features)."""
        pixels = torch.cat(views).permute(0, 2, 3, 1)
        rows = (self.blur[::_PATCH] @ pixels.flatten(2)).unflatten(2, (-1, 3))
        around = functional.linear(rows.mT.contiguous(), self.blur).mT.contiguous()
        details = (pixels.unflatten(1, (-1, _PATCH)) - around[:, :, None]).flatten(1, 2)
        # Channels stay last throughout, or the gradients would take a far slower path.
        patches = self.patches(details.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return patches.flatten(1, 2).unflatten(0, (len(views), -1))

    @torch.no_grad()
    def forward(self, cells: Tensor, subtasks: Sequence[str]) -> tuple[Tensor, Tensor]:
        """For each camera and example: the heat of each cell, and the peak's place and heat."""
        logits = (cells @ self.query(self.text(subtasks))[..., None])[..., 0].float()
        heat = logits.softmax(2)
        peak = soft_argmax(3 * logits, self.grid)[1]
        return heat, torch.cat([peak, heat.amax(2, keepdim=True)], 2)

    def losses(
        self, cells: Tensor, asked: Sequence[str], goals: Tensor, hands: Tensor, depth: float = 0
    ) -> dict[str, Tensor]:
        """`asked` has as many subtasks for each example as its (batch, asked, 3) `goals`.

        The projection is right if the heat of a goal, or of the hand, lies nearer to its own place
        than to those of the others. A thing may lie as far as `depth` under its goal.
        """
        cells, queries = cells[0].float(), self.query(self.text(asked)).view(*goals.shape[:2], -1)
        heat, of_hand = (cells @ queries.mT).mT.softmax(2), (cells @ self.hand).softmax(1)
        projecting = _contrast(heat.detach().flatten(0, 1), self._near(goals.flatten(0, 1)))
        projecting = projecting + _contrast(of_hand, self._near(hands)) / 2
        drops = torch.linspace(0, depth, _DEPTHS if depth else 1, device=goals.device)
        under = goals[..., None, :] - functional.pad(drops[:, None], (2, 0))
        labels = self._near(under, _LABEL_SPREAD).mean(-2).detach()
        return {"pointing": -_log_overlap(heat, labels).mean(), "projecting": projecting}

    def _near(self, positions: Tensor, spread: float = _SPREAD) -> Tensor:
        offsets = self.grid - _PROJECTION_GAIN * self.projection(positions)[..., None, :]
        return (-offsets.square().sum(-1) / (2 * spread**2)).softmax(-1)


def _contrast(heat: Tensor, places: Tensor) -> Tensor:
    return (_log_overlap(heat, places.mean(0)) - _log_overlap(heat, places)).mean()


def _log_overlap(heat: Tensor, places: Tensor) -> Tensor:
    return ((heat * places).sum(-1) + _RARE).log()
