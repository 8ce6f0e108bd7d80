"""Finding where a subtask will take the hand, with no labels of where things are.

Actions alone teach slowly which thing a word names. But a demonstration shows where the hand went
in each later subtask, so one frame has several such goals as labels. Each cell of the first
camera's image, which must be fixed, proposes a goal, mostly from its own place. The subtask chooses
among the cells. No calibration is needed, since the map from cells to places is learnt too.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.models.encoders.convolutional import OPPONENTS
from robomem.models.flow.checkpoint import ExecutorDescription
from robomem.models.flow.layers import convolution
from robomem.models.text_encoder import TextEncoder

_PATCH, _CELL, _DARK = 4, 8, 8  # two sides in pixels, and levels of 255
_TERMS = 8  # of the polynomial in a cell's place
_TRAITS = 8  # of a cell, by which a subtask may move its proposal a little
_PLACE_GAIN, _TRAIT_GAIN = 3, 0.1
# The loss is taken at both, in units of position: one finds the thing, and the other is exact.
_SPREADS = (0.3, 0.08)
_AGREEMENT = 0.2  # proposals that are this near the best are averaged with it


class Pointer(nn.Module):
    def __init__(self, description: ExecutorDescription) -> None:
        super().__init__()
        shape = description.architecture
        first, width = shape.channels, shape.features
        self.text = TextEncoder(description.words, width)
        self.near = nn.Sequential(
            *(convolution(3, first, _PATCH, _PATCH), nn.ReLU()),
            *(convolution(first, width, 3, 2), nn.ReLU(), convolution(width, width, 1), nn.ReLU()),
        )
        widest = convolution(first, width)
        self.far = nn.Sequential(convolution(width, first), nn.ReLU(), widest)
        self._of_cell = width, _TRAITS, 3
        self._of_text = width + _TERMS, 3 * _TRAITS, 1
        self.cell = nn.Linear(width, sum(self._of_cell))
        self.query = nn.Linear(width, sum(self._of_text))
        self.place = nn.Linear(_TERMS, 3, bias=False)
        # It begins with a narrow view, and as a camera that faces the robot: x is down, y right.
        nn.init.normal_(self.query.weight, std=0.01)
        for weight in (widest[1].weight, self.query.bias, self.cell.bias, self.cell.weight[-3:]):
            weight.data.zero_()
        self.place.weight.data = functional.pad(torch.eye(2), (0, _TERMS - 2, 0, 1)) * 2 / 3
        along = (torch.arange(0, shape.image_size, _CELL) + _PATCH / 2) / shape.image_size * 2 - 1
        self.register_buffer("grid", torch.cartesian_prod(along, along), persistent=False)
        self.register_buffer("opponents", torch.tensor(OPPONENTS).T, persistent=False)

    @torch.no_grad()
    def forward(self, images: Tensor, subtasks: Sequence[str]) -> Tensor:
        """From uint8 (batch, height, width, 3) to (batch, 4): the goal, and its chance."""
        chances, goals = (one[:, 0] for one in self._proposals(images, subtasks, None))
        best = goals.take_along_dim(chances.argmax(1)[:, None, None], 1)
        votes = chances - (goals - best).square().sum(2) / (2 * _AGREEMENT**2)
        goal = (votes.softmax(1)[..., None] * goals).sum(1)
        return torch.cat([goal, votes.exp().sum(1, keepdim=True)], 1)

    def losses(self, images: Tensor, asked: Sequence[str], goals: Tensor, knocks: Tensor) -> Tensor:
        """For each of the (batch, asked, 3) `goals`. The images were warped by `knocks`.

        The tails are heavy, because a thing may be hidden, or be moved before its turn comes.
        """
        chances, proposals = self._proposals(images, asked, knocks)
        misses = (proposals - goals[:, :, None]).square().sum(3)
        fits = [chances - 3 * (misses / (3 * spread**2)).log1p() for spread in _SPREADS]
        return -torch.stack(fits).logsumexp(3).mean(0)

    def _proposals(
        self, images: Tensor, asked: Sequence[str], knocks: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """The log of each (batch, asked, cells) chance, and the goal that the cell proposes."""
        # Colours are taken against the brightest patch's, which discounts the light.
        pixels = images.float()
        white = functional.avg_pool2d(pixels.permute(0, 3, 1, 2), _PATCH).amax((2, 3)) + _DARK
        colours = (pixels.flatten(1, 2) @ (self.opponents / white[..., None])).view_as(pixels)
        near = self.near(colours.permute(0, 3, 1, 2))
        cells = self.cell((near + self.far(near)).relu().permute(0, 2, 3, 1).flatten(1, 2))
        with torch.autocast(images.device.type, enabled=False):  # millimetres count
            keys, traits, shifts = cells.float().split(self._of_cell, 2)
            texts = self.query(self.text(asked)).view(len(images), -1, sum(self._of_text))
            queries, moves, lifts = texts.split(self._of_text, 2)
            terms = self._terms(len(images), knocks)
            chances = (queries @ torch.cat([keys, 2 * terms], 2).mT).log_softmax(2)
            shifts = shifts[:, None] + traits[:, None] @ moves.unflatten(2, (_TRAITS, 3))
            goals = _PLACE_GAIN * self.place(terms)[:, None] + _TRAIT_GAIN * shifts
            return chances, goals + functional.pad(lifts[:, :, None], (2, 0))

    def _terms(self, count: int, knocks: Tensor | None) -> Tensor:
        """Of where each cell was before any warp. They are enough to follow a perspective."""
        y, x = self.grid.expand(count, -1, -1).unbind(2)
        if knocks is not None:
            cos, sin, across, down = knocks[..., None].unbind(1)
            x, y = (1 + cos) * x - sin * y + across, sin * x + (1 + cos) * y + down
        return torch.stack([y, x, y * y, x * y, x * x, x * y * y, y**3, torch.ones_like(x)], 2)
