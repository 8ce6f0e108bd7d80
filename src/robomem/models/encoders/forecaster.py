"""The network that forecasts the phrases of subtasks from one frame."""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.core.errors import InputError
from robomem.models.description import StackDescription
from robomem.models.forecast import ROWS, PhraseTable
from robomem.models.parts import make_module

_RARE = -3.0  # the logit that every forecast starts from


class Forecaster(nn.Module):
    """An image encoder under a small head, which also reads the state and the sensors.

    It is not given the instruction, or it would never learn to see what that gives away. But some
    cues foretell nothing without it: a full drawer is wanted in one task and shunned in another.
    So it also gives a gist, a few numbers that learn to improve a forecast once the instruction is
    known.
    """

    def __init__(self, description: StackDescription, factory: Callable[..., Any]) -> None:
        super().__init__()
        sizes, width = description.camera_sizes, 4 * description.architecture.channels
        grammar = description.grammar
        offered = description.architecture.model_dump(include={"image_size", "channels"})
        self.images = make_module(factory, "encoder", cameras=tuple(sizes), **offered)
        features, *others = _widths_of(self.images, sizes)
        self.seen = nn.Sequential(nn.Linear(features, width, bias=False), nn.BatchNorm1d(width))
        self.numbers = nn.Linear(1 + description.state_width + description.sensor_size, width)
        self.inner, self.outer = nn.Linear(width, width), nn.Linear(width, width)
        self.phrases = PhraseTable(grammar, ROWS * width, scale=0.02)
        self.gist = nn.Linear(width, description.architecture.gist)
        self.kinds = nn.ModuleList(PhraseTable(grammar, ROWS * one, scale=0.02) for one in others)
        numbers = torch.arange(len(grammar.phrases))
        is_thing = torch.isin(numbers, torch.tensor(grammar.things))
        self._is_member = is_thing, ~is_thing & (numbers < len(grammar.names))

    def forward(self, images: Mapping[str, Tensor], numbers: Tensor) -> tuple[Tensor, Tensor]:
        """Return logits of shape (batch, 4, phrases), and the gist, from -2 to 2.

        Args:
            images: By camera, uint8 of shape (batch, size, size, 3).
            numbers: The standardised state, and the features of the sensors.
        """
        pixels = {name: view.float().div_(255).permute(0, 3, 1, 2) for name, view in images.items()}
        numbers = self.numbers(functional.pad(numbers, (0, 1)))  # a robot may have none
        features, *others = _as_tuple(self.images(pixels))
        hidden = (self.seen(features) + numbers).relu()
        hidden = hidden + self.outer(self.inner(hidden).relu())
        logits = _logits(hidden, self.phrases)
        for seen, table, is_member in zip(others, self.kinds, self._is_member, strict=False):
            logits = logits + _logits(seen, table) * is_member.to(seen.device)
        return logits + _RARE, 2 * (self.gist(hidden).float() / 2).tanh()


def _logits(features: Tensor, table: PhraseTable) -> Tensor:
    """From (batch, width) to (batch, 4, phrases). For one frame, this order is far the quicker."""
    by_word = features @ table.vectors.view(-1, features.shape[1]).T
    return (by_word.unflatten(1, (-1, ROWS)).mT @ table.shares.T).float()


def _widths_of(encoder: nn.Module, sizes: Mapping[str, int]) -> list[int]:
    with torch.no_grad():
        seen = encoder.eval()({name: torch.ones(2, 3, side, side) for name, side in sizes.items()})
    parts = _as_tuple(seen)
    if not all(isinstance(part, Tensor) and part.dim() == 2 and len(part) == 2 for part in parts):
        raise InputError(
            f"{type(encoder).__name__} must return a tensor of shape (batch, features), or three "
            f"of them. For a batch of 2 it gave {getattr(seen, 'shape', type(seen).__name__)}."
        )
    return [part.shape[1] for part in parts]


def _as_tuple(seen: Any) -> tuple[Any, ...]:
    """An encoder's features for all forecasts, and any for things and for other names alone."""
    return seen if isinstance(seen, tuple) and len(seen) == 3 else (seen,)
