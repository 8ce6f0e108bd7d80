"""The executor's batches, and pi0's loss on them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from robomem.data.dataset import reading
from robomem.jobs.progress import track
from robomem.models.flow.executor import FlowExecutor
from robomem.training.executor.augmentation import augment
from robomem.training.executor.chunks import Chunks, Rollout
from robomem.training.executor.grounding import find_things
from robomem.training.fit import find_accelerator
from robomem.training.recipes import ExecutorRecipe

_EPISODES_A_ROUND = 250  # each holds a file open for each camera, or is copied to the GPU
_GROUNDING_NOISE = 0.08  # so that the last millimetres are left to the executor's own eyes
_DRAWS = 2  # of noise and time for each example, since looking costs far more than they do


class FlowBatch(NamedTuple):
    subtasks: list[str]
    views: Tensor  # pixels, or else what the frozen vision encoder makes of them
    things: Tensor  # what a grounder finds
    states: Tensor
    actions: Tensor
    counts: Tensor
    noise: Tensor
    time: Tensor


def draw_times(random: np.random.Generator, shape: Sequence[int]) -> NDArray[np.float32]:
    return (0.001 + 0.999 * random.beta(1.5, 1, shape)).astype(np.float32)


class FlowBatches:
    def __init__(
        self, rollouts: Sequence[Rollout], executor: FlowExecutor, recipe: ExecutorRecipe
    ) -> None:
        self._rollouts, self._executor, self._recipe = rollouts, executor, recipe
        parts = [vars(rollout.chunks) for rollout in rollouts]
        self._all = Chunks(
            **{name: np.concatenate([one[name] for one in parts]) for name in parts[0]}
        )
        self._owners = np.repeat(np.arange(len(parts)), [len(one["frames"]) for one in parts])
        self._odds = np.where(self._all.is_delicate, recipe.delicate_weight, 1.0)
        self._seen: Tensor | None = None
        self._device = find_accelerator().device
        self._things = find_things(rollouts, executor.to(self._device))
        self._streams = lru_cache(_EPISODES_A_ROUND)(self._open_streams)

    def of_pixels(self, random: np.random.Generator, count: int) -> Iterator[FlowBatch]:
        recipe = self._recipe
        chosen = random.permutation(len(self._rollouts))[:_EPISODES_A_ROUND]
        odds = self._odds * np.isin(self._owners, chosen)
        size = (count, recipe.vision_encoder.batch_size)
        for rows in random.choice(len(odds), size, p=odds / odds.sum()):
            places = zip(self._owners[rows].tolist(), self._all.frames[rows].tolist(), strict=True)
            views = [view[frame] for at, frame in places for view in self._streams(at)]
            images = torch.stack(views)
            if recipe.augmented_share:
                augment(images, recipe.augmented_share)
            yield self._batch(rows, images.unflatten(0, (len(rows), -1)), random)

    def of_features(self, random: np.random.Generator, count: int) -> Iterator[FlowBatch]:
        assert self._recipe.expert
        if self._seen is None:
            numbers = track(range(len(self._rollouts)), "features", len(self._rollouts))
            self._seen = torch.cat([self._look_at(at) for at in numbers])
        size = (count, self._recipe.expert.batch_size)
        for rows in random.choice(len(self._odds), size, p=self._odds / self._odds.sum()):
            yield self._batch(rows, self._seen[rows].float(), random)

    def _open_streams(self, at: int) -> list[Tensor]:
        """Each camera's frames of an episode: mapped into memory, or copied to the GPU."""
        cache, number, _ = self._rollouts[at]
        streams = []
        for path in (cache.path(number, camera) for camera in self._executor.cameras):
            with reading(path, ValueError, EOFError):  # torch has no read-only tensors
                streams.append(torch.from_numpy(np.load(path, mmap_mode="c")).to(self._device))
        return streams

    def _look_at(self, at: int) -> Tensor:
        chunks = self._rollouts[at].chunks
        images = torch.stack([stream[chunks.frames] for stream in self._streams(at)], 1)
        if share := self._recipe.augmented_share:
            with torch.random.fork_rng([self._device] if images.is_cuda else []):
                torch.manual_seed(at)  # so that a run that resumes has the same features
                augment(images.flatten(0, 1), share)
        with torch.no_grad():
            return self._executor.vision_encoder(images, chunks.subtasks.tolist()).half()

    def _batch(
        self, rows: NDArray[np.int64], views: Tensor, random: np.random.Generator
    ) -> FlowBatch:
        actions = self._all.actions[rows]
        noise = random.standard_normal((_DRAWS, *actions.shape), np.float32)
        time = draw_times(random, (_DRAWS, len(rows), 1, 1))
        things = self._things[rows].float().numpy()
        things += _GROUNDING_NOISE * random.standard_normal(things.shape, np.float32)
        arrays = things, self._all.states[rows], actions, self._all.counts[rows], noise, time
        return FlowBatch(self._all.subtasks[rows].tolist(), views, *map(torch.from_numpy, arrays))


class FlowObjective(nn.Module):
    def __init__(self, executor: FlowExecutor, trains_vision: bool) -> None:
        super().__init__()
        self.expert, self.vision_encoder = (
            executor.expert,
            executor.vision_encoder if trains_vision else None,
        )

    def forward(self, batch: FlowBatch) -> dict[str, Tensor]:
        device = self.expert.entry.weight.device
        views, things, states, actions, counts, noise, time = (
            part.to(device) for part in batch[1:]
        )
        seen = self.vision_encoder(views, batch.subtasks) if self.vision_encoder else views
        situation = self.expert.situation(torch.cat([seen, things], 1), states, batch.subtasks)
        errors = self.expert.errors(situation, actions, noise, time).mean(0)
        return {"loss": (errors * counts).sum() / counts.sum()}
