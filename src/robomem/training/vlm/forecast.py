"""Forecasts of whole subtasks: which is due now, which come soon, and which are still to come.

Labels alone give these targets, in hindsight. To tell that "place butter in top drawer" is still to
come, a network must notice whatever decides it, such as a lamp or a drawer's contents.
"""

from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.models.text_encoder import split_words

Plan = tuple[str, ...]  # the present subtask, and all that follow it

_DISCOUNT = 0.6  # of "soon", for each subtask that comes first
_RARE = -4.0  # the logit at which forecasts start, since few subtasks are ever to come
_PLANS_REMEMBERED = 4096


class SubtaskForecast(nn.Module):
    """A subtask's logit is the sum of one for each of its words, and one of its own.

    So what is learnt of a word serves every subtask that has it.
    """

    has_word: Tensor

    def __init__(self, width: int, subtasks: Sequence[str]) -> None:
        super().__init__()
        self._numbers = {subtask: number for number, subtask in enumerate(subtasks)}
        self.register_buffer("has_word", word_table(subtasks).T, persistent=False)
        self.logits = nn.Linear(width, 3 * (len(subtasks) + len(self.has_word)))
        nn.init.normal_(self.logits.weight, std=0.1 / width**0.5)
        self._targets = lru_cache(_PLANS_REMEMBERED)(self._targets_of)

    def forward(self, hidden: Tensor, plans: Sequence[Plan]) -> tuple[Tensor, Tensor]:
        """Each row's cross-entropy of the present, and that of the future summed over subtasks."""
        own, words = self.logits(hidden).unflatten(1, (3, -1)).tensor_split([len(self._numbers)], 2)
        logits = (own / 2 + words @ self.has_word.to(words)).float() + _RARE
        targets = torch.stack([self._targets(plan) for plan in plans]).to(logits)
        present = functional.cross_entropy(logits[:, 0], targets[:, 0], reduction="none")
        future = functional.binary_cross_entropy_with_logits(
            logits[:, 1:], targets[:, 1:], reduction="none"
        )
        return present, future.mean(1).sum(1)

    def _targets_of(self, plan: Plan) -> Tensor:
        order = [self._numbers[subtask] for subtask in plan]
        now, soon, ever = targets = torch.zeros(3, len(self._numbers))
        now[order[0]], ever[order] = 1, 1
        for between, number in reversed(list(enumerate(order[1:]))):
            soon[number] = _DISCOUNT**between
        return targets


def word_table(sentences: Sequence[str]) -> Tensor:
    """A row for each sentence and a column for each word, with 1 where the sentence has it."""
    parts = [set(split_words(sentence)) for sentence in sentences]
    words = sorted({""}.union(*parts))  # so that there is a column, even with no words
    return torch.tensor([[float(word in own) for word in words] for own in parts])
