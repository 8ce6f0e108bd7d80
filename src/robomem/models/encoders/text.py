"""How a planner reads a clause of a text memory into one vector."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from robomem.models.grammar import split_words

_ROWS, _WORD_WIDTH, _PHRASE_WORDS = 2048, 24, 7


class TextEncoder(nn.Module):
    """Finds phrases with a convolution over the words, and keeps each one's strongest match.

    A word's vector is the sum of two rows of a table, chosen by its hash. So it needs no
    vocabulary, and reads whatever a text memory writes. Rows start near zero, so that a word which
    training never met says next to nothing.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.words = nn.Embedding(_ROWS, _WORD_WIDTH, padding_idx=0)
        with torch.no_grad():
            self.words.weight.mul_(0.1)
        self.phrases = nn.Conv1d(_WORD_WIDTH, width, _PHRASE_WORDS, padding="same")

    def forward(self, texts: Sequence[str]) -> Tensor:
        """Return (len(texts), width). A text that repeats is read once."""
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        rows = pad_sequence([_rows_of(text) for text in places], batch_first=True)
        rows = rows.to(self.words.weight.device)
        words = 3 * self.words(rows).sum(2).transpose(1, 2)
        phrases = self.phrases(words).relu() * (rows[:, None, :, 0] > 0)
        return phrases.max(2).values[[places[text] for text in texts]]


@lru_cache(maxsize=4096)
def _rows_of(text: str) -> Tensor:
    """(words, 2), where row 0 stands for no word."""
    hashes = [zlib.crc32(word.encode()) for word in split_words(text)]
    rows = [[1 + half % (_ROWS - 1) for half in divmod(value, 2**16)] for value in hashes]
    return torch.tensor(rows or [[0, 0]])
