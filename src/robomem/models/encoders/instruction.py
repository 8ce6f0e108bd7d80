"""How an instruction is read: word by word, as a whole, and as a role for each phrase."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from robomem.models.encoders.english import VECTOR_SIZE, word_vector
from robomem.models.forecast import PhraseTable
from robomem.models.grammar import SLOT, Grammar, split_words
from robomem.models.readers.layers import padded_size

_TEXTS_KEPT = 4096
_MARKS = 4  # of a word: it is in a name, begins one, is in a thing's, or is in one named before
_ANONYMOUS, _UNKNOWN_WORDS, _WORD_NOISE = 0.5, 0.04, 0.25  # in training


class Instructions(NamedTuple):
    """Some instructions, as they were read."""

    words: Tensor  # (instructions, most words, width)
    is_word: Tensor  # (instructions, most words), and else it is padding
    whole: Tensor  # (instructions, width)
    phrases: Tensor  # (instructions, phrases, width)

    def take(self, rows: Tensor) -> "Instructions":
        return Instructions(*(part.index_select(0, rows) for part in self))


class _Parsed(NamedTuple):
    """The tensors have a row for each word."""

    vectors: Tensor
    marks: Tensor
    name: Tensor  # the number of the name that it is part of, counted from 1, or 0
    last_name: Tensor  # the same, but only in that name's last mention
    stem: Tensor  # its number among the words of phrases, counted from 1, or 0


class InstructionEncoder(nn.Module):
    """Gives each phrase a vector that says what it is, and what the instruction says about it.

    All names share their weights. In training, half of the instructions are read without knowing
    which thing is which, so that what is learnt of one thing holds for any other. Words are also
    blurred and replaced at random, as they will be in a wording that training never had.
    """

    has_stem: Tensor
    is_thing: Tensor

    def __init__(self, grammar: Grammar, width: int) -> None:
        super().__init__()
        self._parser, count = _Parser(grammar), len(grammar.phrases)
        self.register_buffer("has_stem", torch.from_numpy(self._parser.has_stem), persistent=False)
        is_thing = torch.tensor([number in grammar.things for number in range(count)])
        self.register_buffer("is_thing", is_thing, persistent=False)
        self.identities = PhraseTable(grammar, width, scale=0.5)
        self.embed = nn.Sequential(
            nn.Linear(VECTOR_SIZE, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.marks = nn.Linear(_MARKS, width)
        self.layers = nn.ModuleList(nn.LSTM(width, width, batch_first=True) for _ in range(3))
        self.norm = nn.LayerNorm(width)
        self.salience = nn.Linear(width, 2)
        self.whole = nn.Linear(3 * width, width)
        self.query = nn.Linear(width, width)
        self.role = nn.Linear(4 * width, width)

    def forward(self, texts: Sequence[str]) -> Instructions:
        columns = zip(*map(self._parser.parse, texts), strict=True)
        parsed = _Parsed(*(pad_sequence([*column], batch_first=True) for column in columns))
        if self.training:
            more = padded_size(parsed.name.shape[1], 32) - parsed.name.shape[1]
            parsed = _Parsed(
                *(functional.pad(x, (0, 0) * (x.dim() - 2) + (0, more)) for x in parsed)
            )
        is_word = parsed.vectors.any(-1)
        is_anonymous = torch.zeros(len(texts), 1, dtype=torch.bool)
        if self.training:
            is_anonymous = torch.rand(len(texts), 1) < _ANONYMOUS
        is_hidden = is_anonymous & (parsed.marks[..., 2] > 0)
        words = self._in_context(parsed, is_hidden, is_word.sum(1))
        padding = torch.where(is_word, 0.0, -1e4)[..., None]
        salient = (self.salience(words) + padding).softmax(1).mT @ words
        strongest = (words + padding).max(1).values - 1.5
        whole = self.whole(torch.cat([salient.flatten(1), strongest], 1))
        identities = self.identities() * ~(is_anonymous & self.is_thing)[..., None]
        numbers = torch.arange(1, identities.shape[1] + 1)[:, None]
        ways = parsed.name[:, None] == numbers, parsed.last_name[:, None] == numbers
        shared = self.has_stem[:, parsed.stem].transpose(0, 1)
        shares = torch.stack([*ways, shared], 2).to(words.dtype)
        shares /= shares.sum(-1, keepdim=True).clamp_(min=1)
        mentioned = (shares.flatten(1, 2) @ words).view(*identities.shape[:2], -1)
        sought = functional.scaled_dot_product_attention(
            self.query(identities), words, words, is_word[:, None]
        )
        roles = self.role(torch.cat([mentioned, sought], -1))
        return Instructions(words, is_word, whole, identities.to(roles.dtype) + roles)

    def _in_context(self, parsed: _Parsed, is_hidden: Tensor, lengths: Tensor) -> Tensor:
        """The words are read forwards, backwards and forwards again."""
        vectors = parsed.vectors
        if self.training:
            is_unknown = (torch.rand(is_hidden.shape) < _UNKNOWN_WORDS) & (parsed.name == 0)
            noise = torch.randn_like(vectors)
            vectors = torch.where(is_unknown[..., None], noise, vectors + _WORD_NOISE * noise)
        words = 2 * self.embed(vectors * ~is_hidden[..., None]) + self.marks(parsed.marks)
        places = torch.arange(words.shape[1])
        mirror = ((lengths[:, None] - 1 - places) % len(places))[..., None].expand_as(words)
        first, backwards, last = self.layers
        words = words + 2 * first(words)[0]
        words = words + 2 * backwards(words.gather(1, mirror))[0].gather(1, mirror)
        return self.norm((words + 2 * last(words)[0]).float()).to(words.dtype)


class _Parser:
    """Finds the names in a text, and the words that it shares with phrases."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._things = grammar, set(grammar.things)
        spelt = [set(map(_stem, split_words(text.replace(SLOT, " ")))) for text in grammar.phrases]
        stems = sorted(set[str]().union(*spelt))
        self._stems = {stem: number for number, stem in enumerate(stems, 1)}
        self.has_stem: NDArray[np.bool_] = np.array(
            [[False, *(stem in phrase for stem in stems)] for phrase in spelt]
        )
        self.parse = lru_cache(_TEXTS_KEPT)(self._parse)

    def __reduce__(self) -> tuple[type, tuple[Grammar]]:
        """A copy starts with no cache."""
        return type(self), (self._grammar,)

    def _parse(self, text: str) -> _Parsed:
        words = split_words(text) or ["."]
        marks = np.zeros((len(words), _MARKS), np.float32)
        names, last_names = np.zeros((2, len(words)), np.int64)
        stems = np.array([self._stems.get(_stem(word), 0) for word in words])
        last = {}
        for name, start, stop in self._grammar.mentions(words):
            marks[start:stop] = 1, 0, name in self._things, name in last
            marks[start, 1], names[start:stop], last[name] = 1, name + 1, slice(start, stop)
            if stop - start > 1:  # the "mat" of "left mat" says nothing of the other mats
                stems[start:stop] = 0
        for name, span in last.items():
            last_names[span] = name + 1
        vectors = np.array([word_vector(word) for word in words])
        return _Parsed(*map(torch.from_numpy, (vectors, marks, names, last_names, stems)))


def _stem(word: str) -> str:
    return word.removesuffix("es") if word.endswith(("xes", "shes")) else word.removesuffix("s")
