"""The calls that a planner is trained on, found by playing episodes through its memory."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import Image
from robomem.core.planning import Context
from robomem.core.protocols import Memory
from robomem.memory.settings import MemorySettings
from robomem.memory.working_memory import WorkingMemory
from robomem.training.labelled_episode import LabelledEpisode
from robomem.training.recipes import Mistakes, Recipe

_LEAST_EPISODES, _CALLS_AN_EPISODE = 100, 16  # that are played for one draw
_LONGEST_STALL = 10  # frames


class TrainingCall(NamedTuple):
    episode: int  # its place among the episodes trained on
    context: Context[int]


class MemoryFeed(NamedTuple):
    """A user's memory, and what its frames carry. The built-in ones look at neither."""

    memory: Memory
    content: Callable[[LabelledEpisode, int], tuple[Mapping[str, Image], Any]]  # images, encoding


def draw_calls(
    episodes: Sequence[LabelledEpisode],
    recipe: Recipe,
    random: np.random.Generator,
    count: int,
    feed: MemoryFeed | None = None,
) -> list[TrainingCall]:
    played = max(_LEAST_EPISODES, count // _CALLS_AN_EPISODE)
    calls = [
        TrainingCall(at, context)
        for at in random.permutation(len(episodes))[:played]
        for context in replay(episodes[at], recipe.memory, recipe.mistakes, random, feed)
    ]
    weights = {at: call_weights(episodes[at], recipe) for at in {call.episode for call in calls}}
    odds = np.array([weights[at][context.window[-1]] for at, context in calls])
    if recipe.nomination_weight != 1:
        nominates = [episodes[at].is_keyframe[list(seen.window[:-1])].any() for at, seen in calls]
        odds *= np.where(nominates, recipe.nomination_weight, 1.0)
    return [calls[at] for at in random.choice(len(odds), count, p=odds / odds.sum())]


def call_weights(episode: LabelledEpisode, recipe: Recipe) -> NDArray[np.float64]:
    """How often each frame is drawn as a call's newest."""
    return np.where(episode.is_decisive, recipe.decision_weight, episode.balance)


def replay(
    episode: LabelledEpisode,
    settings: MemorySettings,
    mistakes: Mistakes,
    random: np.random.Generator,
    feed: MemoryFeed | None = None,
) -> Iterator[Context[int]]:
    """The context at each frame, under a planner that is right but for the given mistakes."""
    repeats = np.ones(len(episode), int)
    for frame in episode.changes:
        if random.random() < mistakes.stall:
            repeats[min(frame + 1, len(episode) - 1)] += random.integers(1, _LONGEST_STALL)
    nominated = _imperfect_keyframes(episode, mistakes, random)
    feed = feed or MemoryFeed(settings.built_in_memory(), lambda episode, frame: ({}, None))
    memory, said = WorkingMemory(feed.memory, settings), tuple[str, ...]()
    memory.reset()
    frames = np.repeat(np.arange(len(episode)), repeats).tolist()  # by their number in memory
    for number, frame in enumerate(frames):
        memory.add(number / settings.frame_hz, *feed.content(episode, frame))
        kept = [frames[one.number] for one in memory.recall(episode.prompts[frame])]
        yield Context(kept, [frames[one.number] for one in memory.window], said)
        for seen in list(memory.window)[:-1] if settings.takes_nominations else ():
            seen.nominated += frames[seen.number] in nominated
        if settings.text and said[-1:] != (episode.subtasks[frame],):
            said += (episode.subtasks[frame],)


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
