"""Pretraining the projector on what frames depict, with no language model in the loop.

One that is trained along with the language model learns each episode by heart, and the model then
has no use for its keyframes.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from robomem.jobs.folder import OutputFolder
from robomem.models.vlm.projector import Projector
from robomem.training.fit import fit
from robomem.training.soap import Soap
from robomem.training.vlm.depiction import Depicted, DepictionObjective, DepictionTargets
from robomem.training.vlm.features import FeatureCache
from robomem.training.vlm.labelled_episode import LabelledEpisode
from robomem.training.vlm.recipes import ProjectorRecipe

_EPISODES_A_ROUND = 400  # each is mapped into memory, or copied to the GPU
_FRAMES_FOR_STATISTICS = 512
_LEAST_SPREAD = 0.01


class PatchBatch(NamedTuple):
    patches: Tensor
    depicted: Depicted
    seed: int  # of the noise, so that a run that resumes draws the same


def pretrain_projector(
    projector: Projector,
    episodes: Sequence[LabelledEpisode],
    features: FeatureCache,
    recipe: ProjectorRecipe,
    folder: OutputFolder,
    seed: int,
) -> None:
    """Train all of it but the layer that makes tokens."""
    random, targets = np.random.default_rng(seed), DepictionTargets(episodes)
    count = max(1, round(recipe.episode_share * len(episodes)))
    chosen = [episodes[at] for at in sorted(random.permutation(len(episodes))[:count])]
    batches = PatchBatches(
        chosen, features, targets, recipe.schedule.batch_size, projector.mean.device
    )
    sample = next(batches(random, 1, _FRAMES_FOR_STATISTICS)).patches.float()
    projector.mean.copy_(sample.mean(0))
    projector.spread.copy_((sample - projector.mean).std((0, 1)).clamp(min=_LEAST_SPREAD))
    projector.token.requires_grad_(False)
    objective = ProjectorObjective(projector, targets, recipe)
    fit("projector", objective, batches, recipe.schedule, folder, seed, optimizer=Soap)
    projector.half().float()  # as it will be saved, so that the features stay the same


class PatchBatches:
    def __init__(
        self,
        episodes: Sequence[LabelledEpisode],
        features: FeatureCache,
        targets: DepictionTargets,
        size: int,
        device: torch.device,
    ) -> None:
        self._episodes, self._targets, self._size = episodes, targets, size
        self._patches = lru_cache(_EPISODES_A_ROUND)(
            lambda index: features.episode(index).to(device)
        )

    def __call__(
        self, random: np.random.Generator, count: int, size: int | None = None
    ) -> Iterator[PatchBatch]:
        chosen = [self._episodes[at] for at in random.permutation(len(self._episodes))]
        frames = [(one, at) for one in chosen[:_EPISODES_A_ROUND] for at in range(len(one))]
        for _ in range(count):
            rows = [frames[at] for at in random.integers(len(frames), size=size or self._size)]
            patches = torch.stack([self._patches(episode.index)[at] for episode, at in rows])
            yield PatchBatch(patches, self._targets.of(rows), int(random.integers(2**32)))


class ProjectorObjective(DepictionObjective):
    def __init__(
        self, projector: Projector, targets: DepictionTargets, recipe: ProjectorRecipe
    ) -> None:
        super().__init__(projector, projector.shape.features, targets)
        self._recipe = recipe

    def forward(self, batch: PatchBatch) -> dict[str, Tensor]:
        patches, recipe = batch.patches, self._recipe
        random = {
            "device": patches.device,
            "generator": torch.Generator(patches.device).manual_seed(batch.seed),
        }
        shape = (*patches.shape[:2], recipe.shape.channels)
        kept = torch.rand(shape, **random) >= recipe.dropout
        features = self.encoder.summarize(patches, kept / (1 - recipe.dropout))
        noise = recipe.noise * torch.randn(features.shape, **random)
        return self.figures(features + noise, batch.depicted)
