"""Which calls the reader still gets wrong, so that training draws those more often.

Most calls only go on with the present subtask. The few that need memory or a close reading of the
instruction would otherwise be a small part of each batch.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from robomem.training.stack.sequences import FrameSequence
from robomem.training.stack.variations import Variation

_UNTRIED, _MOST = 0.3, 1.0  # losses. With no cap, what the encoder missed would fill the batches
_EASY_CALL, _EASY_EPISODE, _HARDEST_EPISODE = 0.1, 1.0, 4.0  # odds
_RATE = 0.3  # the weight of each new loss


class Difficulty(nn.Module):
    """The recent loss at the start of each subtask of each episode, and in the rest of it.

    It is saved with the training state, so a run that resumes draws the same calls.
    """

    losses: Tensor

    def __init__(self, sequences: Iterable[FrameSequence]) -> None:
        super().__init__()
        sizes = {sequence: 2 * len(sequence.spellings) for sequence in sequences}
        edges = np.cumsum([0, *sizes.values()]).tolist()
        self._spans = dict(zip(sizes, pairwise(edges), strict=True))
        self.register_buffer("losses", torch.full((edges[-1],), _UNTRIED))

    def episode_odds(self, sequences: Sequence[FrameSequence]) -> NDArray[np.float64]:
        totals = np.append(0, self.losses.numpy().cumsum(dtype=float))
        firsts, stops = np.array([self._spans[sequence] for sequence in sequences]).T
        return np.minimum(_EASY_EPISODE + totals[stops] - totals[firsts], _HARDEST_EPISODE)

    def call_odds(self, variation: Variation) -> NDArray[np.float64]:
        """For each frame."""
        return _EASY_CALL + self.losses.numpy()[self.part(variation, slice(None))].astype(float)

    def part(self, variation: Variation, frames: int | slice) -> Any:
        """The place in `losses` of a frame's, or of several frames'."""
        first, _ = self._spans[variation.sequence]
        return first + 2 * variation.stages[frames] + ~variation.is_opening[frames]

    def note(self, parts: Sequence[int | None], losses: Tensor) -> None:
        """Take in the losses of some calls. Those that have no part are left out."""
        known = self.losses.numpy()
        for part, loss in zip(parts, losses.tolist(), strict=True):
            if part is not None:
                known[part] += _RATE * (min(_MOST, loss) - known[part])
