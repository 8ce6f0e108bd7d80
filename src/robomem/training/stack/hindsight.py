"""Which frames a memory needed to keep, as the encoder's forecasts and the later labels tell.

A frame is needed if it foretells a phrase that comes true, and the frames after it no longer do:
the last sight of a lamp before it goes out, or of a motion before it ends. While the robot waits,
what the frame adds to those after it must also be right on the whole. That leaves out the empty
scene between two events, and an event with the right place but the wrong thing. No fact of the
simulator's is used.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.signal import find_peaks

from robomem.models.forecast import LATER, NOW, SOON
from robomem.training.stack.sequences import FrameSequence

_FALL = 0.35  # in probability: by this much a forecast must fade
_CLEAR = 0.8  # the share of its peak at which a forecast is still as good as there
_FOLLOWING, _ADDED = 40, 0.25  # the frames that one is compared with, and the rise that counts
_GAIN, _SUREST = 0.4, 0.98  # the least gain that counts, in nats; no forecast is taken as surer
_SUBTASKS = 12  # for how many subtasks a frame stays needed, once its phrase has come


class Hindsight(NamedTuple):
    """The arrays have a row for each frame."""

    needed: NDArray[np.float64]  # for how many seconds. It is infinite if to the episode's end
    is_lure: NDArray[np.bool_]  # it would have been needed, had its forecast come true


def hindsight_of(sequence: FrameSequence, features: NDArray[np.floating]) -> Hindsight:
    targets, stages = sequence.targets, sequence.stages
    forecasts = features[:, : targets[0].size].reshape(-1, *targets.shape[1:]).astype(float)
    forecasts[:, SOON] = 0  # it says nothing that the other rows do not
    ends = np.append(sequence.seconds[sequence.starts], np.full(_SUBTASKS + 1, np.inf))
    true, false = [], []
    for row, phrase in np.argwhere(np.ptp(forecasts, axis=0) >= _FALL).tolist():
        for first, last in _sightings(forecasts[:, row, phrase]):
            if not targets[stages[first] : stages[last] + 1, row, phrase].any():
                false.append((last, first, 1.0))
                continue
            # A name that only a request has is needed to the end.
            due = stages[first] + np.append(targets[stages[first] :, NOW, phrase], 1).argmax()
            true.append((last, first, ends[due + _SUBTASKS]))
    until = _fewest_frames(true, len(sequence))
    is_lure = (_fewest_frames(false, len(sequence)) > 0) & (until == 0)
    for frame in np.flatnonzero(((until > 0) | is_lure) & sequence.is_waiting).tolist():
        gain = _gain(forecasts[frame:][: 1 + _FOLLOWING, LATER:], targets[stages[frame], LATER:])
        if gain < _GAIN:
            until[frame], is_lure[frame] = 0, gain < -2 * _GAIN
    return Hindsight((until - sequence.seconds).clip(min=0), is_lure)


def _gain(forecasts: NDArray[np.float64], target: NDArray[np.float32]) -> float:
    """How much likelier the truth is by what the first frame foretells and the others do not."""
    own, usual = (one.clip(1 - _SUREST, _SUREST) for one in (forecasts[0], forecasts[1:].mean(0)))
    ratios = np.where(target > 0.5, own / usual, (1 - own) / (1 - usual))
    return float(np.log(ratios[own - usual > _ADDED]).sum())


def _sightings(forecast: NDArray[np.float64]) -> Iterator[tuple[int, int]]:
    """The first and last frame of each stretch in which a forecast is clear before it fades."""
    peaks, _ = find_peaks(np.append(0, forecast), prominence=_FALL)
    for peak in (peaks - 1).tolist():
        unclear = np.flatnonzero(forecast < _CLEAR * forecast[peak])
        yield unclear[unclear < peak].max(initial=-1) + 1, unclear[unclear > peak][0] - 1


def _fewest_frames(stretches: list[tuple[int, int, float]], count: int) -> NDArray[np.float64]:
    """Choose a frame in each `(last, first, value)`, and give it their greatest value."""
    values, chosen = np.zeros(count), -1
    for last, first, value in sorted(stretches):
        chosen = chosen if chosen >= first else last
        values[chosen] = max(values[chosen], value)
    return values
