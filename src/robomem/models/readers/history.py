"""What the frames of a call say about each phrase."""

import torch
from torch import Tensor, nn

from robomem.models.forecast import ROWS
from robomem.models.readers.tokens import Tokens

_HEADS, _VALUES = 2, 7  # for each row of the forecasts
_FLOOR = 0.05  # the weight below which frames say next to nothing about a phrase


class History(nn.Module):
    """Each phrase attends to the frames that foretold it. All phrases share their weights.

    A head gives how much weight it found, which counts, and the mean of what those frames hold,
    such as their age or their place in the order.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = nn.Linear(width, ROWS * _HEADS * (1 + _VALUES))
        self.out = nn.Linear(self.heads.out_features + 3 * ROWS, width, bias=False)

    def forward(self, tokens: Tokens, hidden: Tensor) -> Tensor:
        """From the reader's state at every token to (calls, phrases, width)."""
        forecasts, calls = tokens.forecasts, len(hidden)
        heads = self.heads(hidden).unflatten(-1, (ROWS, _HEADS, -1))
        weights = (8 * (heads[..., :1] / 8).tanh()).exp()
        weighted = torch.cat([weights, weights * heads[..., 1:]], -1).flatten(3)
        sums = weighted.permute(0, 2, 3, 1) @ forecasts.square().transpose(1, 2)
        sums = sums.view(calls, ROWS * _HEADS, 1 + _VALUES, -1)
        found, values = sums.split([1, _VALUES], 2)
        found = found + _FLOOR
        recent = forecasts * tokens.is_recent[..., None, None]
        direct = [
            forecasts[range(calls), tokens.lengths - 1],
            recent.amax(1),
            (forecasts - recent).amax(1),
        ]
        summary = [(found / _FLOOR).log().flatten(1, 2) / 2, (values / found).flatten(1, 2)]
        columns = torch.cat([*summary, 3 * torch.cat(direct, 1)], 1)
        return columns.mT @ self.out.weight.T.expand(calls, -1, -1)
