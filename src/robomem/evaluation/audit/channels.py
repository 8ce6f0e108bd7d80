"""Attacks on recorded episodes: answering from one channel, or keeping events blindly.

Each is made from training episodes, and then says whether it wins another episode. Like `blind`, it
is given every step that is no memory decision.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from robomem.core.conventions import Array
from robomem.core.subtask import Subtask
from robomem.evaluation.audit.forest import Forest
from robomem.evaluation.audit.recording import Question, Recording

_MOST_ROWS = 2000  # that a forest is fitted to

Priority: TypeAlias = Callable[[Recording], Array]  # a number for each of its events


class ChannelReader:
    """Learns to make each decision from the instruction and some fields of its `Question`."""

    def __init__(self, training: Sequence[Recording], *fields: str) -> None:
        self._fields = ("prompt", *fields)
        questions = [question for recording in training for question in recording.questions]
        questions = [questions[row] for row in _some_rows(len(questions))]
        parts = (part for asked in questions for option in asked.options for part in _parts(option))
        self._parts = {part: column for column, part in enumerate(dict.fromkeys(parts))}
        # Which verb, thing and place the answer has, among those that the options have.
        targets = [self._rows([q.answer])[0] - self._rows(q.options).mean(0) for q in questions]
        self._forest = Forest(self._blocks(questions), np.array(targets))

    def wins(self, recording: Recording) -> bool:
        return all(self._choice(question) == question.answer for question in recording.questions)

    def _choice(self, question: Question) -> Subtask:
        (merits,) = self._forest.predict(self._blocks([question]))
        return question.options[(self._rows(question.options) @ merits).argmax()]

    def _blocks(self, questions: Sequence[Question]) -> list[Array]:
        return [np.array([getattr(asked, name) for asked in questions]) for name in self._fields]

    def _rows(self, subtasks: Sequence[Subtask]) -> Array:
        rows = np.zeros((len(subtasks), len(self._parts)))
        for row, subtask in zip(rows, subtasks, strict=True):
            row[[self._parts[part] for part in _parts(subtask) if part in self._parts]] = 1
        return rows


def wins_by_keeping(priority: Priority, capacity: int, recording: Recording) -> bool:
    """Whether `perfect-reader` wins with a frame of each of the events of highest priority."""
    order = np.argsort(-priority(recording), kind="stable").tolist() if recording.events else []
    ranked = [recording.events[index].step for index in order]
    return all(
        decision.position in recording.lucky
        or not decision.missing([step for step in ranked if step <= decision.step][:capacity])
        for decision in recording.evidence
    )


def lateness(recording: Recording) -> Array:
    return np.array([event.step for event in recording.events])


def oddness(recording: Recording) -> Array:
    """How far each event's frame is from the one that is most like it."""
    pixels = np.array([event.pixels for event in recording.events], float)
    distances = cdist(pixels, pixels, "sqeuclidean")
    np.fill_diagonal(distances, distances.max())
    return np.asarray(distances.min(axis=1))


def learned_priority(training: Sequence[Recording]) -> Priority:
    """Learns which events a decision will need, from their frames and times alone."""
    training = [recording for recording in training if recording.events]
    if not training:
        return lateness
    needed = np.concatenate([_is_needed(recording) for recording in training])
    rows = _some_rows(len(needed))
    blocks = zip(*map(_event_blocks, training), strict=True)
    forest = Forest([np.concatenate(block)[rows] for block in blocks], needed[rows, None])
    return lambda recording: forest.predict(_event_blocks(recording))[:, 0]


def _event_blocks(recording: Recording) -> list[Array]:
    steps, numbers = lateness(recording), np.arange(len(recording.events))
    gaps = np.diff(steps, prepend=0), np.diff(steps, append=steps[-1])
    context = np.column_stack([steps, numbers, numbers[::-1], *gaps, oddness(recording)])
    return [context, np.array([event.pixels for event in recording.events])]


def _is_needed(recording: Recording) -> Array:
    pieces = {piece for decision in recording.evidence for piece in decision.pieces}
    steps = lateness(recording)
    return np.array([any(piece.is_shown_by([step]) for piece in pieces) for step in steps])


def _parts(subtask: Subtask) -> tuple[object, ...]:
    return subtask, subtask.verb, (subtask.verb, subtask.thing), (subtask.target,)


def _some_rows(count: int) -> NDArray[np.int64]:
    return np.random.default_rng(0).permutation(count)[:_MOST_ROWS]
