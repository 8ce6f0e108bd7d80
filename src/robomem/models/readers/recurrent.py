"""The built-in reader. `--reader FILE.py:CLASS` replaces it."""

import torch
from torch import Tensor, nn


class RecurrentReader(nn.Module):
    """An LSTM reads a call's tokens in order, and so can count and follow a plan.

    It keeps nothing from one call to the next.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.mix = nn.Linear(2 * width, width)
        with torch.no_grad():  # its cells begin by forgetting at every rate
            self.lstm.get_parameter("bias_hh_l0")[width : 2 * width] = torch.linspace(0, 4, width)

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """Map (batch, n, width) to the same shape. Rows past each one's length are padding."""
        in_order, _ = self.lstm(tokens)
        return self.mix(torch.cat([tokens, 2 * in_order], -1))
