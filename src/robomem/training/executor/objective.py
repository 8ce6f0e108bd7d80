"""The executor's batches, and pi0's loss on them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from robomem.core.conventions import Image
from robomem.data.frame_cache import FrameCache
from robomem.jobs.progress import track
from robomem.models.flow.executor import FlowExecutor
from robomem.training.executor.chunks import Chunks
from robomem.training.recipes import ExecutorRecipe

_EPISODES_A_ROUND = 250  # each holds a file open for each camera
_DRAWS = 2  # of noise and time for each example, since looking costs far more than they do


class Rollout(NamedTuple):
    cache: FrameCache
    number: int  # in the cache's dataset
    chunks: Chunks


class FlowBatch(NamedTuple):
    subtasks: list[str]
    views: Tensor  # pixels, or else what the frozen vision encoder makes of them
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
        self._seen: NDArray[np.float16] | None = None

    def of_pixels(self, random: np.random.Generator, count: int) -> Iterator[FlowBatch]:
        chosen = random.permutation(len(self._rollouts))[:_EPISODES_A_ROUND]
        streams = {at: self._streams(self._rollouts[at]) for at in chosen}
        odds = self._odds * np.isin(self._owners, chosen)
        size = (count, self._recipe.vision_encoder.batch_size)
        for rows in random.choice(len(odds), size, p=odds / odds.sum()):
            places = zip(self._owners[rows], self._all.frames[rows], strict=True)
            images = np.array([[view[frame] for view in streams[at]] for at, frame in places])
            yield self._batch(rows, images, random)

    def of_features(self, random: np.random.Generator, count: int) -> Iterator[FlowBatch]:
        if self._seen is None:
            rollouts = track(self._rollouts, "features", len(self._rollouts))
            self._seen = np.concatenate([self._look_at(rollout) for rollout in rollouts])
        size = (count, self._recipe.expert.batch_size)
        for rows in random.choice(len(self._odds), size, p=self._odds / self._odds.sum()):
            yield self._batch(rows, self._seen[rows].astype(np.float32), random)

    def _streams(self, rollout: Rollout) -> list[Image]:
        return [
            np.asarray(rollout.cache.frames(rollout.number, one)) for one in self._executor.cameras
        ]

    def _look_at(self, rollout: Rollout) -> NDArray[np.float16]:
        encoder, chunks = self._executor.vision_encoder, rollout.chunks
        images = np.stack([stream[chunks.frames] for stream in self._streams(rollout)], 1)
        with torch.no_grad():
            pixels = torch.from_numpy(images).to(next(encoder.parameters()).device)
            return encoder(pixels, chunks.subtasks.tolist()).half().cpu().numpy()

    def _batch(
        self, rows: NDArray[np.int64], views: np.ndarray, random: np.random.Generator
    ) -> FlowBatch:
        actions = self._all.actions[rows]
        noise = random.standard_normal((_DRAWS, *actions.shape), np.float32)
        time = draw_times(random, (_DRAWS, len(rows), 1, 1))
        arrays = views, self._all.states[rows], actions, self._all.counts[rows], noise, time
        return FlowBatch(self._all.subtasks[rows].tolist(), *map(torch.from_numpy, arrays))


class FlowObjective(nn.Module):
    def __init__(self, executor: FlowExecutor, trains_vision: bool) -> None:
        super().__init__()
        self.expert, self.vision_encoder = (
            executor.expert,
            executor.vision_encoder if trains_vision else None,
        )

    def forward(self, batch: FlowBatch) -> dict[str, Tensor]:
        device = self.expert.entry.weight.device
        views, states, actions, counts, noise, time = (part.to(device) for part in batch[1:])
        seen = self.vision_encoder(views, batch.subtasks) if self.vision_encoder else views
        situation = self.expert.situation(seen, states, batch.subtasks)
        errors = self.expert.errors(situation, actions, noise, time).mean(0)
        return {"loss": (errors * counts).sum() / counts.sum()}
