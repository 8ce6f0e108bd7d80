"""Teaching a curator to keep one frame for each piece of evidence, and no other."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from robomem.core.planning import Context
from robomem.models.compact.calls import Call
from robomem.models.compact.curator import CuratorNetwork
from robomem.training.calls import TrainingCall
from robomem.training.labelled_episode import with_neighbours
from robomem.training.planner.examples import Frames, sorted_batches
from robomem.training.planner.loading import load_batches
from robomem.training.planner.sequences import is_distinct, is_halt

_LOST_EVIDENCE_COST = 6.0  # a fact may be asked about in only one episode of ten
_COPIES, _ODDS_OF_COPIES = (0, 1, 2), (0.15, 0.7, 0.15)  # of a piece, among the frames held
_EVIDENCE_WEIGHT, _EVENT_WEIGHT = 3.0, 4.0
_HALTS_AN_EPISODE = 10  # that count for as much as a whole episode with none


class Holding(NamedTuple):
    """The frames that a curator might hold, those just out of the window, and the window."""

    call: Call
    shows: NDArray[np.bool_]  # (frames, pieces)


class HoldingBatches:
    def __init__(self, frames: Frames, size: int, workers: int) -> None:
        self._frames, self._size, self._workers = frames, size, workers
        self._distinct = [np.flatnonzero(is_distinct(one)) for one in frames.features]
        # A still frame is never judged, so the one that began its stillness stands for it.
        self._shows = [
            np.logical_or.reduceat(episode.shows, distinct)
            if episode.shows.size
            else episode.shows[distinct]
            for episode, distinct in zip(frames.episodes, self._distinct, strict=True)
        ]
        # Where the scene came to a halt, frames are the likeliest to be taken for evidence.
        halts = list(map(is_halt, self._distinct))
        self._episode_odds = np.array([_HALTS_AN_EPISODE + one.sum() for one in halts])
        self._frame_odds = [
            np.where(shows.any(1), _EVIDENCE_WEIGHT, 1.0)
            * np.where(with_neighbours(own), _EVENT_WEIGHT, 1.0)
            for shows, own in zip(self._shows, halts, strict=True)
        ]

    def __call__(self, random: np.random.Generator, count: int) -> Iterable[list[Holding]]:
        odds = self._episode_odds
        chosen = random.choice(len(odds), count * self._size, p=odds / odds.sum()).tolist()
        drawn = [TrainingCall(at, Context([], self._draw(at, random))) for at in chosen]
        orders = sorted_batches(drawn, self._size, self._frames, random)
        return load_batches(self._batch, orders, random, self._workers)

    def _draw(self, at: int, random: np.random.Generator) -> list[int]:
        """Places among the episode's distinct frames."""
        distinct, shows, memory = self._distinct[at], self._shows[at], self._frames.recipe.memory
        odds = self._frame_odds[at]
        leaving = int(random.choice(len(odds), p=odds / odds.sum()))
        first = max(0, leaving - int(random.integers(2)))
        stop = np.searchsorted(
            distinct, distinct[first] + memory.window_length + random.integers(1, 3)
        )
        chosen = set(range(first, max(int(stop), leaving + 1)))
        if first:
            others = random.integers((memory.capacity or 0) + 1)
            chosen.update(random.choice(first, others, p=odds[:first] / odds[:first].sum()))
        for showing in map(np.flatnonzero, shows[:first].T):
            if len(showing) and chosen.isdisjoint(showing.tolist()):
                chosen.update(random.choice(showing, random.choice(_COPIES, p=_ODDS_OF_COPIES)))
        return sorted(map(int, chosen))

    def _batch(self, calls: list[TrainingCall], random: np.random.Generator) -> list[Holding]:
        return [
            Holding(
                self._frames.call(at, self._distinct[at][context.window], random),
                self._shows[at][context.window],
            )
            for at, context in calls
        ]


class CuratorObjective(nn.Module):
    """Of the frames that show a piece, the one that it likes best is to be kept. So it settles on
    the clearest, and learns that the others are then worth nothing."""

    def __init__(self, curator: CuratorNetwork, bf16: bool) -> None:
        super().__init__()
        self.curator, self._bf16 = curator, bf16

    def forward(self, batch: Sequence[Holding]) -> dict[str, Tensor]:
        device = next(self.parameters()).device
        with torch.autocast(device.type, torch.bfloat16, enabled=self._bf16):
            worth = self.curator([one.call for one in batch])
        is_kept, is_frame = np.zeros((2, *worth.shape), bool)
        for row, (one, liking) in enumerate(zip(batch, worth.detach().cpu().numpy(), strict=True)):
            shows = one.shows[:, one.shows.any(0)]
            is_kept[row, np.where(shows, liking[: len(shows), None], -np.inf).argmax(0)] = True
            is_frame[row, : len(shows)] = True
        kept, frames = (torch.from_numpy(one).to(device) for one in (is_kept, is_frame))
        errors = functional.binary_cross_entropy_with_logits(
            worth, kept.float(), pos_weight=worth.new_tensor(_LOST_EVIDENCE_COST), reduction="none"
        )
        return {
            "loss": errors[frames].mean(),
            "evidence kept": ((worth > 0) & kept).sum() / kept.sum().clamp(min=1),
            "others kept": (worth > 0)[frames & ~kept].float().mean().nan_to_num(),
        }
