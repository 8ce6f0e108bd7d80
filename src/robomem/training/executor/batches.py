"""The batches of each stage of an executor's training."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from robomem.jobs.progress import track
from robomem.models.flow.checkpoint import METRES
from robomem.models.flow.executor import FlowExecutor
from robomem.training.augmentation import augment
from robomem.training.executor.chunks import Chunks, Rollout
from robomem.training.executor.images import Request, read_images
from robomem.training.executor.recipes import ExecutorRecipe
from robomem.training.fit import find_accelerator
from robomem.training.recipes import Schedule

Rows: TypeAlias = NDArray[np.int64]

# Opening an episode costs as much as a hundred frames of it, so a visit reads many.
_MOST_EXAMPLES_A_VISIT = 128
# A batch is drawn from the latest visits, which hold this many batches, and fewer at the start.
_BATCHES_HELD, _BATCHES_AT_FIRST = 64, 8
_DRAWS = 2  # of noise and time for each example, since looking costs far more than they do
_POINTERS_REUSE, _ALIGNERS_REUSE = 2, 4  # times the policy's, since they learn much from warps
# A pointer errs more in a new room than in training, so the policy is not let rely on it.
_MOST_BLUR, _WRONG_SHARE = 0.14, 0.05  # the first is in units of position
_FAR, _BLANK = 0.1, 128  # in metres, and in levels


class FlowBatch(NamedTuple):
    subtasks: list[str]
    views: Tensor  # pixels, or else what the frozen vision encoder makes of them
    guides: Tensor  # to where any pointer points
    states: Tensor
    ways: Tensor
    is_on_the_way: Tensor
    actions: Tensor
    counts: Tensor
    noise: Tensor
    time: Tensor


class PointerBatch(NamedTuple):
    asked: list[str]  # for each example in turn, its own subtask and some later ones
    images: Tensor
    goals: Tensor
    is_ahead: Tensor  # the goal has not been reached yet


def draw_times(random: np.random.Generator, shape: Sequence[int]) -> NDArray[np.float32]:
    return (0.001 + 0.999 * random.beta(1.5, 1, shape)).astype(np.float32)


class FlowBatches:
    """A batch of pixels depends only on its step, so a run that resumes gets the same."""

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
        self._odds[self._all.is_start] *= recipe.start_weight
        self._features: tuple[Tensor, Tensor] | None = None
        self._device = find_accelerator().device
        self._executor = executor.to(self._device)

    def of_goals(self, start: int) -> Iterator[PointerBatch]:
        """One episode's frames differ little in where things are, so each visit is short."""
        schedule, every, cameras = self._recipe.pointer, self._all, self._executor.cameras[:1]
        assert schedule
        for rows, (images,), _ in self._held(schedule, start, cameras, _POINTERS_REUSE, 4):
            asked = rows[:, None] + every.ahead[rows]
            labels = map(torch.from_numpy, (every.goals[asked], every.is_on_the_way[asked]))
            yield PointerBatch(every.subtasks[asked.ravel()].tolist(), images[:, 0], *labels)

    def of_pixels(self, start: int) -> Iterator[FlowBatch]:
        held = self._held(
            self._recipe.vision_encoder, start, self._executor.cameras, keep=self._kept
        )
        for rows, (images, pointed), random in held:
            batch = self._batch(rows, self._augmented(images), self._guides(rows, pointed), random)
            yield self._without_short_cuts(batch, random) if self._executor.pointer else batch

    def of_features(self, random: np.random.Generator, count: int) -> Iterator[FlowBatch]:
        assert self._recipe.expert
        if self._features is None:
            self._features = self._encode_all()
        size, (features, guides) = (count, self._recipe.expert.batch_size), self._features
        for rows in random.choice(len(self._odds), size, p=self._odds / self._odds.sum()):
            yield self._batch(rows, features[rows].float(), guides[rows], random)

    def of_images(self, start: int) -> Iterator[Tensor]:
        schedule, cameras = self._recipe.aligners, self._executor.cameras
        assert schedule
        return (one for _, (one,), _ in self._held(schedule, start, cameras, _ALIGNERS_REUSE))

    def _held(
        self,
        schedule: Schedule,
        start: int,
        cameras: Sequence[str],
        reuse: int = 1,
        visits_a_batch: int = 2,
        keep: Callable[[Rows, Tensor], Sequence[Tensor]] = lambda _, images: [images],
    ) -> Iterator[tuple[Rows, list[Tensor], np.random.Generator]]:
        """For each step, some examples' rows, and what `keep` made of their images."""
        recipe = self._recipe
        size = min(math.ceil(schedule.batch_size / visits_a_batch), _MOST_EXAMPLES_A_VISIT)

        def visits_in(batches: float) -> int:
            return math.ceil(batches * schedule.batch_size / size)

        def visits_by(step: int) -> int:
            return visits_in(_BATCHES_AT_FIRST + step / (reuse * recipe.reuse))

        rows, requests = self._visits(visits_by(schedule.steps), size)
        room = min(visits_in(_BATCHES_HELD), len(requests))
        made, held = max(0, visits_by(start) - room), list[Tensor]()
        read = read_images(requests[made:], cameras, self._workers, self._device)
        for step in range(start, schedule.steps):
            for visit in range(made, made := visits_by(step)):
                parts = keep(rows[visit], next(read))
                held = held or [part.new_empty(room, *part.shape) for part in parts]
                for whole, part in zip(held, parts, strict=True):
                    whole[visit % room] = part
            random = np.random.default_rng([recipe.seed, step, 1])
            visits = random.integers(max(0, made - room), made, schedule.batch_size)
            places = random.integers(size, size=schedule.batch_size)
            yield rows[visits, places], [whole[visits % room, places] for whole in held], random

    def _visits(self, count: int, size: int) -> tuple[Rows, list[Request]]:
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

    def _request(self, owner: int, rows: Rows, random: np.random.Generator) -> Request:
        dataset, number, _ = self._rollouts[owner]
        return Request(dataset, number, self._all.steps[rows], int(random.integers(1, 2**30)))

    def _kept(self, rows: Rows, images: Tensor) -> tuple[Tensor, Tensor]:
        return self._executor.point(images, self._all.subtasks[rows].tolist())

    def _augmented(self, images: Tensor) -> Tensor:
        if self._recipe.augmented_share:
            images = images.contiguous()
            augment(images.flatten(0, 1), self._recipe.augmented_share)
        return images

    def _guides(self, rows: Rows, pointed: Tensor) -> Tensor:
        if self._executor.pointer:
            blur, luck = torch.rand(2, len(rows), 1, device=self._device)
            errors = torch.randn_like(pointed) * pointed.new_tensor([1, 1, 0.5, 0])
            pointed = pointed + _MOST_BLUR * blur * errors
            pointed = torch.where(luck < _WRONG_SHARE, pointed.roll(1, 0), pointed)
        hands = torch.from_numpy(self._all.hands[rows]).to(self._device)
        return self._executor.guides(pointed, hands)

    def _without_short_cuts(self, batch: FlowBatch, random: np.random.Generator) -> FlowBatch:
        """Only the way to the pointer's goal is left as it was. The batch is changed in place."""
        recipe, description, count = self._recipe, self._executor.description, len(batch.states)
        is_far = batch.is_on_the_way & (METRES * batch.ways.norm(dim=1) > _FAR)
        is_chosen = torch.from_numpy(random.random(count) < recipe.blanked_share)
        batch.views[is_far & is_chosen] = _BLANK
        shifts = recipe.table_shift * random.random((count, 1)) * random.uniform(-1, 1, (count, 2))
        shifts *= is_far.numpy()[:, None]  # close work at a drawer needs the true position
        states = description.state.restore(batch.states.numpy())
        for x, y, _ in description.hands:
            states[:, [x, y]] += shifts
        batch.guides[:, :2] += batch.guides.new_tensor(shifts / METRES)
        return batch._replace(states=torch.from_numpy(description.state.normalise(states)))

    @torch.no_grad()
    def _encode_all(self) -> tuple[Tensor, Tensor]:
        """The features and guides of every example. A run that resumes gets the same."""
        seed, executor, features, guides = self._recipe.seed, self._executor, [], []
        random = np.random.default_rng(seed)
        owned = [np.arange(*at) for at in pairwise(self._starts)]
        requests = [self._request(owner, rows, random) for owner, rows in enumerate(owned)]
        with torch.random.fork_rng([self._device] if self._device.type == "cuda" else []):
            torch.manual_seed(seed)
            read = read_images(requests, executor.cameras, self._workers, self._device)
            for images, rows in zip(track(read, "features", len(requests)), owned, strict=False):
                texts = self._all.subtasks[rows].tolist()
                views, pointed = self._kept(rows, images)
                guides.append(self._guides(rows, pointed))
                features.append(executor.see(self._augmented(views), texts, guides[-1]).half())
        return torch.cat(features), torch.cat(guides)

    def _batch(
        self, rows: Rows, views: Tensor, guides: Tensor, random: np.random.Generator
    ) -> FlowBatch:
        every, actions = self._all, self._all.actions[rows]
        noise = random.standard_normal((_DRAWS, *actions.shape), np.float32)
        time = draw_times(random, (_DRAWS, len(rows), 1, 1))
        labels = every.ways[rows], every.is_on_the_way[rows], actions, every.counts[rows]
        arrays = map(torch.from_numpy, (every.states[rows], *labels, noise, time))
        return FlowBatch(every.subtasks[rows].tolist(), views, guides, *arrays)
