"""Finding an episode's evidence from its labels alone: the frames that a reader's loss needs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from robomem.jobs.progress import track
from robomem.models.compact.network import PlannerNetwork
from robomem.training.labelled_episode import LabelledEpisode
from robomem.training.planner.examples import Frames
from robomem.training.planner.sequences import is_distinct, is_halt

_SURE_ENOUGH, _LEAST_GAIN = 0.12, 0.08  # in nats
_MOST_CANDIDATES, _MOST_FRAMES_A_DECISION, _SAME_MOMENT = 64, 4, 3


def with_attributed_evidence(frames: Frames, reader: PlannerNetwork) -> list[LabelledEpisode]:
    """The episodes, with what `reader` finds in place of any evidence and events on record."""
    episodes = []
    for at, episode in enumerate(track(frames.episodes, "evidence", len(frames.episodes))):
        with torch.inference_mode():
            shows = _attribute(frames, at, reader.eval())
        episodes.append(replace(episode, shows=shows, is_event=np.zeros_like(episode.is_event)))
    return episodes


def _attribute(frames: Frames, at: int, reader: PlannerNetwork) -> NDArray[np.bool_]:
    """At each new subtask that the reader doubts, add the earlier frame that helps most, until it
    is sure. The frames stay for the later subtasks, since a count needs them all together."""
    episode, length = frames.episodes[at], frames.recipe.memory.window_length
    distinct = np.flatnonzero(is_distinct(frames.features[at]))
    kept, pieces = list[int](), list[NDArray[np.bool_]]()

    def losses(additions: Sequence[list[int]], window: list[int]) -> NDArray[np.float32]:
        contexts = [[*sorted({*kept, *added} - {*window}), *window] for added in additions]
        reading = reader([frames.call(at, np.array(context)) for context in contexts])
        labels = [[episode.subtasks[frame] for frame in context] for context in contexts]
        return reader.errors(reading, labels)[0][:, -1].cpu().numpy()

    for change in episode.changes:
        newest = min(change + 1, len(episode) - 1)
        window = list(range(max(0, newest - length + 1), newest + 1))
        loss = losses([[]], window)[0]
        for _ in range(_MOST_FRAMES_A_DECISION):
            candidates = _candidates(distinct[distinct < window[0]], kept)
            if loss < _SURE_ENOUGH or not len(candidates):
                break
            gains = loss - losses([[one] for one in candidates.tolist()], window)
            if gains.max() < _LEAST_GAIN:
                break
            best = candidates[gains >= 0.95 * gains.max()][-1]  # the latest is not out of date
            alike = (np.abs(candidates - best) <= _SAME_MOMENT) & (gains >= 0.8 * gains.max())
            pieces.append(np.isin(np.arange(len(episode)), candidates[alike]))
            kept.append(int(best))
            loss -= gains[candidates == best][0]
    return np.array(pieces, bool).reshape(-1, len(episode)).T


def _candidates(earlier: NDArray[np.int64], kept: list[int]) -> NDArray[np.int64]:
    """If they are too many, first those at which the scene came to a halt, then an even spread."""
    if len(earlier) > _MOST_CANDIDATES:
        halts = earlier[is_halt(earlier)][:_MOST_CANDIDATES]
        spread = np.linspace(0, len(earlier) - 1, _MOST_CANDIDATES - len(halts)).astype(int)
        earlier = np.union1d(halts, earlier[spread])
    return np.setdiff1d(earlier, kept)
