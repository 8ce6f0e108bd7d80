"""The memory `curator`: it reads the instruction, and learns which frames to forget."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby

import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.core.errors import InputError
from robomem.core.protocols import Frame
from robomem.models.encoders.instruction import InstructionEncoder
from robomem.models.forecast import ROWS
from robomem.models.grammar import Grammar

_CONTEXT = 2  # frames on each side of the one that is judged
_AGES = (0.0, 60.0, 180.0)  # the seconds at which it forecasts whether a frame is still needed
_WORTHLESS = 0.05
_UNJUDGED = 8  # the most frames that wait to be judged together
_BYTES_A_FRAME, _BYTES_OF_TEXT = 512, 8192  # at most, beside a frame's features; of the prompts


class Curator(nn.Module):
    """Gives each frame the chance that it will be needed at each age, and keeps the likeliest.

    It judges a frame by the phrases that it foretells and its neighbours do not, each in the role
    that the instruction gives it. So the same event is kept under one instruction and dropped under
    another. It holds `capacity` frames, or as many as fit in `budget` bytes.
    """

    cameras = ()

    def __init__(
        self, capacity: int, features: int, grammar: Grammar, budget: int | None, width: int = 32
    ) -> None:
        super().__init__()
        self.capacity, self._forecast_size = capacity, ROWS * len(grammar.phrases)
        if budget is not None:
            frame = 4 * features + _BYTES_A_FRAME
            fixed = _BYTES_OF_TEXT + width * self._forecast_size + (2 * _CONTEXT + 2) * frame
            if budget < fixed + frame:
                raise InputError(f"This curator needs a --budget of {fixed + frame} bytes or more.")
            self.capacity = min(capacity, (budget - fixed) // frame)
        numbers = (2 * _CONTEXT + 1) * (features - self._forecast_size)
        self.instruction = InstructionEncoder(grammar, width)
        self.judge = nn.Sequential(
            nn.Linear((2 * _CONTEXT + 1) * ROWS * width + numbers, 4 * width),
            nn.LayerNorm(4 * width),
            nn.ReLU(),
            nn.Linear(4 * width, 2 * width),
            nn.ReLU(),
            nn.Linear(2 * width, len(_AGES)),
        )

    def reset(self) -> None:
        self._recent: list[Frame] = []  # the context, and then the frames that are not yet judged
        self._worths: dict[Frame, list[float]] = {}
        self._roles: dict[str, Tensor] = {}

    def add(self, frame: Frame) -> None:
        self._recent += [frame] * (1 if self._recent else 1 + _CONTEXT)
        if not self.training and len(self._recent) >= 2 * _CONTEXT + _UNJUDGED:
            self._curate()

    def recall(self, prompt: str) -> list[Frame]:
        if not self.training:  # when it learns, it holds the whole episode for `loss`
            self._curate()
        return list(self._worths)

    def loss(self, needed: Tensor) -> Tensor:
        """`needed` has the seconds for which each frame of the episode turned out to be needed."""
        frames = self._recent + self._recent[-1:] * _CONTEXT
        logits, ages = self._logits(frames), torch.tensor(_AGES)
        left = frames[-1].seconds - torch.tensor([f.seconds for f in frames[_CONTEXT:-_CONTEXT]])
        targets, is_known = (needed[:, None] > ages).float(), (left[:, None] >= ages).float()
        total = functional.binary_cross_entropy_with_logits(
            logits, targets, is_known, reduction="sum"
        )
        return total / (1 + targets[:, 0].sum())

    @torch.no_grad()
    def _curate(self) -> None:
        """Judge the frames that have all their context, and forget those of least worth."""
        if len(self._recent) <= 2 * _CONTEXT:
            return
        worths = self._logits(self._recent).sigmoid().tolist()
        for frame, worth in zip(self._recent[_CONTEXT:], worths, strict=False):
            if worth[0] > _WORTHLESS:
                self._worths[frame] = worth
        now, self._recent = self._recent[-1].seconds, self._recent[-2 * _CONTEXT :]

        def worth_now(frame: Frame) -> float:
            return self._worths[frame][bisect_right(_AGES, now - frame.seconds) - 1]

        while len(self._worths) > self.capacity:
            del self._worths[min(self._worths, key=worth_now)]

    def _logits(self, frames: Sequence[Frame]) -> Tensor:
        """A logit for each age, of all frames but the context at either end."""
        features = torch.stack([frame.features for frame in frames])
        around = features.unfold(0, 2 * _CONTEXT + 1, 1).mT
        forecasts, numbers = around[..., : self._forecast_size], around[..., self._forecast_size :]
        own = forecasts[:, _CONTEXT : _CONTEXT + 1]
        lost = (own - forecasts).relu()
        lost[:, _CONTEXT] = own[:, 0] / 2
        shown = lost.square().reshape(len(around), -1, self._forecast_size // ROWS)
        runs = groupby(frame.prompt for frame in frames[_CONTEXT:-_CONTEXT])
        prompts, counts = zip(*((prompt, len([*run])) for prompt, run in runs), strict=True)
        pairs = zip(shown.split(counts), self._roles_under(prompts), strict=True)
        foretold = 3 * torch.cat([some @ roles for some, roles in pairs])
        return self.judge(torch.cat([foretold.flatten(1), numbers.flatten(1) / 2], 1)) - 2

    def _roles_under(self, prompts: Sequence[str]) -> list[Tensor]:
        """Return (phrases, width) for each. It keeps only the latest prompt's."""
        if new := [prompt for prompt in dict.fromkeys(prompts) if prompt not in self._roles]:
            self._roles |= zip(new, self.instruction(new).phrases, strict=True)
        roles = [self._roles[prompt] for prompt in prompts]
        self._roles = {prompts[-1]: self._roles[prompts[-1]].detach().clone()}
        return roles
