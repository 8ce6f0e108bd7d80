"""A reader between the tokens of a call and its reply."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from robomem.core.errors import InputError
from robomem.models.description import StackDescription
from robomem.models.encoders.instruction import InstructionEncoder, Instructions
from robomem.models.forecast import ROWS
from robomem.models.parts import make_module
from robomem.models.readers.counting import Counter
from robomem.models.readers.history import History
from robomem.models.readers.layers import Lookup, Thought, normalised, only
from robomem.models.readers.recurrent import RecurrentReader
from robomem.models.readers.speaker import Reading, Speaker
from robomem.models.readers.tokens import Call, Tokenizer

_RARE = -3.0  # the logit that every forecast starts from


class ReaderNetwork(nn.Module):
    """Whichever the memory and the reader, the tokens and the heads are these.

    The reader itself is `core`, which reads the tokens. Each phrase then gets a vector from its
    role in the instruction and its history in the frames, and the speaker chooses among them.
    """

    def __init__(
        self, description: StackDescription, factory: Callable[..., Any] | None = None
    ) -> None:
        super().__init__()
        width, grammar = description.architecture.width, description.grammar
        self.instruction = InstructionEncoder(grammar, width)
        self.tokenizer = Tokenizer(description)
        self.core = make_module(factory or RecurrentReader, "reader", width=width)
        self.counter, self.history = Counter(width), History(width)
        self.words, self.frames, self.phrases = (Lookup(width) for _ in range(3))
        self.before, self.after = Thought(width), Thought(width)
        self.steer = nn.Linear(width, 4 * width)
        self.inner, self.outer = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)
        self.speaker = Speaker(grammar, width)
        self.future = nn.Linear(width, (ROWS - 1) * width)
        self.nominate = nn.Sequential(nn.Linear(4 * width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, calls: Sequence[Call], instructions: Instructions) -> Reading:
        """`instructions` has a row for each call, from `self.instruction`."""
        tokens = self.tokenizer(calls, instructions)
        hidden = self.core(tokens.vectors, tokens.lengths)
        if (shape := getattr(hidden, "shape", type(hidden).__name__)) != tokens.vectors.shape:
            raise InputError(
                f"{type(self.core).__name__} must return a tensor of its tokens' shape, "
                f"{tuple(tokens.vectors.shape)}, not {shape}."
            )
        is_token = torch.arange(shape[1]) < tokens.lengths[:, None]
        hidden = self.counter(normalised(hidden), is_token)
        summary = (hidden[range(len(calls)), tokens.lengths - 1] + instructions.whole)[:, None]
        summary = summary + self.frames(summary, hidden, only(is_token))
        summary = summary + self.words(summary, instructions.words, only(instructions.is_word))
        summary = self.before(summary)
        phrases = instructions.phrases + self.history(tokens, hidden)
        shift, gate = self.steer(normalised(summary)).chunk(2, -1)
        phrases = phrases + self.outer((self.inner(phrases) + shift).relu() * (1 + gate))
        phrases = normalised(phrases)
        summary = self.after(summary + self.phrases(summary, phrases))
        return Reading(instructions, tokens, hidden, phrases, summary)

    def forecast(self, reading: Reading) -> Tensor:
        """Logits for the rows of a forecast that are about the future: (calls, 3, phrases)."""
        queries = self.future(normalised(reading.summary)).view(len(reading.summary), ROWS - 1, -1)
        return queries @ reading.phrases.mT / 4 + _RARE

    def nominations(self, reading: Reading) -> Tensor:
        """A logit for each frame of each window but its newest, all in a row."""
        is_recent, hidden = reading.tokens.is_recent, reading.hidden
        rows, places = (is_recent[:, :-1] & is_recent[:, 1:]).nonzero(as_tuple=True)
        around = torch.stack([places, places + 1, reading.tokens.lengths[rows] - 1], 1)
        seen = hidden[rows[:, None], around].flatten(1)
        return self.nominate(torch.cat([seen, normalised(reading.summary)[rows, 0]], 1))[:, 0]
