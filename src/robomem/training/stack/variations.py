"""Varying a demonstration into an episode that an imperfect planner and executor might have made.

A reader that has met only perfect episodes is lost after its own first slip.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from robomem.training.stack.hindsight import Hindsight
from robomem.training.stack.sequences import FrameSequence

_DROPPED, _FROZEN = 0.05, 0.01  # shares of the frames in which the robot moves
_STALLS = (0, 0, 0, 1, 1, 2, 3, 5, 9)  # frames for which a subtask's start is held
_STALL_PLACES = (-3, -2, -1, 0, 0, 0, 0, 1, 1, 2)  # in frames from that start
_NEAR_A_CHANGE, _BEFORE, _AFTER = 3.0, 2, 4  # how much more frames count there, and which
_MISSED, _MOVED, _DOUBLED = 0.02, 0.1, 0.15  # of keyframes
# An episode draws one of each: how many frames are nominated at random, and what share of lures.
_NEEDLESS, _LURED = (0, 0, 0, 1, 1, 2, 3, 8), (0.0, 0.1, 0.3, 1.0)
_MISSPOKEN = 0.01  # of frames


@dataclass(frozen=True, eq=False)
class Variation:
    """The arrays have a row for each frame that the memory is given."""

    sequence: FrameSequence
    rows: NDArray[np.int64]  # of the sequence
    stages: NDArray[np.int64]
    needed: NDArray[np.float64]  # the seconds for which a memory should keep it
    is_keyframe: NDArray[np.bool_]  # the planner should nominate it
    is_nominated: NDArray[np.bool_]  # it does
    said: NDArray[np.int64]  # the stage whose subtask it says if called
    weights: NDArray[np.float64]  # how often the frame is drawn as a call
    wording: int = 0

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def is_opening(self) -> NDArray[np.bool_]:
        return _is_opening(self.sequence, self.rows, self.stages)

    def is_borderline(self, frame: int) -> bool:
        """Whether a frame is so near a change of subtask that its label could be either."""
        near = self.stages[max(0, frame - 1) : frame + 2]
        return bool(near[0] != near[-1])

    def prompt(self, frame: int) -> str:
        own = self.sequence.prompts[self.rows[frame]]
        wordings: Sequence[str] = self.sequence.paraphrases.get(own, (own,))
        return wordings[self.wording % len(wordings)]


def draw_variation(
    sequence: FrameSequence,
    hindsight: Hindsight,
    random: np.random.Generator,
    once: NDArray[np.bool_] | bool = False,
) -> Variation:
    """Its keyframes are those of the recipe's rule, and those needed of what is shown in a wait.

    With no rule, they are all the frames that were needed. The frames that `once` marks are neither
    dropped nor repeated.
    """
    rows, stages = _draw_rows(sequence, random, once)
    count = len(rows)
    # A keyframe that was dropped passes to the next frame, and one that is held counts once.
    is_keyframe = np.zeros(count, bool)
    marked = np.searchsorted(rows, np.flatnonzero(sequence.is_keyframe))
    is_keyframe[marked.clip(max=count - 1)] = True
    # A needed frame is the last to show something, so it passes to the one before.
    needed, is_lure = np.zeros(count), np.zeros(count, bool)
    last_played = np.searchsorted(rows, np.arange(len(sequence)), side="right") - 1
    np.maximum.at(needed, last_played, hindsight.needed)
    is_lure[last_played[hindsight.is_lure]] = True
    counts = sequence.is_waiting[rows] | (not sequence.is_keyframe.any())
    is_keyframe |= counts & (needed > 0)
    is_near = _is_opening(sequence, rows, stages)
    is_near |= stages != stages[(np.arange(count) + _BEFORE).clip(max=count - 1)]
    weights = np.where(is_near & sequence.is_labelled[rows], _NEAR_A_CHANGE, sequence.weights[rows])
    nominated = _nominated(is_keyframe, counts & is_lure, random)
    said, wording = _said(sequence, rows, random), int(random.integers(2**31))
    return Variation(sequence, rows, stages, needed, is_keyframe, nominated, said, weights, wording)


def _is_opening(
    sequence: FrameSequence, rows: NDArray[np.int64], stages: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Whether each frame is among the first of its subtask, or in the stall before them."""
    return rows - sequence.starts[stages] < _AFTER


def _draw_rows(
    sequence: FrameSequence, random: np.random.Generator, once: NDArray[np.bool_] | bool
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The frames to play, and the stage that each is labelled with. Some are dropped or frozen.

    Above all, the arm stands still around a change of subtask, under the new label. That is how it
    waits for a planner that is late, which no demonstration shows. What happens while the robot
    waits is not its doing, and keeps its pace.
    """
    count, starts, is_acting = len(sequence), sequence.starts, ~sequence.is_waiting
    repeats = (sequence.is_regular & ~(is_acting & (random.random(count) < _DROPPED))).astype(int)
    repeats += is_acting * (random.random(count) < _FROZEN) * random.integers(1, 3, count)
    held = (starts + random.choice(_STALL_PLACES, len(starts))).clip(0, count - 1)
    held = np.where(is_acting[held], held, starts)
    repeats[held] += random.choice(_STALLS, len(starts)) * is_acting[held]
    repeats = np.where(once, sequence.is_regular, repeats)
    repeats[0] = max(repeats[0], 1)
    rows = np.repeat(np.arange(count), repeats)
    stages, frames_held = sequence.stages[rows], np.arange(len(rows)) - np.searchsorted(rows, rows)
    # An arm that has stopped for long just short of a subtask's end has finished it.
    prompts = sequence.prompts
    is_same = [prompts[one] == prompts[start] for one, start in zip(held, starts, strict=True)]
    stages += np.isin(rows, held[(held < starts) & is_same]) & (frames_held > 2)
    return rows, np.maximum.accumulate(stages)


def _nominated(
    is_keyframe: NDArray[np.bool_], is_lure: NDArray[np.bool_], random: np.random.Generator
) -> NDArray[np.bool_]:
    count, keyframes = len(is_keyframe), np.flatnonzero(is_keyframe)
    keyframes = keyframes[random.random(len(keyframes)) > _MISSED]
    moves = random.choice([-2, -1, -1, 1, 1, 2], len(keyframes))
    chance = random.random(len(keyframes))
    keyframes = np.append(
        keyframes[chance > _MOVED], (keyframes + moves)[chance < _MOVED + _DOUBLED]
    )
    is_nominated = is_lure & (random.random(count) < random.choice(_LURED))
    is_nominated[random.integers(count, size=random.choice(_NEEDLESS))] = True
    is_nominated[keyframes.clip(0, count - 1)] = True
    return is_nominated


def _said(
    sequence: FrameSequence, rows: NDArray[np.int64], random: np.random.Generator
) -> NDArray[np.int64]:
    """The planner is late or early with each change, and now and then says something else."""
    changes = np.searchsorted(rows, sequence.starts[1:])
    settled = np.searchsorted(rows, sequence.starts[1:] + 2)
    heard = np.sort(random.integers(changes - 1, settled + 1))
    said = np.searchsorted(heard, np.arange(len(rows)), side="right")
    slips = random.integers(len(sequence.spellings), size=len(rows))
    return np.where(random.random(len(rows)) < _MISSPOKEN, slips, said)
