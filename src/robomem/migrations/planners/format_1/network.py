"""Format 1's transformer. Each frame is one token, and sees only those before it."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.migrations.planners.calls import (
    Call,
    Reading,
    pad_frames,
    perceptron,
    with_next,
)
from robomem.migrations.planners.description import HUES, Format1Description
from robomem.migrations.planners.lexicon import split_words
from robomem.models.text_encoder import TextEncoder

_TALLIES = 16
_NEIGHBOURS = 3  # frames that a token's input mixes: its own and those just before


class Format1Network(nn.Module):
    """It has the methods of `PlannerNetwork`, and one slot."""

    def __init__(self, description: Format1Description) -> None:
        super().__init__()
        shape, width = description.architecture, description.architecture.width
        inputs = len(description.cameras) * shape.frame_size
        self._subtasks, self._cameras = description.subtasks, len(description.cameras)
        self.instruction = TextEncoder(description.words, width)
        self.said = TextEncoder(description.words, width)
        self.frame = perceptron(inputs, 2 * width, width)
        self.is_recent = nn.Embedding(2, width)
        self.motion = nn.Linear(_NEIGHBOURS * width, width)
        self.tally_gates = nn.Linear(width, _TALLIES)
        self.tally = nn.Linear(_TALLIES, width)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width, shape.heads, 2 * width, 0.0, "gelu", batch_first=True, norm_first=True
            )
            for _ in range(shape.layers)
        )
        self.norm = nn.LayerNorm(width)
        self.nomination = perceptron(2 * width, width, 1)

        # A subtask scores its own logit plus its words', so "open top drawer" teaches "close ...".
        spelt = [split_words(subtask) for subtask in description.subtasks]
        words = sorted({word for subtask in spelt for word in subtask})
        spelling = torch.tensor([[float(word in subtask) for subtask in spelt] for word in words])
        self.register_buffer("spelling", torch.cat([spelling, torch.eye(len(spelt))]), False)
        self.subtask = nn.Linear(width, len(words) + len(spelt))
        self.search = _Search(description) if shape.counts_colours else None

    def forward(self, calls: Sequence[Call]) -> Reading:
        device = self.spelling.device
        features = pad_frames([call.features for call in calls]).float().to(device)
        features = features.unflatten(-1, (self._cameras, -1))
        order = torch.arange(features.shape[1], device=device)
        is_recent = order >= torch.tensor([[call.keyframes] for call in calls], device=device)
        is_newest = order == torch.tensor([[len(call.ages) - 1] for call in calls], device=device)

        tokens = self.frame(features.flatten(2)) + self.is_recent(is_recent.long())
        instruction = self.instruction([call.prompts[-1] for call in calls])[:, None]
        if self.search:
            tokens = tokens + self.search(instruction, features)
        earlier = [_shifted(tokens, by) for by in range(_NEIGHBOURS)]
        tokens = tokens + functional.gelu(self.motion(torch.cat(earlier, -1)))
        # Attention averages, which makes it poor at counting. Running sums count.
        tokens = tokens + self.tally(self.tally_gates(tokens).sigmoid().cumsum(1))
        tokens = tokens + (instruction + _waves(order, tokens)) / 2
        if any(one.said for one in calls):
            said = self.said([" ".join(reversed(one.said)) for one in calls])
            tokens = tokens + said[:, None] * is_newest[..., None]

        mask = nn.Transformer.generate_square_subsequent_mask(len(order), device)
        for layer in self.layers:
            tokens = layer(tokens, mask, is_causal=True)
        hidden = self.norm(tokens)[:, :, None]
        is_present = torch.ones_like(hidden[..., 0], dtype=torch.bool)
        return Reading(hidden, is_present, np.zeros((len(calls), 0), np.int64))

    def reply(self, reading: Reading, offered: tuple[str, ...]) -> str:
        logits = self.subtask(reading.hidden[0, -1, 0]) @ self.spelling
        return self._subtasks[int(logits.argmax())]

    def nomination_logits(self, reading: Reading) -> Tensor:
        return self.nomination(with_next(reading.hidden[:, :, 0]))[..., 0]


class _Search(nn.Module):
    """How much each frame shows of the colours that the instruction asks for.

    That is a product of text and image, which the transformer's sums are slow to find.
    """

    def __init__(self, description: Format1Description) -> None:
        super().__init__()
        width, self._first = description.architecture.width, description.architecture.features
        self.wanted = nn.Linear(width, HUES + 1)
        self.found = nn.Linear(len(description.cameras), width)

    def forward(self, instruction: Tensor, features: Tensor) -> Tensor:
        wanted = self.wanted(instruction).softmax(-1)[..., None]
        return self.found((features[..., self._first :] @ wanted)[..., 0])


def _shifted(tokens: Tensor, by: int) -> Tensor:
    """At each place, the token from `by` places before, or zeros where there is none."""
    return functional.pad(tokens, (0, 0, by, 0))[:, : tokens.shape[1]]


def _waves(order: Tensor, tokens: Tensor) -> Tensor:
    """Sinusoidal positions, which set no limit on the number of frames."""
    rates = torch.logspace(0, -3, tokens.shape[-1] // 2, device=order.device)
    angles = order[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], -1)
