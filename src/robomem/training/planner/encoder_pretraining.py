"""Pretraining the frame encoder to tell, from pixels, what a frame depicts.

The targets are the robot's state, the subtask and, in a store, every pose and lamp. Ordinals and
memory decisions are left out: no frame shows them, so they could only be learnt by heart.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.data.frame_cache import FrameCache
from robomem.models.compact.planner import CompactPlanner
from robomem.training.labelled_episode import LabelledEpisode

_EPISODES_A_ROUND = 200  # each holds a file open for each camera
_LEAST_SPREAD = 0.03  # keeps the jitter of a layout from being scaled up into a target
_MAX_SHIFT = 2  # pixels
_HIDDEN = 256
_NO_TARGET = -1
_ORDINAL = re.compile(r" \d+(st|nd|rd|th)$")


class FrameBatch(NamedTuple):
    images: Tensor
    tasks: Tensor
    truth: Tensor
    motions: Tensor


class FrameBatches:
    def __init__(
        self,
        episodes: Sequence[LabelledEpisode],
        cache: FrameCache,
        cameras: Sequence[str],
        size: int,
    ) -> None:
        self._episodes, self._cache, self._cameras, self._size = episodes, cache, cameras, size
        self.tasks = sorted({episode.task for episode in episodes})
        labels = {label for episode in episodes for label in episode.subtasks}
        self.motions = sorted({_ORDINAL.sub("", label) for label in labels})
        self._motion_of = {label: self.motions.index(_ORDINAL.sub("", label)) for label in labels}
        self.truth_size = max(1, *(episode.truth.shape[1] for episode in episodes))
        self._scales = {}
        for task in self.tasks:
            truth = np.vstack([episode.truth for episode in episodes if episode.task == task])
            self._scales[task] = truth.mean(0), np.maximum(truth.std(0), _LEAST_SPREAD)

    def __call__(self, random: np.random.Generator, count: int) -> Iterator[FrameBatch]:
        chosen = random.permutation(len(self._episodes))[:_EPISODES_A_ROUND]
        frames = []
        for episode in (self._episodes[at] for at in chosen):
            views = [self._cache.frames(episode.index, camera) for camera in self._cameras]
            frames += [(episode, views, frame) for frame in range(len(episode))]
        for _ in range(count):
            rows = [frames[at] for at in random.integers(len(frames), size=self._size)]
            images = np.array([[view[frame] for view in views] for _, views, frame in rows])
            shift = random.integers(-_MAX_SHIFT, _MAX_SHIFT + 1, 2)
            yield FrameBatch(
                torch.from_numpy(np.roll(images, tuple(shift), (2, 3))),
                torch.tensor([self.tasks.index(episode.task) for episode, _, _ in rows]),
                torch.from_numpy(np.array([self._target(one, frame) for one, _, frame in rows])),
                torch.tensor([self._motion(one, frame) for one, _, frame in rows]),
            )

    def _motion(self, episode: LabelledEpisode, frame: int) -> int:
        return self._motion_of[episode.subtasks[frame]] if episode.is_evident[frame] else _NO_TARGET

    def _target(self, episode: LabelledEpisode, frame: int) -> np.ndarray:
        mean, spread = self._scales[episode.task]
        target = np.zeros(self.truth_size, np.float32)
        target[: len(mean)] = (episode.truth[frame] - mean) / spread
        return target


class EncoderObjective(nn.Module):
    def __init__(self, planner: CompactPlanner, batches: FrameBatches) -> None:
        super().__init__()
        self.encoder = planner.encoder
        features = len(planner.cameras) * planner.description.architecture.features
        self.trunk = nn.Linear(features, _HIDDEN)
        self.task = nn.Embedding(len(batches.tasks), _HIDDEN)
        nn.init.normal_(self.task.weight, std=0.3)
        # Each task's scene has joints of its own, and so outputs of its own.
        self.truth = nn.Linear(_HIDDEN, len(batches.tasks) * batches.truth_size)
        self.motion = nn.Linear(_HIDDEN, len(batches.motions))

    def forward(self, batch: FrameBatch) -> dict[str, Tensor]:
        images, tasks, truth, motions = (part.to(self.task.weight.device) for part in batch)
        hidden = functional.gelu(self.trunk(self.encoder(images).flatten(1)) + self.task(tasks))
        by_task = self.truth(hidden).view(len(tasks), -1, truth.shape[1])
        scene = functional.smooth_l1_loss(by_task[range(len(tasks)), tasks], truth, beta=0.5)
        errors = functional.cross_entropy(
            self.motion(hidden), motions, ignore_index=_NO_TARGET, reduction="none"
        )
        return {"loss": 10 * scene + errors.mean(), "scene": scene, "subtask": errors.mean()}
