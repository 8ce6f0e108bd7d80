"""Forecasts of the phrases of subtasks: which are due now, and which are still to come.

Labels alone give these targets, in hindsight. To tell that "top drawer" is still to come, a network
must notice whatever decides it, such as a lamp or a drawer's contents. So it learns to see the cues
of a task without being told what they are.

A forecast has four rows, each with a probability for every phrase:

- `NOW`: it is part of the present subtask.
- `SOON`: it is part of the next subtask, or, counted for less, of one soon after.
- `LATER`: it is part of the present or any later subtask, or a request will name it.
- `AGAIN`: it will come together with the first name of the present subtask, as a thing and its
  place do. For a template: the whole of the present subtask will be repeated.
"""

from collections.abc import Collection, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from robomem.models.grammar import SLOT, Grammar, split_words

NOW, SOON, LATER, AGAIN = range(ROWS := 4)
_DISCOUNT = 0.6  # of "soon", for each subtask that comes first


class PhraseTable(nn.Module):
    """A vector for each phrase: the sum of one for each of its words, and a little of its own.

    So what is learnt of "pink" and of "tub" serves every name that has them.
    """

    shares: Tensor

    def __init__(self, grammar: Grammar, width: int, scale: float = 1.0) -> None:
        super().__init__()
        spelt = [set(split_words(phrase.replace(SLOT, " "))) for phrase in grammar.phrases]
        words = sorted(set[str]().union(*spelt))
        has_word = torch.tensor([[word in phrase for word in words] for phrase in spelt])
        shares = torch.cat([torch.eye(len(spelt)) / 2, has_word], 1)
        self.register_buffer("shares", shares, persistent=False)
        self.vectors = nn.Parameter(scale / 1.5 * torch.randn(shares.shape[1], width))

    def forward(self) -> Tensor:
        """Return (phrases, width)."""
        return self.shares @ self.vectors


def forecast_targets(
    spellings: Sequence[Sequence[int]], phrases: int, requested: Sequence[Collection[int]] = ()
) -> NDArray[np.float32]:
    """The true forecast during each subtask of an episode, of shape (subtasks, 4, phrases).

    Args:
        spellings: Each subtask's, from `Grammar.spell`.
        phrases: How many the grammar has.
        requested: For each subtask, the names that a request has added to the first instruction.
    """
    targets = np.zeros((len(spellings), ROWS, phrases), np.float32)
    for place, spelling in enumerate(spellings):
        targets[place, NOW, spelling] = targets[place, LATER, spelling] = 1
        for later in spellings[place + 1 :]:
            if spelling[0] in later[:-1]:
                targets[place, AGAIN, [name for name in later[:-1] if name != spelling[0]]] = 1
        targets[place, AGAIN, spelling[-1]] = spelling in spellings[place + 1 :]
    for place, names in enumerate(requested):
        targets[place, LATER, list(names)] = 1
    for place in reversed(range(len(spellings) - 1)):
        following = targets[place + 1]
        targets[place, SOON] = np.maximum(following[NOW], _DISCOUNT * following[SOON])
        targets[place, LATER] = np.maximum(targets[place, LATER], following[LATER])
    return targets


def forecast_losses(logits: Tensor, targets: Tensor, weights: Tensor | None = None) -> Tensor:
    """Each row's cross-entropy, summed over phrases, from two (batch, rows, phrases)."""
    losses = functional.binary_cross_entropy_with_logits(
        logits.float(), targets, weights, reduction="none"
    )
    return losses.sum(2).mean(0)
