"""Ways to choose an episode's frames for training, other than playing it through a memory."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from robomem.core.planning import Context
from robomem.models.compact.calls import Features
from robomem.models.compact.recurrent import takes_a_step
from robomem.training.calls import call_weights
from robomem.training.labelled_episode import LabelledEpisode
from robomem.training.recipes import CompactRecipe

_RUNS, _RUN_LENGTHS = 4, (3, 7)
_MOST_LANDMARKS, _MOST_STRAYS, _SPARSE_STRAYS = 14, 6, 1
_LONGEST_STALL = 4  # frames


def subsequence(
    episode: LabelledEpisode,
    recipe: CompactRecipe,
    random: np.random.Generator,
    runs: int = _RUNS,
    newest: int | None = None,
) -> Context[int]:
    """What some memory or other might show: a few runs of frames, each like a window, and before
    them the evidence, some landmarks and cues, and some frames at random."""
    is_sparse = recipe.sparse_share > 0 and random.random() < recipe.sparse_share
    runs = 1 if is_sparse else runs
    odds = call_weights(episode, recipe) * episode.emphasis
    if newest is None:
        newest = int(random.choice(len(odds), p=odds / odds.sum()))
    odds = odds * [prompt == episode.prompts[newest] for prompt in episode.prompts]
    ends = [newest, *random.choice(len(odds), runs - 1, p=odds / odds.sum()).tolist()]
    chosen = {at for end in ends for at in range(end - random.integers(*_RUN_LENGTHS) + 1, end + 1)}

    changes = np.array(episode.changes)
    landmarks = np.concatenate([changes, changes - 1, np.flatnonzero(episode.is_event)])
    # With no evidence on record, the landmarks are all that can stand for it.
    share = random.choice([0.0] if is_sparse else [0.0, 0.3, 1.0]) if episode.shows.size else 1.0
    landmarks = random.permutation(landmarks[landmarks < max(ends)])
    chosen.update(landmarks[: round(share * _MOST_LANDMARKS) if episode.shows.size else None])
    # Until the question comes, a good memory holds the cues that will not be asked about too.
    cues = np.flatnonzero(episode.is_event)
    chosen.update(cues[random.random(len(cues)) < random.choice([0.0, 0.5, 1.0, 1.0])])
    strays = random.integers(1 + (_SPARSE_STRAYS if is_sparse else _MOST_STRAYS))
    chosen.update(random.choice(len(odds), strays, p=episode.balance / episode.balance.sum()))
    for shows in episode.shows.T:
        showing = np.flatnonzero(shows)
        if len(showing) and chosen.isdisjoint(showing.tolist()):
            chosen.add(random.choice(showing))
    frames = sorted(int(at) for at in chosen if 0 <= at <= max(ends))
    return Context([], _stalled(frames, episode, recipe, random))


def whole_episode(
    episode: LabelledEpisode, features: Features, recipe: CompactRecipe, random: np.random.Generator
) -> Context[int]:
    """The frames at which a recurrent planner takes a step."""
    frames, still_frames = [], 0
    for frame, is_new in enumerate(is_distinct(features)):
        is_still = not is_new and episode.prompts[frame] == episode.prompts[frame - 1]
        still_frames = still_frames + 1 if is_still else 0
        frames += [frame] * takes_a_step(still_frames)
    return Context([], _stalled(frames, episode, recipe, random))


def is_distinct(features: Features) -> NDArray[np.bool_]:
    """Whether each frame differs from the one before."""
    bits = features.view(f"u{features.itemsize}")  # which compare far sooner than half floats
    return np.append(True, (bits[1:] != bits[:-1]).any(1))


def is_halt(distinct: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Of the numbers of distinct frames: whether the scene then stood still."""
    return np.diff(distinct, append=distinct[-1] + 1) > 1


def _stalled(
    frames: Sequence[int],
    episode: LabelledEpisode,
    recipe: CompactRecipe,
    random: np.random.Generator,
) -> list[int]:
    starts = {change + 1 for change in episode.changes if random.random() < recipe.mistakes.stall}
    repeats = [1 + random.integers(1, _LONGEST_STALL) * (frame in starts) for frame in frames]
    return np.repeat(frames, repeats).tolist()
