"""The learned executor's action expert: from what it sees, its state and its subtask to a chunk.

It is a residual perceptron, trained with pi0's objective, and ten Euler steps give a chunk of five
actions. As in pi0.5, the 1st and 99th percentiles map to -1 and 1. Unlike there, that range is
widened to at least a fifth of the whole, so that a rarely used axis is not blown up.
"""

import math
import re
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.models.flow.checkpoint import ExecutorDescription
from robomem.models.text_encoder import TextEncoder

EULER_STEPS = 10
_ORDINAL = re.compile(r" \d+(st|nd|rd|th)\b")
_TIME_PERIODS = (0.004, 4.0, 8)  # shortest, longest, how many
_STATE_OCTAVES = 4
_PRIOR_SPREAD = 0.1


def motion_text(subtask: str) -> str:
    """Repeats move the arm alike, so a fifth pour needs no demonstration of its own."""
    return _ORDINAL.sub("", subtask)


class ActionExpert(nn.Module):
    """pi0's flow, in which time 1 is noise and time 0 is a normalised chunk."""

    def __init__(self, description: ExecutorDescription, seen: int) -> None:
        super().__init__()
        shape, width = description.architecture, description.architecture.width
        self.text = TextEncoder(description.words, shape.features)
        state = len(description.state) * (1 + 2 * _STATE_OCTAVES)
        self.entry = nn.Linear(seen + state + shape.features, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.LayerNorm(width), nn.Linear(width, width), nn.GELU(), nn.Linear(width, width)
            )
            for _ in range(shape.layers)
        )
        chunk, shortest, longest, periods = shape.horizon * len(description.actions), *_TIME_PERIODS
        self.exit = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, chunk + width // 2))
        self.noisy = nn.Linear(chunk + 2 * periods, width // 2)
        self.refine = nn.Sequential(
            nn.GELU(), nn.Linear(width // 2, width // 2), nn.GELU(), nn.Linear(width // 2, chunk)
        )
        spacing = torch.logspace(math.log10(shortest), math.log10(longest), periods)
        self.register_buffer("periods", spacing, persistent=False)
        self.register_buffer("octaves", 2.0 ** torch.arange(_STATE_OCTAVES), persistent=False)

    def situation(self, seen: Tensor, state: Tensor, subtasks: Sequence[str]) -> Tensor:
        """All that does not change from one Euler step to the next."""
        # Waves let a small network tell positions apart by millimetres.
        angles = (math.pi * state[..., None] * self.octaves).flatten(1)
        inputs = [seen, state, angles.sin() / 2, angles.cos() / 2, self.text(subtasks)]
        hidden = self.entry(torch.cat(inputs, 1))
        for block in self.blocks:
            hidden = hidden + block(hidden)
        return self.exit(hidden)

    def velocity(self, situation: Tensor, noisy: Tensor, time: Tensor) -> Tensor:
        """`noisy` is (..., batch, horizon, action) and `time` is (..., batch, 1, 1).

        It is the exact velocity towards a narrow Gaussian about the network's guess. The guess sees
        the noisy chunk, so any flow can be learnt, and no capacity is spent on copying the noise.
        """
        flat, angles = noisy.flatten(-2), 2 * math.pi * time[..., 0] / self.periods
        first_guess, context = situation[:, : flat.shape[-1]], situation[:, flat.shape[-1] :]
        hidden = context + self.noisy(torch.cat([flat, angles.sin(), angles.cos()], -1))
        guess = (first_guess + self.refine(hidden)).view_as(noisy)
        prior = _PRIOR_SPREAD**2
        gain = (time - (1 - time) * prior) / (time**2 + (1 - time) ** 2 * prior)
        return gain * (noisy - (1 - time) * guess) - guess

    def errors(self, situation: Tensor, chunks: Tensor, noise: Tensor, time: Tensor) -> Tensor:
        """The squared error of the velocity, for each action of each chunk."""
        velocity = self.velocity(situation, time * noise + (1 - time) * chunks, time)
        return functional.mse_loss(velocity, noise - chunks, reduction="none").mean(-1)

    def sample(self, situation: Tensor, noise: Tensor) -> Tensor:
        chunks = noise
        for step in range(EULER_STEPS, 0, -1):
            time = torch.full((len(noise), 1, 1), step / EULER_STEPS, device=noise.device)
            chunks = chunks - self.velocity(situation, chunks, time) / EULER_STEPS
        return chunks
