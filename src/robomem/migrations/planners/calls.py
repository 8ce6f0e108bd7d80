"""What a compact network of either format is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

Features: TypeAlias = NDArray[np.float32]


class Call(NamedTuple):
    """Frames, oldest first."""

    prompts: Sequence[str]  # one for each frame. Only a recurrent planner's differ
    features: Features  # (frames, features)
    ages: NDArray[np.float32]  # in seconds
    keyframes: int = 0  # how many come before the window
    said: Sequence[str] = ()
    offered: tuple[str, ...] = ()  # the observation's `subtasks`, if it has any


@dataclass(frozen=True)
class Reading:
    """Each tensor is (calls, frames, slots, ...). A frame's row knows no later frame."""

    hidden: Tensor  # the first slot is the frame as a whole, and each other a name
    is_present: Tensor
    names: NDArray[np.int64]  # (calls, slots - 1), by their numbers
    state: Any = None  # to go on from


def pad_frames(rows: Sequence[NDArray[np.generic]]) -> Tensor:
    """Stack sequences of unequal length, with zeros after the shorter ones."""
    return nn.utils.rnn.pad_sequence([torch.from_numpy(row) for row in rows], batch_first=True)


def perceptron(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))


def strongest_of(slots: Tensor, is_present: Tensor) -> Tensor:
    """The greatest of each number over the slots. It is at least 0, as an absent slot's is."""
    return (slots * is_present[..., None].to(slots.dtype)).max(2).values.relu()


def with_next(rows: Tensor) -> Tensor:
    """Each of (calls, frames, width) beside the next: a keyframe is known by what follows."""
    return torch.cat([rows, nn.functional.pad(rows[:, 1:], (0, 0, 0, 1))], -1)
