"""The executor's batches, and pi0's loss on them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from robomem.jobs.progress import track
from robomem.models.flow.executor import FlowExecutor
from robomem.training.augmentation import augment
from robomem.training.executor.chunks import Chunks, Rollout
from robomem.training.executor.images import Request, read_images
from robomem.training.executor.recipes import ExecutorRecipe
from robomem.training.fit import find_accelerator

# Opening an episode costs more than a frame of it, so the images of many batches are read at once.
_EXAMPLES_A_BLOCK, _EPISODES_A_BLOCK = 2048, 128
_GROUNDING_NOISE = 0.08  # so that the last millimetres are left to the vision encoder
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
        self,
        rollouts: Sequence[Rollout],
        executor: FlowExecutor,
        recipe: ExecutorRecipe,
        workers: int,
    ) -> None:
        self._rollouts, self._recipe, self._workers = rollouts, recipe, workers
        parts = [vars(rollout.chunks) for rollout in rollouts]
        self._all = Chunks(
            **{name: np.concatenate([one[name] for one in parts]) for name in parts[0]}
        )
        self._owners = np.repeat(np.arange(len(parts)), [len(one["steps"]) for one in parts])
        self._odds = np.where(self._all.is_delicate, recipe.delicate_weight, 1.0)
        self._features: list[Tensor] = []
        self._device = find_accelerator().device
        self._executor = executor.to(self._device)

    def of_pixels(self, random: np.random.Generator, count: int) -> Iterator[FlowBatch]:
        size = self._recipe.vision_encoder.batch_size
        most = max(1, _EXAMPLES_A_BLOCK // size)
        blocks = [self._block(random, min(most, count - at), size) for at in range(0, count, most)]
        asked = [self._requests(np.unique(block), random) for block in blocks]
        read = self._read([request for requests in asked for request in requests])
        for block, requests in zip(blocks, asked, strict=True):
            pixels, rows_read = torch.cat([next(read) for _ in requests]), np.unique(block)
            for rows in block:
                images = pixels[np.searchsorted(rows_read, rows)]
                things = self._ground_and_augment(images, self._all.subtasks[rows].tolist())
                yield self._batch(rows, images, things, random)

    def of_features(self, random: np.random.Generator, count: int) -> Iterator[FlowBatch]:
        assert self._recipe.expert
        self._features = self._features or self._encode_all()
        size = (count, self._recipe.expert.batch_size)
        for rows in random.choice(len(self._odds), size, p=self._odds / self._odds.sum()):
            seen, things = (one[rows].float() for one in self._features)
            yield self._batch(rows, seen, things, random)

    def _block(self, random: np.random.Generator, count: int, size: int) -> NDArray[np.int64]:
        """The rows of `count` batches, all from a few episodes."""
        chosen = random.permutation(len(self._rollouts))[:_EPISODES_A_BLOCK]
        odds = self._odds * np.isin(self._owners, chosen)
        return random.choice(len(odds), (count, size), p=odds / odds.sum())

    def _requests(self, rows: NDArray[np.int64], random: np.random.Generator) -> list[Request]:
        """One for each episode among the ascending `rows`, under a look of its own."""
        owners, starts = np.unique(self._owners[rows], return_index=True)
        steps = np.split(self._all.steps[rows], starts[1:])
        return [
            Request(one.dataset, one.number, own.tolist(), look=int(random.integers(1, 2**31)))
            for one, own in zip((self._rollouts[at] for at in owners), steps, strict=True)
        ]

    def _read(self, requests: Sequence[Request]) -> Iterator[Tensor]:
        read = read_images(requests, self._executor.cameras, self._workers)
        return (images.to(self._device) for images in read)

    def _ground_and_augment(self, images: Tensor, subtasks: Sequence[str]) -> Tensor:
        """Return what the grounder finds in the images as they are, and then change them."""
        grounder = self._executor.grounder
        things = grounder(images, subtasks) if grounder else torch.empty(len(images), 0)
        if self._recipe.augmented_share:
            augment(images.flatten(0, 1), self._recipe.augmented_share)
        return things

    @torch.no_grad()
    def _encode_all(self) -> list[Tensor]:
        """The features and the things of every example. A run that resumes gets the same."""
        seed, found = self._recipe.seed, []
        requests = self._requests(np.arange(len(self._odds)), np.random.default_rng(seed))
        subtasks = np.split(self._all.subtasks, np.cumsum([len(one.steps) for one in requests]))
        with torch.random.fork_rng([self._device] if self._device.type == "cuda" else []):
            torch.manual_seed(seed)
            read = track(self._read(requests), "features", len(requests))
            for images, texts in zip(read, subtasks, strict=False):
                things = self._ground_and_augment(images, texts.tolist())
                seen = self._executor.vision_encoder(images, texts.tolist())
                found.append((seen.half(), things.half()))
        return [torch.cat(part) for part in zip(*found, strict=True)]

    def _batch(
        self, rows: NDArray[np.int64], views: Tensor, things: Tensor, random: np.random.Generator
    ) -> FlowBatch:
        actions = self._all.actions[rows]
        noise = random.standard_normal((_DRAWS, *actions.shape), np.float32)
        time = draw_times(random, (_DRAWS, len(rows), 1, 1))
        blur = _GROUNDING_NOISE * random.standard_normal(things.shape, np.float32)
        arrays = self._all.states[rows], actions, self._all.counts[rows], noise, time
        things = things + torch.from_numpy(blur).to(things.device)
        subtasks = self._all.subtasks[rows].tolist()
        return FlowBatch(subtasks, views, things, *map(torch.from_numpy, arrays))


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
