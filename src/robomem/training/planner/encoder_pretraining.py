"""Pretraining the compact planner's frame encoder on what frames depict."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from robomem.data.frame_cache import FrameCache
from robomem.models.compact.planner import CompactPlanner
from robomem.training.depiction import Depicted, DepictionObjective, DepictionTargets
from robomem.training.labelled_episode import LabelledEpisode

_EPISODES_A_ROUND = 200  # each holds a file open for each camera
_MAX_SHIFT = 2  # pixels


class FrameBatch(NamedTuple):
    images: Tensor
    depicted: Depicted


class FrameBatches:
    def __init__(
        self,
        episodes: Sequence[LabelledEpisode],
        cache: FrameCache,
        cameras: Sequence[str],
        size: int,
    ) -> None:
        self._episodes, self._cache, self._cameras, self._size = episodes, cache, cameras, size
        self.targets = DepictionTargets(episodes)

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
                self.targets.of([(episode, frame) for episode, _, frame in rows]),
            )


class EncoderObjective(DepictionObjective):
    def __init__(self, planner: CompactPlanner, batches: FrameBatches) -> None:
        features = len(planner.cameras) * planner.description.architecture.features
        super().__init__(planner.encoder, features, batches.targets)

    def forward(self, batch: FrameBatch) -> dict[str, Tensor]:
        images = batch.images.to(self.task.weight.device)
        return self.figures(self.encoder(images).flatten(1), batch.depicted)
