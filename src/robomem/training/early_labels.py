"""Moving each change of label to where a planner must make it."""

import numpy as np

from robomem.core.subtask import REST
from robomem.data.episode import Episode

_STILL = 0.05  # of the speed at which the arm covers most of its way
_LONGEST_PAUSE, _REST, _SETTLING = 2.5, 1.0, 0.25  # seconds


def labels_before_pauses(episode: Episode, fps: float) -> tuple[str, ...]:
    """The subtasks, with a pause before a motion labelled as that motion.

    Labels mostly change when the next motion starts. But in closed loop the arm waits for the
    planner, and one that has learnt to wait for the arm never goes on. A subtask in which the arm
    never moves is a wait, and keeps its length.
    """
    states = np.nan_to_num(episode.states)
    speeds = np.linalg.norm(np.diff(states, axis=0) / (np.ptp(states, axis=0) + 1e-3), axis=1)
    moves = np.flatnonzero(speeds * speeds.sum() > _STILL * np.square(speeds).sum())
    labels = list(episode.subtasks)
    for label, start, stop in episode.segments[:-1]:
        # The first steps may still hold the end of the motion before.
        if len(own := moves[(moves >= start + _SETTLING * fps) & (moves < stop - 1)]):
            halt = own[-1] + 1 + round(_REST * fps) * (label == str(REST))
            first = min(stop, max(halt, stop - round(_LONGEST_PAUSE * fps)))
            labels[first:stop] = [episode.subtasks[stop] or label] * (stop - first)
    return tuple(labels)
