"""The compact planner's transformer. Each frame is one token, and sees only those before it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from robomem.core.planning import Context
from robomem.models.checkpoint import HUES, PlannerDescription
from robomem.models.text_encoder import TextEncoder, split_words

Features: TypeAlias = NDArray[np.float32]  # (cameras, features)

_TALLIES = 16
_NEIGHBOURS = 3  # frames that a token's input mixes: its own and those just before


@dataclass(frozen=True)
class Reading:
    """Each tensor is (batch, frames, ...): keyframes, then the window, then padding."""

    hidden: Tensor
    subtask_logits: Tensor  # at each frame, had it been the newest
    nomination_logits: Tensor
    is_newest: Tensor
    can_nominate: Tensor  # the window, less its newest frame: a keyframe is known by what follows


class PlannerNetwork(nn.Module):
    def __init__(self, description: PlannerDescription) -> None:
        super().__init__()
        shape, width = description.architecture, description.architecture.width
        inputs = len(description.cameras) * shape.frame_size
        self.instruction = TextEncoder(description.words, width)
        self.said = TextEncoder(description.words, width)
        self.frame = _perceptron(inputs, 2 * width, width)
        self.is_recent = nn.Embedding(2, width)
        nn.init.normal_(self.is_recent.weight, std=0.2)
        self.motion = nn.Linear(_NEIGHBOURS * width, width)
        self.tally_gates = nn.Linear(width, _TALLIES)
        nn.init.constant_(self.tally_gates.bias, -2.0)
        self.tally = nn.Linear(_TALLIES, width)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width, shape.heads, 2 * width, 0.0, "gelu", batch_first=True, norm_first=True
            )
            for _ in range(shape.layers)
        )
        self.norm = nn.LayerNorm(width)
        self.nomination = _perceptron(2 * width, width, 1)

        # A subtask scores its own logit plus its words', so "open top drawer" teaches "close ...".
        spelt = [split_words(subtask) for subtask in description.subtasks]
        words = sorted({word for subtask in spelt for word in subtask})
        spelling = torch.tensor([[float(word in subtask) for subtask in spelt] for word in words])
        self.register_buffer("spelling", torch.cat([spelling, torch.eye(len(spelt))]), False)
        self.subtask = nn.Linear(width, len(words) + len(spelt))
        self.search = _Search(description) if shape.counts_colours else None

    def forward(
        self, instructions: Sequence[str], contexts: Sequence[Context[Features]]
    ) -> Reading:
        device = self.spelling.device
        features = pad_frames([[*one.keyframes, *one.window] for one in contexts]).to(device)
        order = torch.arange(features.shape[1], device=device)
        kept = torch.tensor([[len(one.keyframes)] for one in contexts], device=device)
        newest = kept + torch.tensor([[len(one.window) - 1] for one in contexts], device=device)
        is_recent, is_newest = order >= kept, order == newest

        tokens = self.frame(features.flatten(2)) + self.is_recent(is_recent.long())
        instruction = self.instruction(instructions)[:, None]
        if self.search:
            tokens = tokens + self.search(instruction, features)
        earlier = [_shifted(tokens, by) for by in range(_NEIGHBOURS)]
        tokens = tokens + functional.gelu(self.motion(torch.cat(earlier, -1)))
        # Attention averages, which makes it poor at counting. Running sums count.
        tokens = tokens + self.tally(self.tally_gates(tokens).sigmoid().cumsum(1))
        tokens = tokens + (instruction + _waves(order, tokens)) / 2
        if any(one.said for one in contexts):
            said = self.said([" ".join(reversed(one.said)) for one in contexts])
            tokens = tokens + said[:, None] * is_newest[..., None]

        mask = nn.Transformer.generate_square_subsequent_mask(len(order), device)
        for layer in self.layers:
            tokens = layer(tokens, mask, is_causal=True)
        hidden = self.norm(tokens)
        return Reading(
            hidden=hidden,
            subtask_logits=self.subtask(hidden) @ self.spelling,
            nomination_logits=self.nomination(torch.cat([hidden, _shifted(hidden, -1)], -1))[
                ..., 0
            ],
            is_newest=is_newest,
            can_nominate=is_recent & (order < newest),
        )


class _Search(nn.Module):
    """How much each frame shows of the colours that the instruction asks for.

    That is a product of text and image, which the transformer's sums are slow to find.
    """

    def __init__(self, description: PlannerDescription) -> None:
        super().__init__()
        width, self._first = description.architecture.width, description.architecture.features
        self.wanted = nn.Linear(width, HUES + 1)
        self.found = nn.Linear(len(description.cameras), width)

    def forward(self, instruction: Tensor, features: Tensor) -> Tensor:
        wanted = self.wanted(instruction).softmax(-1)[..., None]
        return self.found((features[..., self._first :] @ wanted)[..., 0])


def pad_frames(rows: Sequence[Sequence[Features] | NDArray[np.generic]]) -> Tensor:
    """Stack sequences of unequal length, with zeros after the shorter ones."""
    tensors = [torch.from_numpy(np.asarray(row)) for row in rows]
    return nn.utils.rnn.pad_sequence(tensors, batch_first=True)


def _perceptron(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))


def _shifted(tokens: Tensor, by: int) -> Tensor:
    """At each place, the token from `by` places before, or zeros where there is none."""
    padded = functional.pad(tokens, (0, 0, max(by, 0), max(-by, 0)))
    return padded[:, max(-by, 0) :][:, : tokens.shape[1]]


def _waves(order: Tensor, tokens: Tensor) -> Tensor:
    """Sinusoidal positions, which set no limit on the number of frames."""
    rates = torch.logspace(0, -3, tokens.shape[-1] // 2, device=order.device)
    angles = order[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], -1)
