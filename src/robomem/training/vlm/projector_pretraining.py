"""Pretraining the projector to predict the state from pixels, with no language model in the loop.

One that is trained along with the language model learns each episode by heart, and the model then
has no use for its keyframes.

The targets are the robot's state, the subtask and, in a store, every pose and lamp. Ordinals and
memory decisions are left out: no frame shows them, so they could only be learnt by heart.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.jobs.folder import OutputFolder
from robomem.models.vlm.projector import Projector
from robomem.training.fit import fit
from robomem.training.soap import Soap
from robomem.training.vlm.features import FeatureCache
from robomem.training.vlm.labelled_episode import LabelledEpisode
from robomem.training.vlm.recipes import ProjectorRecipe

_EPISODES_A_ROUND = 400  # each is mapped into memory, or copied to the GPU
_FRAMES_FOR_STATISTICS = 512
_LEAST_SPREAD = 0.01
_LEAST_TARGET_SPREAD = 0.03  # keeps the jitter of a layout from being scaled up into a target
_HIDDEN = 256
_NO_TARGET = -1
_ORDINAL = re.compile(r" \d+(st|nd|rd|th)\b")


class PatchBatch(NamedTuple):
    """Each tensor has a row for each frame."""

    patches: Tensor
    tasks: Tensor
    truth: Tensor
    motions: Tensor  # subtasks, less their ordinals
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
    random, targets = np.random.default_rng(seed), _Targets(episodes)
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


class _Targets:
    def __init__(self, episodes: Sequence[LabelledEpisode]) -> None:
        self.tasks = sorted({episode.task for episode in episodes})
        labels = {label for episode in episodes for label in episode.subtasks}
        self.motions = sorted({_ORDINAL.sub("", label) for label in labels})
        self._motion_of = {label: self.motions.index(_ORDINAL.sub("", label)) for label in labels}
        self.truth_size = max(1, *(episode.truth.shape[1] for episode in episodes))
        self._scales = {}
        for task in self.tasks:
            truth = np.vstack([episode.truth for episode in episodes if episode.task == task])
            self._scales[task] = truth.mean(0), np.maximum(truth.std(0), _LEAST_TARGET_SPREAD)

    def motion(self, episode: LabelledEpisode, frame: int) -> int:
        return self._motion_of[episode.subtasks[frame]] if episode.is_evident[frame] else _NO_TARGET

    def truth(self, episode: LabelledEpisode, frame: int) -> np.ndarray:
        mean, spread = self._scales[episode.task]
        target = np.zeros(self.truth_size, np.float32)
        target[: len(mean)] = (episode.truth[frame] - mean) / spread
        return target


class PatchBatches:
    def __init__(
        self,
        episodes: Sequence[LabelledEpisode],
        features: FeatureCache,
        targets: _Targets,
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
            yield PatchBatch(
                patches=torch.stack([self._patches(episode.index)[at] for episode, at in rows]),
                tasks=torch.tensor([self._targets.tasks.index(row[0].task) for row in rows]),
                truth=torch.from_numpy(np.array([self._targets.truth(*row) for row in rows])),
                motions=torch.tensor([self._targets.motion(*row) for row in rows]),
                seed=int(random.integers(2**32)),
            )


class ProjectorObjective(nn.Module):
    """Heads on the projector's features, which are dropped afterwards."""

    def __init__(self, projector: Projector, targets: _Targets, recipe: ProjectorRecipe) -> None:
        super().__init__()
        self.encoder, self._recipe = projector, recipe
        self.trunk = nn.Linear(projector.shape.features, _HIDDEN)
        self.task = nn.Embedding(len(targets.tasks), _HIDDEN)
        nn.init.normal_(self.task.weight, std=0.3)
        # Each task's scene has joints of its own, and so outputs of its own.
        self.truth = nn.Linear(_HIDDEN, len(targets.tasks) * targets.truth_size)
        self.motion = nn.Linear(_HIDDEN, len(targets.motions))

    def forward(self, batch: PatchBatch) -> dict[str, Tensor]:
        patches, recipe, device = batch.patches, self._recipe, batch.patches.device
        tasks, truth, motions = (part.to(device) for part in batch[1:4])
        random = torch.Generator(device).manual_seed(batch.seed)
        shape = (*patches.shape[:2], recipe.shape.channels)
        kept = torch.rand(shape, generator=random, device=device) >= recipe.dropout
        features = self.encoder.summarize(patches, kept / (1 - recipe.dropout))
        noise = recipe.noise * torch.randn(features.shape, generator=random, device=device)
        hidden = functional.gelu(self.trunk(features + noise) + self.task(tasks))
        by_task = self.truth(hidden).view(len(tasks), -1, truth.shape[1])
        scene = functional.smooth_l1_loss(by_task[range(len(tasks)), tasks], truth, beta=0.5)
        errors = functional.cross_entropy(
            self.motion(hidden), motions, ignore_index=_NO_TARGET, reduction="none"
        )
        return {"loss": 10 * scene + errors.mean(), "scene": scene, "subtask": errors.mean()}
