"""How the compact planner reads a text: word by word, into one vector."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence


def split_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


class TextEncoder(nn.Module):
    """Sums the words, and adds the phrases that a convolution finds. Unknown words are skipped."""

    def __init__(self, words: Sequence[str], width: int) -> None:
        super().__init__()
        self._ids = {word: number for number, word in enumerate(words, 1)}
        self.embedding = nn.Embedding(len(words) + 1, width, padding_idx=0)
        self.phrases = nn.Conv1d(width, width, 5, padding=2)
        self.register_buffer("rarity", torch.ones(len(words) + 1))

    def weigh_words(self, texts: Collection[str]) -> None:
        """Mute the words that all `texts` share, which would drown the one that gives a count."""
        uses = Counter(word for text in texts for word in set(split_words(text)))
        for word, number in self._ids.items():
            self.rarity[number] = math.log((len(texts) + 1) / (uses[word] + 1))

    def forward(self, texts: Sequence[str]) -> Tensor:
        """(texts, width). A text that repeats is read once."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        ids = pad_sequence([self._tokenize(text) for text in rows], batch_first=True)
        ids = ids.to(self.rarity.device)
        present = (ids > 0)[..., None]
        weights = self.rarity[ids][..., None] * present
        words = self.embedding(ids) * weights
        bag = words.sum(1) / weights.norm(dim=1).clamp(min=1)
        phrases = self.phrases(words.transpose(1, 2)).transpose(1, 2).relu() * present
        return (bag + phrases.amax(1) / 4)[[rows[text] for text in texts]]

    def _tokenize(self, text: str) -> Tensor:
        known = [self._ids[word] for word in split_words(text) if word in self._ids]
        return torch.tensor(known or [0])
