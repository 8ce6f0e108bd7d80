"""The calls that a planner is trained on, found by playing episodes through the real `Memory`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from robomem.core.planning import Context, Reply
from robomem.memory.strategies import Memory, MemorySettings
from robomem.training.labelled_episode import LabelledEpisode
from robomem.training.recipes import Mistakes, Recipe

_EPISODES_A_ROUND = 100
_LONGEST_STALL = 10  # frames


class TrainingCall(NamedTuple):
    episode: int  # its place among the episodes trained on
    context: Context[int]


def draw_calls(
    episodes: Sequence[LabelledEpisode], recipe: Recipe, random: np.random.Generator, count: int
) -> list[TrainingCall]:
    calls = [
        TrainingCall(at, context)
        for at in random.permutation(len(episodes))[:_EPISODES_A_ROUND]
        for context in replay(episodes[at], recipe.memory, recipe.mistakes, random)
    ]
    decisive = [episodes[at].is_decisive[context.window[-1]] for at, context in calls]
    nominates = [episodes[at].is_keyframe[list(seen.window[:-1])].any() for at, seen in calls]
    odds = np.where(decisive, recipe.decision_weight, 1.0)
    odds *= np.where(nominates, recipe.nomination_weight, 1.0)
    return [calls[at] for at in random.choice(len(odds), count, p=odds / odds.sum())]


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
