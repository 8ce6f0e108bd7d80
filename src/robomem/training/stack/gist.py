"""What teaches a frame's gist: a second forecast, which also knows the instruction."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor, nn

from robomem.models.forecast import ROWS, forecast_losses
from robomem.models.grammar import split_words

_WORDS, _WIDTH = 2048, 96
_NOISE, _COST = 0.3, 0.01  # with these, a number that serves nothing stays at 0


class GistLoss(nn.Module):
    """It has the frame's own forecast, so the gist gains only by what that leaves out.

    All folds share it, which makes their gists agree in meaning. It is not kept after training.
    """

    def __init__(self, phrases: int, gist: int, row_weights: Tensor) -> None:
        super().__init__()
        self._weights = row_weights[1:]
        self.words = nn.EmbeddingBag(_WORDS, _WIDTH, mode="sum")
        nn.init.normal_(self.words.weight, std=0.05)
        self.instruction = nn.Sequential(nn.BatchNorm1d(_WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH))
        self.forecast, self.gist = nn.Linear(ROWS * phrases, _WIDTH), nn.Linear(gist, _WIDTH)
        self.change = nn.Linear(_WIDTH, (ROWS - 1) * phrases)

    def forward(
        self, logits: Tensor, gists: Tensor, prompts: Sequence[str], targets: Tensor
    ) -> Tensor:
        """The loss on the rows that are about the future. Only the gists get a gradient."""
        logits, rows = logits.detach(), [*map(_rows_of, prompts)]
        starts = torch.tensor([0, *map(len, rows[:-1])]).cumsum(0).to(logits.device)
        shift, gate = self.instruction(self.words(torch.cat(rows).to(starts), starts)).chunk(2, 1)
        heard = gists + _NOISE * torch.randn_like(gists)
        seen = self.forecast(logits.sigmoid().flatten(1)) + self.gist(heard)
        changes = self.change((seen + shift).relu() + seen * gate).view_as(logits[:, 1:])
        losses = forecast_losses(logits[:, 1:] + changes, targets[:, 1:], self._weights.to(logits))
        return losses.sum() + _COST * gists.square().sum(1).mean()


@lru_cache(maxsize=65536)
def _rows_of(prompt: str) -> Tensor:
    words = {zlib.crc32(word.encode()) % _WORDS for word in split_words(prompt)}
    return torch.tensor(sorted(words), dtype=torch.long)
