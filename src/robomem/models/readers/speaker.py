"""Saying a subtask: each of its names in turn, and then its template."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.models.encoders.instruction import Instructions
from robomem.models.forecast import ROWS
from robomem.models.grammar import MOST_SLOTS, Grammar
from robomem.models.readers.layers import HEADS, Lookup, Thought, normalised, only
from robomem.models.readers.tokens import Tokens

_FLOOR = 0.05  # below which a probability is mostly noise


class Reading(NamedTuple):
    """What a reader has made of some calls."""

    instructions: Instructions
    tokens: Tokens
    hidden: Tensor  # (calls, most tokens, width)
    phrases: Tensor  # (calls, phrases, width)
    summary: Tensor  # (calls, 1, width)


class Speaker(nn.Module):
    """Chooses among the phrases, and can copy them from the forecasts of frames.

    Once it has said a name it looks up the frames that foretold it, and so finds the place that a
    thing was seen with.
    """

    allowed: Tensor

    def __init__(self, grammar: Grammar, width: int) -> None:
        super().__init__()
        self._names = len(grammar.names)
        allowed = torch.full((len(grammar.slots) + 1, len(grammar.phrases)), -1e4)
        for said, row in enumerate(allowed):
            row[grammar.choices(said)] = 0
        self.register_buffer("allowed", allowed, persistent=False)
        self.turns = nn.Parameter(0.5 * torch.randn(MOST_SLOTS + 1, width))
        self.heard = nn.Linear(width, width)
        self.before, self.after = Thought(width), Thought(width)
        self.frames, self.words = Lookup(width), Lookup(width)
        self.sameness, self.trust = nn.Linear(width, HEADS * ROWS), nn.Linear(width, HEADS * ROWS)
        self.choice = nn.Linear(width, width)

    def forward(self, reading: Reading, said: Tensor) -> Tensor:
        """From (calls, n) phrases to logits of what follows none of them, one, and so on.

        Returns:
            A tensor of shape (calls, n + 1, phrases).
        """
        (calls, count), tokens, instructions = said.shape, reading.tokens, reading.instructions
        rows, turns = torch.arange(calls)[:, None], count + 1
        heard = functional.pad(self.heard(reading.phrases[rows, said]).cumsum(1), (0, 0, 1, 0))
        queries = self.before(reading.summary + heard + self.turns[:turns])
        same = (tokens.forecasts[rows, :, :, said] / _FLOOR).log1p()
        sameness = 0.5 + self.sameness(normalised(queries)).view(calls, turns, HEADS, ROWS)
        bias = (sameness @ functional.pad(same, (0, 0, 0, 0, 1, 0)).mT).flatten(1, 2)
        is_token = torch.arange(bias.shape[2]) < tokens.lengths[:, None]
        attention = self.frames.attention(queries, reading.hidden, bias + only(is_token))
        queries = queries + self.frames.read(attention, reading.hidden)
        queries = queries + self.words(queries, instructions.words, only(instructions.is_word))
        queries = normalised(self.after(queries))
        trust = 3 * self.trust(queries).view(calls, turns, HEADS, ROWS)
        weights = attention.unflatten(1, (turns, HEADS)).mT @ trust
        copied = weights.flatten(2) @ tokens.forecasts.flatten(1, 2)
        chosen = self.choice(queries) @ reading.phrases.mT / 4
        return chosen.float() + copied + self.allowed[:turns]

    def say(self, reading: Reading) -> list[int]:
        """The spelling of the subtask that is due at one call."""
        said: list[int] = []
        while not said or said[-1] < self._names:
            said.append(int(self(reading, torch.tensor([said], dtype=torch.long))[0, -1].argmax()))
        return said
