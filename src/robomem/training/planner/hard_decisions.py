"""Drawing most often the memory decisions that a planner still gets wrong."""

from collections.abc import Sequence

import numpy as np
import torch

from robomem.core.planning import Context
from robomem.models.compact.network import PlannerNetwork
from robomem.training.calls import TrainingCall
from robomem.training.labelled_episode import LabelledEpisode
from robomem.training.planner.examples import Frames, sorted_batches
from robomem.training.planner.sequences import subsequence

_CALLS_A_PASS = 64
_LEAST_LOSS, _MOST_LOSS = 0.07, 1.2  # in nats, so that none is forgotten and none takes over
_FROZEN_FRAMES = 2


def decisions_in(episodes: Sequence[LabelledEpisode]) -> list[tuple[int, int]]:
    """The episode and the frame of each new subtask that only memory can tell."""
    return [
        (at, change)
        for at, episode in enumerate(episodes)
        for change in episode.changes
        if not episode.is_evident[change]
    ]


class HardDecisions:
    """Some choices turn on one word and one frame together, as "the drawer that was empty" does.
    They are a hundredth of the frames, and at that share they are never learnt."""

    def __init__(self, frames: Frames, network: PlannerNetwork) -> None:
        self._frames, self._network = frames, network
        self._decisions = decisions_in(frames.episodes)

    def __call__(self, random: np.random.Generator, count: int) -> list[TrainingCall]:
        """Calls that end at a decision, by the square of its present loss."""
        odds = np.clip(self._losses(random), _LEAST_LOSS, _MOST_LOSS) ** 2
        chosen = random.choice(len(odds), count, p=odds / odds.sum())
        return [self._call(at, int(random.integers(_FROZEN_FRAMES + 1)), random) for at in chosen]

    def _call(self, number: int, frozen: int, random: np.random.Generator) -> TrainingCall:
        at, change = self._decisions[number]
        episode, recipe = self._frames.episodes[at], self._frames.recipe
        frames = subsequence(episode, recipe, random, runs=1, newest=change).window
        *earlier, newest = [*frames, *[change] * frozen]
        return TrainingCall(at, Context(earlier, [newest]))  # so there is nothing to nominate

    def _losses(self, random: np.random.Generator) -> list[float]:
        """The view is frozen, so that the doubt is of which subtask is due, and not of when."""
        calls = [self._call(at, _FROZEN_FRAMES, random) for at in range(len(self._decisions))]
        frames, network, losses = self._frames, self._network.eval(), {}
        for batch in sorted_batches(calls, _CALLS_A_PASS, frames, random):
            rows = [(at, np.array([*seen.keyframes, *seen.window])) for at, seen in batch]
            labels = [[frames.episodes[at].subtasks[one] for one in own] for at, own in rows]
            with torch.no_grad():
                errors, _ = network.errors(network([frames.call(*row) for row in rows]), labels)
            for (at, own), row in zip(rows, errors.tolist(), strict=True):
                losses[at, own[-1]] = row[len(own) - 1]
        network.train()
        return [losses[decision] for decision in self._decisions]
