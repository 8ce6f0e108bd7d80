"""Moving each change of label to where a planner must make it.

A demonstration's label changes when the next motion starts, often after a pause. But in closed loop
the arm waits for the planner, and a planner that has learnt to wait for the arm never goes on. So a
pause takes the label of the motion after it.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from robomem.memory.subtask_rules import Segment

# The arm is still below this share of the speed that nine tenths of its path exceed.
_STILL_SHARE = 0.25


def moving_steps(states: Sequence[NDArray[np.float32]]) -> list[NDArray[np.bool_]]:
    """Whether the robot moves from each step of each episode to the next.

    If no state ever changes, as when there is none, nothing tells that it stands still.
    """
    moving = [np.ones(len(rows), bool) for rows in states]
    for size in {rows.shape[1] for rows in states}:
        own = {place: rows for place, rows in enumerate(states) if rows.shape[1] == size}
        scale = np.ptp([end(0) for rows in own.values() for end in (rows.min, rows.max)], axis=0)
        changes = (np.diff(rows, axis=0, append=rows[-1:]) for rows in own.values())
        speeds = [np.linalg.norm(change / (scale + 1e-3), axis=1) for change in changes]
        if (ranked := np.sort(np.concatenate(speeds))).any():
            slow = ranked[np.searchsorted(ranked.cumsum(dtype=float), 0.1 * ranked.sum())]
            for place, speed in zip(own, speeds, strict=True):
                moving[place] = speed > _STILL_SHARE * slow
    return moving


def is_wait(is_moving: NDArray[np.bool_]) -> bool:
    """Whether a subtask is mostly still, given its part of `moving_steps`."""
    return bool(4 * is_moving.sum() <= len(is_moving))


def without_pauses(
    segments: Sequence[Sequence[Segment]], moving: Sequence[NDArray[np.bool_]]
) -> list[list[Segment]]:
    """Each episode's segments, with the pause that ends one given to the next.

    Stillness that nearly always ends a subtask is part of it, as when a jug is held until it is
    empty. A wait keeps its length.
    """
    endings = [
        [_still_ending(is_moving[start : stop - 1]) for _, start, stop in episode]
        for episode, is_moving in zip(segments, moving, strict=True)
    ]
    by_label = defaultdict(list)
    for episode, lengths in zip(segments, endings, strict=True):
        for segment, length in zip(episode[:-1], lengths, strict=False):
            by_label[segment.label].append(length)
    usual = {label: round(np.quantile(lengths, 0.05)) for label, lengths in by_label.items()}
    return [_shifted(*pair, usual) for pair in zip(segments, endings, strict=True)]


def _still_ending(is_moving: NDArray[np.bool_]) -> int:
    """How many still steps end a subtask, or 0 if it is a wait."""
    return 0 if is_wait(is_moving) else int(is_moving[::-1].argmax())


def _shifted(
    segments: Sequence[Segment], endings: list[int], usual: dict[str, int]
) -> list[Segment]:
    shifted, start = [], 0
    for (label, _, stop), ending in zip(segments[:-1], endings, strict=False):
        shifted.append(Segment(label, start, stop - max(0, ending - usual[label])))
        start = shifted[-1].stop
    return [*shifted, segments[-1]._replace(start=start)]
