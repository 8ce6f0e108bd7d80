"""The compact planner's training examples."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from robomem.core.errors import InputError
from robomem.core.planning import Context
from robomem.core.subtask import REST, WAIT
from robomem.models.compact.calls import Call, Features
from robomem.models.compact.description import PROPERTIES, CompactDescription, PlannerDescription
from robomem.training.calls import MemoryFeed, TrainingCall, draw_calls
from robomem.training.labelled_episode import LabelledEpisode
from robomem.training.planner.loading import load_batches
from robomem.training.planner.sequences import is_distinct, subsequence, whole_episode
from robomem.training.recipes import CompactRecipe

_BINS = 5  # of calls by their length, and of each by its things, which saves padding
_THING_NOISE = 0.25  # of `feature_noise`
_SEEN = 0.4
_LIKENESS = (0.25, 0.7)  # of an item that is not there, as a share of the one that is
_CONFUSED_PAIRS = 3
_FRAMES_TO_NOMINATE = 3


@dataclass(frozen=True)
class Example:
    """Each array has a row for each frame of the call."""

    call: Call
    subtasks: Sequence[str]
    weights: NDArray[np.float32]  # of each frame's subtask in the loss
    to_nominate: NDArray[np.bool_]
    is_cue: NDArray[np.bool_]
    next_features: Features  # of the frame that follows in the episode
    has_next: NDArray[np.bool_]


class Frames:
    """The episodes with their features, from which calls are made."""

    def __init__(
        self,
        episodes: Sequence[LabelledEpisode],
        features: Sequence[Features],
        description: CompactDescription,
        recipe: CompactRecipe,
    ) -> None:
        self.episodes, self.features, self.recipe = episodes, features, recipe
        self._scene_size: int | None = None
        if isinstance(description, PlannerDescription):
            self._scene_size, lexicon = description.architecture.features, description.lexicon
            self._items = np.flatnonzero(np.isin(lexicon.names, lexicon.items))
        elif recipe.confused_share:
            raise InputError("A planner of format 1 knows no items, so it takes no confused_share.")
        self.things = [int((self._things(one)[..., 0].max(0) > _SEEN).sum()) for one in features]

    def call(
        self, episode: int, frames: NDArray, random: np.random.Generator | None = None
    ) -> Call:
        """Under the newest frame's prompt. With a `random`, it is reworded and has noise."""
        features = self.features[episode][frames].astype(np.float32)
        prompts = [self.episodes[episode].prompts[frames[-1]]]
        if random:
            if self.recipe.confused_share and random.random() < self.recipe.confused_share:
                self._confuse(features, random)
            self._blur(features, random)
            prompts = self.episodes[episode].reworded(prompts, random)
        # A repeated frame stands for a stall, and is put one frame before its copy.
        order = np.arange(len(frames))
        times = np.minimum.accumulate((frames - order)[::-1])[::-1] + order
        ages = ((times[-1] - times) / self.recipe.memory.frame_hz).astype(np.float32)
        return Call(prompts * len(frames), features, ages)

    def _things(self, features: Features) -> Features:
        rest = features[:, self._scene_size :] if self._scene_size else features[:, :0]
        return rest.reshape(len(features), -1, len(PROPERTIES))

    def _confuse(self, features: Features, random: np.random.Generator) -> None:
        """One item is faintly seen as another too. The encoder does that to a few frames in a
        hundred, and an hour has hundreds of distractors."""
        things = self._things(features)
        seen = self._items[things[:, self._items, 0].max(0) > _SEEN]
        for _ in range(_CONFUSED_PAIRS if len(seen) > 1 else 0):
            real, other = random.choice(seen, 2, replace=False)
            likeness = things[:, real] * random.uniform(*_LIKENESS, (len(things), 1))
            is_absent = things[:, other, 0] < likeness[:, 0] / 2
            things[is_absent, other] = likeness[is_absent]

    def _blur(self, features: Features, random: np.random.Generator) -> None:
        """Most of it lasts for the whole call, as the effect of a light or a camera does."""
        spread, scene = self.recipe.feature_noise, features[:, : self._scene_size]
        things = self._things(features)
        seen = np.flatnonzero(things[..., 0].max(0) > _SEEN)
        lasting = random.uniform(0, 1.5) * spread
        scene += lasting * random.standard_normal(scene.shape[1], np.float32)
        scene += spread / 2 * random.standard_normal(scene.shape, np.float32)
        noise = random.standard_normal(
            (1 + len(features), len(seen), len(PROPERTIES) - 1), np.float32
        )
        noise = _THING_NOISE * (lasting * noise[0] + spread / 2 * noise[1:])
        things[:, seen, 1:] += things[:, seen, :1] * noise


class ExampleBatches:
    def __init__(
        self,
        frames: Frames,
        feed: MemoryFeed | None = None,
        workers: int = 0,
        hard: Callable[[np.random.Generator, int], list[TrainingCall]] | None = None,
    ) -> None:
        """`hard` draws the recipe's `hard_share` of the batches."""
        self._frames, self._feed, self._workers = frames, feed, workers
        self._recipe, self._hard = frames.recipe, hard

    def __call__(self, random: np.random.Generator, count: int) -> Iterable[list[Example]]:
        size = self._recipe.planner.batch_size
        hard = self._hard(random, int(self._recipe.hard_share * count) * size) if self._hard else []
        usual = self._draw(random, count * size - len(hard))
        orders = [
            (batch, are_hard)
            for calls, are_hard in ((usual, False), (hard, True))
            for batch in sorted_batches(calls, size, self._frames, random)
        ]
        orders = [orders[at] for at in random.permutation(len(orders))]
        return load_batches(self._batch, orders, random, self._workers)

    def _draw(self, random: np.random.Generator, count: int) -> list[TrainingCall]:
        episodes, features, recipe = self._frames.episodes, self._frames.features, self._recipe
        if recipe.examples == "memory":
            return draw_calls(episodes, recipe, random, count, self._feed)
        chosen = random.integers(len(episodes), size=count).tolist()
        if recipe.examples == "episodes":
            return [
                TrainingCall(at, whole_episode(episodes[at], features[at], recipe, random))
                for at in chosen
            ]
        return [TrainingCall(at, subsequence(episodes[at], recipe, random)) for at in chosen]

    def _batch(
        self, order: tuple[list[TrainingCall], bool], random: np.random.Generator
    ) -> list[Example]:
        calls, are_hard = order
        examples = [self._example(at, context, random) for at, context in calls]
        if are_hard:  # the decision alone counts, or the easy frames would drown it
            for example in examples:
                example.weights[:-1], example.weights[-1] = 0, 1
        return examples

    def _example(self, at: int, context: Context[int], random: np.random.Generator) -> Example:
        episode, recipe = self._frames.episodes[at], self._recipe
        frames, kept = np.array([*context.keyframes, *context.window]), len(context.keyframes)
        call = self._frames.call(at, frames, random)._replace(keyframes=kept, said=context.said)
        prompts = [episode.prompts[frame] for frame in frames]
        # No frame sees a later one, so each is a lesson of its own, above all after its neighbour.
        follows = np.diff(frames, prepend=-1) <= 1
        weights = np.where(follows, 1.0, 0.2) * np.equal(prompts, prompts[-1])
        if recipe.examples == "memory":
            weights[:-1] /= max(weights[:-1].sum(), 1)
        elif recipe.examples == "episodes":
            call = call._replace(prompts=episode.reworded(prompts, random))
            weights = episode.balance[frames] * np.where(episode.is_decisive[frames], 3.0, 1.0)
        weights = weights * episode.emphasis[frames]
        following = np.minimum(frames + 1, len(episode) - 1)
        return Example(
            call=call,
            subtasks=[episode.subtasks[frame] for frame in frames],
            weights=weights.astype(np.float32),
            # Of a frozen view, only the last copy is nominated.
            to_nominate=episode.to_nominate[frames] & (frames != np.append(frames[1:], -1)),
            is_cue=episode.is_cue[frames],
            next_features=self._frames.features[at][following if recipe.predictive_weight else []],
            has_next=frames + 1 < len(episode),
        )


def sorted_batches(
    calls: Sequence[TrainingCall], size: int, frames: Frames, random: np.random.Generator
) -> list[list[TrainingCall]]:
    """Calls of like length and with as many things go together."""
    batches = []
    for group in _runs(calls, _BINS * _BINS * size):
        group.sort(key=lambda call: len(call.context.keyframes) + len(call.context.window))
        for alike in _runs(group, _BINS * size):
            batches += _runs(sorted(alike, key=lambda call: frames.things[call.episode]), size)
    return [batches[at] for at in random.permutation(len(batches))]


def _runs(calls: Sequence[TrainingCall], size: int) -> list[list[TrainingCall]]:
    return [list(calls[at : at + size]) for at in range(0, len(calls), size)]


def with_motion(episode: LabelledEpisode, features: Features) -> LabelledEpisode:
    """What moves during a wait counts in full, or no cue would be learnt well enough to keep."""
    moved = np.convolve(is_distinct(features), np.ones(_FRAMES_TO_NOMINATE))[: len(episode)]
    return replace(episode, is_eventful=moved > 0)


def with_longer_rests(episode: LabelledEpisode) -> LabelledEpisode:
    """Each rest or wait ends a frame later, since only to end one early loses the episode."""
    subtasks = list(episode.subtasks)
    for change in episode.changes[1:]:
        if episode.subtasks[change - 1] in (str(REST), str(WAIT)):
            subtasks[change] = episode.subtasks[change - 1]
    return replace(episode, subtasks=tuple(subtasks))
