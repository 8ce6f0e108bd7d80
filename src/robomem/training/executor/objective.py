"""The executor's batches, and pi0's loss on them."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from robomem.jobs.progress import track
from robomem.models.flow.executor import FlowExecutor
from robomem.training.augmentation import augment
from robomem.training.executor.chunks import METRES, Chunks, Rollout
from robomem.training.executor.images import Request, read_images
from robomem.training.executor.recipes import ExecutorRecipe
from robomem.training.fit import find_accelerator
from robomem.training.precision import fastest_precision

# Opening an episode costs as much as a hundred frames of it, so a visit reads many.
_MOST_EXAMPLES_A_VISIT = 128
# A batch is drawn from the latest visits, which hold this many batches, and fewer at the start.
_BATCHES_HELD, _BATCHES_AT_FIRST = 64, 8
_DRAWS = 2  # of noise and time for each example, since looking costs far more than they do
_POINTER_WEIGHT = 0.05  # it shares no weights, so this only keeps it from having the rest clipped


class FlowBatch(NamedTuple):
    subtasks: list[str]
    asked: list[str]  # for each example in turn, its own subtask and some later ones
    views: Tensor  # pixels, or else what the frozen vision encoder makes of them
    states: Tensor
    goals: Tensor  # of those that are asked
    hands: Tensor
    is_on_the_way: Tensor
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
        self._starts = np.cumsum([0, *(len(one["steps"]) for one in parts)])
        self._odds = np.where(self._all.is_delicate, recipe.delicate_weight, 1.0)
        self._features: Tensor | None = None
        self._device = find_accelerator().device
        self._executor = executor.to(self._device)

    def of_pixels(self, start: int) -> Iterator[FlowBatch]:
        """Each batch depends only on its step, so a run that resumes gets the same."""
        recipe, schedule = self._recipe, self._recipe.vision_encoder
        size = min(schedule.batch_size // 2, _MOST_EXAMPLES_A_VISIT)

        def visits_in(batches: float) -> int:
            return math.ceil(batches * schedule.batch_size / size)

        def visits_by(step: int) -> int:
            return visits_in(_BATCHES_AT_FIRST + step / recipe.reuse)

        rows, requests = self._visits(visits_by(schedule.steps), size)
        room = min(visits_in(_BATCHES_HELD), len(requests))
        made = max(0, visits_by(start) - room)
        read, side = self._read(requests[made:]), self._executor.image_size
        shape = room, size, len(self._executor.cameras), side, side, 3
        held = torch.empty(shape, dtype=torch.uint8, device=self._device)
        for step in range(start, schedule.steps):
            for visit in range(made, made := visits_by(step)):
                held[visit % room] = next(read)
            random = np.random.default_rng([recipe.seed, step, 1])
            visits = random.integers(max(0, made - room), made, schedule.batch_size)
            places = random.integers(size, size=schedule.batch_size)
            images = self._augmented(held[visits % room, places])
            yield self._batch(rows[visits, places], images, random)

    def of_features(self, random: np.random.Generator, count: int) -> Iterator[FlowBatch]:
        assert self._recipe.expert
        if self._features is None:
            self._features = self._encode_all()
        size = (count, self._recipe.expert.batch_size)
        for rows in random.choice(len(self._odds), size, p=self._odds / self._odds.sum()):
            yield self._batch(rows, self._features[rows].float(), random)

    def _visits(self, count: int, size: int) -> tuple[NDArray[np.int64], list[Request]]:
        """The (count, size) rows of the examples, each line from one episode, and their images."""
        random, limits = np.random.default_rng(self._recipe.seed), np.cumsum([0, *self._odds])
        # Points are spread evenly over the odds, so that none is read twice while others are not.
        ends = limits[self._starts]
        order = np.concatenate(
            [
                random.permutation(np.searchsorted(ends, points, "right") - 1)
                for points in self._passes(count, size, ends[-1], random)
            ]
        )[:count]
        shares = (np.arange(size) + random.random((count, size))) / size
        points = ends[order, None] + shares * np.diff(ends)[order, None]
        rows = np.searchsorted(limits, points, "right") - 1
        return rows, [self._request(*pair, random) for pair in zip(order, rows, strict=True)]

    def _passes(
        self, count: int, size: int, total: float, random: np.random.Generator
    ) -> Iterator[NDArray[np.float64]]:
        """For each pass over the examples, a point in their odds for each of its visits."""
        visits = math.ceil(len(self._odds) / size)
        for _ in range(0, count, visits):
            yield total * (np.arange(visits) + random.random()) / visits

    def _request(self, owner: int, rows: NDArray[np.int64], random: np.random.Generator) -> Request:
        dataset, number, _ = self._rollouts[owner]
        return Request(dataset, number, self._all.steps[rows], int(random.integers(1, 2**30)))

    def _read(self, requests: Sequence[Request]) -> Iterator[Tensor]:
        return read_images(requests, self._executor.cameras, self._workers, self._device)

    def _augmented(self, images: Tensor) -> Tensor:
        if self._recipe.augmented_share:
            augment(images.flatten(0, 1), self._recipe.augmented_share)
        return images

    @torch.no_grad()
    def _encode_all(self) -> Tensor:
        """The features of every example. A run that resumes gets the same."""
        seed, found = self._recipe.seed, []
        random, owned = (
            np.random.default_rng(seed),
            [np.arange(*at) for at in pairwise(self._starts)],
        )
        requests = [self._request(owner, rows, random) for owner, rows in enumerate(owned)]
        with torch.random.fork_rng([self._device] if self._device.type == "cuda" else []):
            torch.manual_seed(seed)
            read = track(self._read(requests), "features", len(requests))
            for images, rows in zip(read, owned, strict=False):
                texts = self._all.subtasks[rows].tolist()
                found.append(self._executor.see(self._augmented(images), texts).half())
        return torch.cat(found)

    def _batch(
        self, rows: NDArray[np.int64], views: Tensor, random: np.random.Generator
    ) -> FlowBatch:
        actions = self._all.actions[rows]
        noise = random.standard_normal((_DRAWS, *actions.shape), np.float32)
        time = draw_times(random, (_DRAWS, len(rows), 1, 1))
        every, asked = self._all, rows[:, None] + self._all.ahead[rows]
        texts = (every.subtasks[some].tolist() for some in (rows, asked.ravel()))
        places = every.goals[asked], every.hands[rows], every.is_on_the_way[rows]
        arrays = every.states[rows], *places, actions, every.counts[rows], noise, time
        return FlowBatch(next(texts), next(texts), views, *map(torch.from_numpy, arrays))


class FlowObjective(nn.Module):
    def __init__(self, executor: FlowExecutor, recipe: ExecutorRecipe, trains_vision: bool) -> None:
        super().__init__()
        self.expert, self._see, self._recipe = executor.expert, executor.see, recipe
        self.vision_encoder = executor.vision_encoder if trains_vision else None

    def forward(self, batch: FlowBatch) -> dict[str, Tensor]:
        device, vision, others = self.expert.entry.weight.device, self.vision_encoder, {}
        tensors = (one.to(device) for one in batch[2:])
        seen, states, goals, hands, is_on_the_way, actions, counts, noise, time = tensors
        if vision and vision.pointer:
            with fastest_precision(device):
                seen, cells = vision.with_cells(seen, batch.subtasks)
            depth = self._recipe.goal_depth / METRES
            others = vision.pointer.losses(cells, batch.asked, goals, hands, depth)
        elif vision:
            with fastest_precision(device):
                seen = self._see(seen, batch.subtasks)
        situation = self.expert.situation(seen, states, batch.subtasks)
        errors = self.expert.errors(situation, actions, noise, time).mean(0)
        loss = (errors * counts).sum() / counts.sum() + _POINTER_WEIGHT * sum(others.values())
        if self._recipe.goal_weight:
            # A chunk shows only which way to go. Three numbers of the situation learn how far.
            misses = (situation[:, -3:] - (goals[:, 0] - hands)).abs().mean(1)
            others["goal"] = (misses * is_on_the_way).sum() / is_on_the_way.sum().clamp(min=1)
            loss = loss + self._recipe.goal_weight * others["goal"]
        return {"loss": loss, **others}
