"""How `flow` and the planners of format 1 read a text: word by word, into one vector."""

import re
from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

_TEXTS_REMEMBERED = 4096


def split_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def phrases_of(text: str, longest: int) -> list[str]:
    """Each word in turn, then each run of two, and so on."""
    words = split_words(text)
    lengths = range(1, longest + 1)
    return [" ".join(words[at : at + n]) for n in lengths for at in range(len(words) - n + 1)]


class TextEncoder(nn.Module):
    """Sums the words, and adds the phrases that a convolution finds. Unknown words are skipped."""

    def __init__(self, words: Sequence[str], width: int) -> None:
        super().__init__()
        self._ids = {word: number for number, word in enumerate(words, 1)}
        self._longest = 1 + max((word.count(" ") for word in words), default=0)
        self._tokenize = lru_cache(_TEXTS_REMEMBERED)(self._token_ids)
        self.embedding = nn.Embedding(len(words) + 1, width, padding_idx=0)
        self.phrases = nn.Conv1d(width, width, 5, padding=2)
        self.register_buffer("rarity", torch.ones(len(words) + 1))

    def forward(self, texts: Sequence[str]) -> Tensor:
        """(texts, width). A text that repeats is read once."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        ids = pad_sequence([torch.tensor(self._tokenize(text)) for text in rows], batch_first=True)
        ids = ids.to(self.rarity.device)
        present = (ids > 0)[..., None]
        weights = self.rarity[ids][..., None] * present
        words = self.embedding(ids) * weights
        bag = words.sum(1) / weights.norm(dim=1).clamp(min=1)
        phrases = self.phrases(words.transpose(1, 2)).transpose(1, 2).relu() * present
        return (bag + phrases.amax(1) / 4)[[rows[text] for text in texts]]

    def _token_ids(self, text: str) -> list[int]:
        return [self._ids[one] for one in phrases_of(text, self._longest) if one in self._ids] or [
            0
        ]
