"""What a reader is shown at one call, and how that becomes a row of tokens."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from robomem.models.description import StackDescription
from robomem.models.encoders.instruction import Instructions
from robomem.models.encoders.text import TextEncoder
from robomem.models.forecast import ROWS
from robomem.models.readers.layers import padded_size

_CLAUSE_END = re.compile(r"[\n。]|[.,;!?](?:\s|$)")
_DURATION = re.compile(r"(\d{1,6}(?:\.\d+)?)[ -]?(s|sec|second|min|minute|hour)s?\b", re.IGNORECASE)
# Times and speeds are each read on several scales, so that none need suit the task.
_AGE_SECONDS, _LONG_AGES = 0.25 * 4.0 ** np.arange(7), slice(3, None)
_GAP_SECONDS, _OVERDUE_SECONDS = np.array([1.0, 3.0]), np.array([2.0, 8.0, 32.0])
_SPEEDS = 0.02 * 4.0 ** np.arange(4)  # in standard deviations of the state, from frame to frame
_TIMING = 2 + len(_AGE_SECONDS) + len(_GAP_SECONDS) + len(_OVERDUE_SECONDS) + len(_SPEEDS)


class Call(NamedTuple):
    """The instruction, the frames shown, oldest first, and what else the memory recalled."""

    prompt: str
    features: NDArray[np.float32]  # (frames, feature size): recalled frames, and then the window
    ages: NDArray[np.floating]  # (frames,), in seconds
    window: int  # how many of the frames are recent ones
    memory: Tensor | str | None = None


class Tokens(NamedTuple):
    """Some calls' tokens, with padding after each call's."""

    vectors: Tensor  # (calls, most tokens, width)
    lengths: Tensor  # (calls,)
    is_recent: Tensor  # (calls, most tokens): it is a frame of the window
    forecasts: Tensor  # (calls, most tokens, 4, phrases): a frame's own, or zeros


class Tokenizer(nn.Module):
    """A memory's tokens or clauses come first, and then a token for each frame.

    A frame's token is made of the phrases that it foretells, each in the role that the instruction
    gives it. In training the features get noise, so that the reader trusts no single frame.
    """

    def __init__(self, description: StackDescription) -> None:
        super().__init__()
        width, self._forecast_size = description.architecture.width, description.forecast_size
        self._state_width = description.state_width
        numbers = description.feature_size - self._forecast_size + self._state_width + _TIMING
        self.phrases, self.numbers = nn.Linear(ROWS * width, width), nn.Linear(numbers, width)
        self.instruction = nn.Linear(width, 4 * width)
        self.inner, self.outer = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)
        self.memory: nn.Module | None = None
        if description.recalls == "tokens":
            self.memory = nn.Linear(description.token_width, width)
        elif description.recalls == "text":
            self.memory = nn.Sequential(TextEncoder(width), nn.Linear(width, width))

    def forward(self, calls: Sequence[Call], instructions: Instructions) -> Tokens:
        """`instructions` has a row for each call."""
        recalled, counts = self._recalled(calls)
        lengths = counts + torch.tensor([len(call.ages) for call in calls])
        places = torch.arange(padded_size(int(lengths.max()), 8 if self.training else 1))
        is_recalled, is_token = places < counts[:, None], places < lengths[:, None]
        windows = torch.tensor([call.window for call in calls])
        is_recent = is_token & (places >= (lengths - windows)[:, None])
        frames = self._frames(calls).to(instructions.words.dtype)
        padded = frames.new_zeros(*is_token.shape, frames.shape[1])
        padded[is_token & ~is_recalled] = frames
        forecasts = padded[..., : self._forecast_size].unflatten(-1, (ROWS, -1)).contiguous()
        foretold = (forecasts.flatten(1, 2) @ instructions.phrases).view(*is_token.shape, -1)
        tokens = self.phrases(foretold) + self.numbers(padded[..., self._forecast_size :])
        if recalled is not None:
            tokens = tokens.index_put((is_recalled,), recalled.to(tokens.dtype))
        # A product, since a sum hardly learns a choice that turns on a word and a frame together.
        shift, gate = self.instruction(instructions.whole)[:, None].chunk(2, -1)
        tokens = functional.layer_norm(tokens, tokens.shape[-1:])
        tokens = tokens + self.outer((self.inner(tokens) + shift).relu() * (1 + gate))
        return Tokens(tokens, lengths, is_recent, forecasts)

    def _frames(self, calls: Sequence[Call]) -> Tensor:
        """All the calls' frames in a row: their features, times and motion."""
        features = np.concatenate([call.features for call in calls], dtype=np.float32)
        ages = np.concatenate([call.ages for call in calls])[:, None]
        counts = [len(call.ages) for call in calls]
        # Counted from the window's first frame, so below 0 for a recalled one.
        places = np.concatenate([np.arange(-len(call.ages), 0) + call.window for call in calls])
        states = features[:, self._forecast_size :][:, : self._state_width]
        follows = (places > 0)[:, None]
        motion = np.diff(states, axis=0, prepend=states[:1]) * follows
        stillness = np.exp(-np.abs(motion).max(1, initial=0)[:, None] / _SPEEDS) * follows
        gaps = -np.diff(ages, axis=0, prepend=0).clip(max=0)
        gaps[np.cumsum([0, *counts[:-1]])] = np.inf
        stated = np.repeat([_stated_seconds(call.prompt) for call in calls], counts)[:, None]
        overdue = (1 + np.tanh((ages - stated) / _OVERDUE_SECONDS)) * (stated > 0)
        fading = np.exp(-ages / _AGE_SECONDS)
        if self.training:  # so that it also copes with far longer episodes than it has met
            fading[:, _LONG_AGES] *= np.repeat(torch.rand(len(calls)).numpy() < 0.5, counts)[
                :, None
            ]
        timing = [places[:, None] < 0, stated > 0, fading, np.exp(-gaps / _GAP_SECONDS), overdue]
        extras = np.concatenate([*timing, stillness, np.tanh(3 * motion)], 1, dtype=np.float32)
        seen = torch.from_numpy(features)
        if self.training:
            seen = with_noise(seen, self._forecast_size)
        return torch.cat([seen, torch.from_numpy(extras)], 1)

    def _recalled(self, calls: Sequence[Call]) -> tuple[Tensor | None, Tensor]:
        """All the calls' tokens from memory, in a row, and how many each call has."""
        parts = [_clauses(m) if isinstance(m := call.memory, str) else m for call in calls]
        counts = torch.tensor([0 if part is None else len(part) for part in parts])
        if self.memory is None or not counts.any():
            return None, counts
        if tokens := [part for part in parts if isinstance(part, Tensor) and len(part)]:
            return self.memory(torch.cat(tokens)), counts
        return self.memory([text for part in parts if part is not None for text in part]), counts


def with_noise(features: Tensor, forecast_size: int) -> Tensor:
    """Make the forecasts of (frames, feature size) less sure, blank some, and add noise."""
    forecasts, numbers = features[:, :forecast_size], features[:, forecast_size:]
    count = len(features)
    scales = (1 - 0.4 * torch.rand(count, 1) ** 2) * (torch.rand(count, 1) > 0.04)
    # Drawing a number for every probability would take longer than all the rest of a step.
    errors = 0.4 * torch.rand(64, forecast_size) ** 40
    forecasts = torch.addcmul(errors[torch.randint(64, (count,))], forecasts, scales)
    return torch.cat([forecasts.clamp_(max=1), numbers + 0.1 * torch.randn_like(numbers)], 1)


@lru_cache(maxsize=4096)
def _stated_seconds(prompt: str) -> float:
    """The longest duration that an instruction gives in digits, or 0."""
    units = {"s": 1, "m": 60, "h": 3600}
    durations = _DURATION.findall(prompt)
    return max((float(count) * units[unit[0].lower()] for count, unit in durations), default=0.0)


def _clauses(text: str) -> list[str]:
    return [clause for clause in _CLAUSE_END.split(text) if clause.strip()]
