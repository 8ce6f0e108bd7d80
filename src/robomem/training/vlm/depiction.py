"""Teaching a frame encoder to tell, from pixels, what a frame depicts.

The targets are the robot's state, the subtask and, in a store, every pose and lamp. Ordinals and
memory decisions are left out: no frame shows them, so they could only be learnt by heart.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.training.vlm.labelled_episode import LabelledEpisode

_LEAST_SPREAD = 0.03  # keeps the jitter of a layout from being scaled up into a target
_HIDDEN = 256
_NO_TARGET = -1


def without_ordinal(subtask: str) -> str:
    return re.sub(r" \d+(st|nd|rd|th)\b", "", subtask)


class Depicted(NamedTuple):
    """Each tensor has a row for each frame."""

    tasks: Tensor
    truth: Tensor
    motions: Tensor  # subtasks, less their ordinals


class DepictionTargets:
    def __init__(self, episodes: Sequence[LabelledEpisode]) -> None:
        self.tasks = sorted({episode.task for episode in episodes})
        labels = {label for episode in episodes for label in episode.subtasks}
        self.motions = sorted({without_ordinal(label) for label in labels})
        self._motion_of = {label: self.motions.index(without_ordinal(label)) for label in labels}
        self.truth_size = max(1, *(episode.truth.shape[1] for episode in episodes))
        self._scales = {}
        for task in self.tasks:
            truth = np.vstack([episode.truth for episode in episodes if episode.task == task])
            self._scales[task] = truth.mean(0), np.maximum(truth.std(0), _LEAST_SPREAD)

    def of(self, frames: Sequence[tuple[LabelledEpisode, int]]) -> Depicted:
        return Depicted(
            torch.tensor([self.tasks.index(episode.task) for episode, _ in frames]),
            torch.from_numpy(np.array([self._truth(*frame) for frame in frames])),
            torch.tensor([self._motion(*frame) for frame in frames]),
        )

    def _motion(self, episode: LabelledEpisode, frame: int) -> int:
        return self._motion_of[episode.subtasks[frame]] if episode.is_evident[frame] else _NO_TARGET

    def _truth(self, episode: LabelledEpisode, frame: int) -> np.ndarray:
        mean, spread = self._scales[episode.task]
        target = np.zeros(self.truth_size, np.float32)
        target[: len(mean)] = (episode.truth[frame] - mean) / spread
        return target


class DepictionObjective(nn.Module):
    """Heads on an encoder's features. A subclass's `forward` encodes, and calls `figures`."""

    def __init__(self, encoder: nn.Module, features: int, targets: DepictionTargets) -> None:
        super().__init__()
        self.encoder = encoder
        self.trunk = nn.Linear(features, _HIDDEN)
        self.task = nn.Embedding(len(targets.tasks), _HIDDEN)
        nn.init.normal_(self.task.weight, std=0.3)
        # Each task's scene has joints of its own, and so outputs of its own.
        self.truth = nn.Linear(_HIDDEN, len(targets.tasks) * targets.truth_size)
        self.motion = nn.Linear(_HIDDEN, len(targets.motions))

    def figures(self, features: Tensor, depicted: Depicted) -> dict[str, Tensor]:
        tasks, truth, motions = (part.to(features.device) for part in depicted)
        hidden = functional.gelu(self.trunk(features) + self.task(tasks))
        by_task = self.truth(hidden).view(len(tasks), -1, truth.shape[1])
        scene = functional.smooth_l1_loss(by_task[range(len(tasks)), tasks], truth, beta=0.5)
        errors = functional.cross_entropy(
            self.motion(hidden), motions, ignore_index=_NO_TARGET, reduction="none"
        )
        return {"loss": 10 * scene + errors.mean(), "scene": scene, "subtask": errors.mean()}
