"""Each token's place among those of its kind, as in contextual position encoding."""

import torch
from torch import Tensor, nn

_KINDS = 4


class Counter(nn.Module):
    """Learns which tokens to count, and tells each token how many come before it and after it.

    A kind may be the frames that show the thing asked for. The first of them, the last and their
    number are then each one step away, however many other frames lie between.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.kinds, self.out = nn.Linear(width, _KINDS), nn.Linear(4 * _KINDS, width)

    def forward(self, hidden: Tensor, is_token: Tensor) -> Tensor:
        """From (calls, tokens, width) to the same shape."""
        gates = (2 * self.kinds(hidden).float() - 2).sigmoid() * is_token[..., None]
        so_far = gates.cumsum(1)
        counts = torch.cat([so_far - gates, so_far[:, -1:] - so_far], 2)
        return hidden + self.out(torch.cat([4 * (counts / 8).tanh(), 2 * (-counts).exp()], 2))
