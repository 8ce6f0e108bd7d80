"""How a compact planner reads an instruction: as a whole, and as a role for each name."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from robomem.migrations.planners.lexicon import Lexicon, find_mentions, split_words, stated_seconds
from robomem.models.encoders.english import VECTOR_SIZE, english

_TEXTS_REMEMBERED = 16384
_PLAIN, _NUMBER, _PLACE, _FIRST_ITEM, _KINDS = 0, 1, 2, 3, 11  # items by their first mention
_WAYS = 4  # to attend to a name: all its mentions, the first, the last, and its words alone


class Instruction(NamedTuple):
    """A text, taken apart. A mention of an item is one token, which does not say which item."""

    tokens: Tensor  # (tokens, 3): English row, learned row and kind
    mentioned: NDArray[np.bool_]  # (names,)
    name_at: NDArray[np.int64]  # (tokens,): the name that a token is part of, or -1
    stems: NDArray[np.int64]  # (tokens,): the word's number among the names' words, or -1
    seconds: float


class Language(nn.Module):
    def __init__(self, lexicon: Lexicon, width: int) -> None:
        super().__init__()
        self._lexicon, self._items = lexicon, set(lexicon.items)
        self._learned = {word: row for row, word in enumerate(lexicon.words, 1)}
        stems = [{_stem(word) for word in split_words(name)} for name in lexicon.names]
        self._stems = {stem: at for at, stem in enumerate(sorted(set().union(*stems)))}
        self._has_stem = np.zeros((len(stems), len(self._stems) + 1), bool)
        for row, own in enumerate(stems):
            self._has_stem[row, [self._stems[stem] for stem in own]] = True
        self.parse = lru_cache(_TEXTS_REMEMBERED)(self._parse)

        self.register_buffer("english", english()[1], persistent=False)
        self.from_english = nn.Linear(VECTOR_SIZE, width, bias=False)
        self.words = nn.Embedding(len(lexicon.words) + 1, width, padding_idx=0)
        self.kinds = nn.Embedding(_KINDS, width)
        self.recurrences = nn.ModuleList(nn.LSTM(width, width, batch_first=True) for _ in range(3))
        self.whole = nn.Linear(2 * width, width)
        self.salience = nn.Linear(width, 1)
        self.role = nn.Linear(_WAYS * width, width)

    def spelling(self, phrases: Sequence[str]) -> Tensor:
        """(phrases, words, 2): English and learned rows, for `phrases`."""
        rows = [[self._rows(word) for word in split_words(one)] or [(0, 0)] for one in phrases]
        return pad_sequence([torch.tensor(row) for row in [[(0, 0)], *rows]], batch_first=True)[1:]

    def phrases(self, spelling: Tensor) -> Tensor:
        """(phrases, width): the sum of each one's words."""
        return (
            self.from_english(self.english[spelling[..., 0]]) + self.words(spelling[..., 1])
        ).sum(1)

    def read(self, instructions: Sequence[Instruction]) -> Tensor:
        """(instructions, tokens, 2 * width): each token in its context, and then alone."""
        device = self.english.device
        tokens = pad_sequence([one.tokens for one in instructions], batch_first=True).to(device)
        lengths = torch.tensor([len(one.tokens) for one in instructions], device=device)
        vectors, learned = self.english[tokens[..., 0]], self.words(tokens[..., 1])
        words = self.from_english(vectors) + learned
        text = words + self.kinds(tokens[..., 2])
        for number, recurrence in enumerate(self.recurrences):
            text = text + run_over_time(recurrence, text, lengths, backwards=number == 1)
        return torch.cat([nn.functional.layer_norm(text.float(), text.shape[-1:]), words], -1)

    def roles(self, text: Tensor, instructions: Sequence[Instruction], names: NDArray) -> Tensor:
        """(instructions, 1 + names, 2 * width): the whole instruction, then each name's part in
        it. Beside each stands the sum of the words, in which no single word is lost.

        `text` is from `read`, and `names` holds numbers, a row for each instruction.
        """
        text, words = text.chunk(2, -1)
        weights = np.zeros((*names.shape, _WAYS, text.shape[1]), np.float32)
        is_padding = np.ones(text.shape[:2], bool)
        for row, (one, own) in enumerate(zip(instructions, names, strict=True)):
            is_named = one.name_at == own[:, None]
            order = is_named.cumsum(1)
            ways = is_named, is_named & (order == 1), is_named & (order == order[:, -1:])
            weights[row, :, :, : len(one.tokens)] = np.stack(
                [*ways, self._has_stem[own][:, one.stems] & ~is_named], 1
            )
            is_padding[row, : len(one.tokens)] = False
        weights /= np.sqrt(weights.sum(-1, keepdims=True).clip(min=1))
        attended = torch.from_numpy(weights).to(text.device).flatten(1, 2) @ text
        roles = self.role(attended.view(*names.shape, _WAYS * text.shape[-1]))
        padding = torch.from_numpy(is_padding).to(text.device)[..., None]
        salient = self.salience(text).float().masked_fill(padding, -torch.inf).softmax(1) * text
        whole = torch.cat([salient.sum(1), text.masked_fill(padding, -torch.inf).amax(1) - 1], -1)
        roles = torch.cat([self.whole(whole)[:, None], roles], 1)
        bag = words.masked_fill(padding, 0).sum(1) / (~padding).sum(1).sqrt()
        return torch.cat([roles, bag[:, None].expand_as(roles)], -1)

    def _parse(self, text: str) -> Instruction:
        names, words = self._lexicon.names, split_words(text) or [""]
        mentions = {
            at: one for one in find_mentions(words, names) for at in range(one.start, one.stop)
        }
        tokens, name_at, stems, items = [], [], [], list[str]()
        for at, word in enumerate(words):
            mention = mentions.get(at)
            if mention and mention.name in self._items:
                if at > mention.start:
                    continue
                items += [mention.name] * (mention.name not in items)
                tokens.append((0, 0, min(_FIRST_ITEM + items.index(mention.name), _KINDS - 1)))
            else:
                kind = _PLACE if mention else _NUMBER if word.isdecimal() else _PLAIN
                tokens.append((*self._rows(word), kind))
            name_at.append(names.index(mention.name) if mention else -1)
            # The "mat" of "left mat" says nothing of the other mats.
            is_free = mention is None or mention.stop - mention.start == 1
            stems.append(self._stems.get(_stem(word), -1) if is_free else -1)
        mentioned = np.isin(np.arange(len(names)), name_at)
        return Instruction(
            torch.tensor(tokens),
            mentioned,
            np.array(name_at),
            np.array(stems),
            stated_seconds(text),
        )

    def _rows(self, word: str) -> tuple[int, int]:
        return english()[0].get(word, 0), self._learned.get(word, 0)


def run_over_time(recurrence: nn.LSTM, rows: Tensor, lengths: Tensor, backwards: bool) -> Tensor:
    """Over (rows, time, width), each row padded after its length. Packing would be far slower."""
    if not backwards:
        return recurrence(rows)[0]
    steps = torch.arange(rows.shape[1], device=rows.device)
    mirror = ((lengths[:, None] - 1 - steps) % len(steps))[..., None].expand_as(rows)
    return recurrence(rows.gather(1, mirror))[0].gather(1, mirror)


def _stem(word: str) -> str:
    return word.removesuffix("es") if word.endswith("xes") else word.removesuffix("s")
