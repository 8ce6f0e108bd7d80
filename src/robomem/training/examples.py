"""A planner's training examples, made by playing demonstrations through the real `Memory`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robomem.core.planning import Context, Reply
from robomem.memory.strategies import Memory, MemorySettings
from robomem.models.planner_network import Features
from robomem.training.labelled_episode import LabelledEpisode
from robomem.training.recipes import Mistakes, Recipe

_EPISODES_A_ROUND = 100
_LONGEST_STALL = 10  # frames
_BATCHES_SORTED_TOGETHER = 3  # by length, which saves padding


@dataclass(frozen=True)
class Example:
    """Each array has a row for each frame of the context."""

    instruction: str
    context: Context[Features]
    subtasks: NDArray[np.int64]
    to_nominate: NDArray[np.bool_]
    next_features: Features  # of the frame that follows in the episode
    has_next: NDArray[np.bool_]


class _Moment(NamedTuple):
    episode: int
    context: Context[int]


class ExampleBatches:
    def __init__(
        self,
        episodes: Sequence[LabelledEpisode],
        features: Sequence[Features],
        subtasks: Sequence[str],
        recipe: Recipe,
    ) -> None:
        self._episodes, self._features, self._recipe = episodes, features, recipe
        numbers = {subtask: number for number, subtask in enumerate(subtasks)}
        self._labels = [np.array([numbers[text] for text in one.subtasks]) for one in episodes]

    def __call__(self, random: np.random.Generator, count: int) -> Iterator[list[Example]]:
        recipe, size = self._recipe, self._recipe.planner.batch_size
        moments = [
            _Moment(at, context)
            for at in random.permutation(len(self._episodes))[:_EPISODES_A_ROUND]
            for context in replay(self._episodes[at], recipe.memory, recipe.mistakes, random)
        ]
        decisive = [self._episodes[at].is_decisive[context.window[-1]] for at, context in moments]
        odds = np.where(decisive, recipe.decision_weight, 1.0)
        drawn = [moments[at] for at in random.choice(len(odds), count * size, p=odds / odds.sum())]
        for start in range(0, len(drawn), _BATCHES_SORTED_TOGETHER * size):
            group = drawn[start : start + _BATCHES_SORTED_TOGETHER * size]
            group.sort(key=lambda moment: len(moment.context.keyframes))
            for part in random.permutation(len(group) // size):
                yield [self._example(one, random) for one in group[part * size :][:size]]

    def _example(self, moment: _Moment, random: np.random.Generator) -> Example:
        episode, features = self._episodes[moment.episode], self._features[moment.episode]
        frames = np.array([*moment.context.keyframes, *moment.context.window])
        noise = random.standard_normal((len(frames), *features.shape[1:]), np.float32)
        seen = list(features[frames] + np.float32(self._recipe.mistakes.feature_noise) * noise)
        kept = len(moment.context.keyframes)
        return Example(
            instruction=episode.instruction,
            context=Context(seen[:kept], seen[kept:], moment.context.said),
            subtasks=self._labels[moment.episode][frames],
            # Of a frozen view, only the last copy is nominated.
            to_nominate=episode.to_nominate[frames] & (frames != np.append(frames[1:], -1)),
            next_features=features[np.minimum(frames + 1, len(episode) - 1)],
            has_next=frames + 1 < len(episode),
        )


def replay(
    episode: LabelledEpisode,
    settings: MemorySettings,
    mistakes: Mistakes,
    random: np.random.Generator,
) -> Iterator[Context[int]]:
    """The context at each frame, under a planner that is right but for the given mistakes."""
    repeats = np.ones(len(episode), int)
    for frame in episode.changes:
        if random.random() < mistakes.stall:
            repeats[min(frame + 1, len(episode) - 1)] += random.integers(1, _LONGEST_STALL)
    nominated = _imperfect_keyframes(episode, mistakes, random)
    memory: Memory[int] = Memory(settings)
    for frame in np.repeat(np.arange(len(episode)), repeats).tolist():
        memory.add(frame)
        context = memory.context()
        yield context
        positions = [at for at, seen in enumerate(context.window[:-1], 1) if seen in nominated]
        memory.record(Reply(episode.subtasks[frame], positions))


def _imperfect_keyframes(
    episode: LabelledEpisode, mistakes: Mistakes, random: np.random.Generator
) -> set[int]:
    """A change that would lose evidence is not made: it would teach the planner to guess."""
    frames = set(np.flatnonzero(episode.is_keyframe).tolist())
    shown = episode.shows[sorted(frames)].any(0)
    for frame in random.permutation(sorted(frames)).tolist():
        changed = frames - {frame}
        if random.random() >= mistakes.drop:
            shift = int(random.choice([-1, 1])) * (random.random() < mistakes.shift)
            changed.add(min(max(frame + shift, 0), len(episode) - 1))
        if np.all(episode.shows[sorted(changed)].any(0) >= shown):
            frames = changed
    return frames | set(np.flatnonzero(random.random(len(episode)) < mistakes.add).tolist())
