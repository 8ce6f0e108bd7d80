"""An episode's labels, at the frames that memory takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from robomem.core.errors import InputError
from robomem.data.episode import Episode
from robomem.data.keyframes import KeyframeRule
from robomem.data.store.demonstration import Demonstration, planner_labels
from robomem.training.early_labels import labels_before_pauses

_FRAMES_AROUND_A_CHANGE = (2, 4)  # before and after
_FRAMES_UNTIL_A_CHOICE_SHOWS = 8  # the pause at rest, and the start of the motion
# In frames. With only the nearest frame to nominate, a keyframe that fell midway between two would
# be a doubtful case for both, and be missed.
_NOMINATION_REACH = 0.8
_LONGEST_MOTION = 20  # frames
_MEMORY_DECISION_WEIGHT = 3.0


@dataclass(frozen=True, eq=False)
class LabelledEpisode:
    """Each array has a row for each frame."""

    index: int  # in its dataset
    task: str
    prompts: tuple[str, ...]
    subtasks: tuple[str, ...]
    is_keyframe: NDArray[np.bool_]
    to_nominate: NDArray[np.bool_]
    is_decisive: NDArray[np.bool_]  # near a change of subtask or a memory decision
    is_evident: NDArray[np.bool_]  # the frame alone tells the subtask, but for its ordinal
    is_event: NDArray[np.bool_]  # a demonstrator acts
    shows: NDArray[np.bool_]  # a column for each piece of evidence
    truth: NDArray[np.float32]  # what the frame depicts, for pretraining the encoder only
    paraphrases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # of each prompt
    is_eventful: NDArray[np.bool_] | bool = False  # it counts in full, even in a long wait
    subtasks_cut: int = 0  # of its plan, after its last frame

    def __len__(self) -> int:
        return len(self.subtasks)

    @property
    def changes(self) -> list[int]:
        return _changes(self.subtasks)

    @cached_property
    def subtasks_left(self) -> NDArray[np.int64]:
        """How many follow each frame's own."""
        begun = np.searchsorted(self.changes, np.arange(len(self)), side="right")
        return len(self.changes) + self.subtasks_cut - begun

    def reworded(self, prompts: Sequence[str], random: np.random.Generator) -> list[str]:
        """Some of its prompts, all in one wording that is drawn anew."""
        share = random.random()
        pools = (self.paraphrases.get(prompt, (prompt,)) for prompt in prompts)
        return [pool[int(share * len(pool))] for pool in pools]

    @cached_property
    def is_cue(self) -> NDArray[np.bool_]:
        """A demonstrator acts, then or a frame before or after."""
        return with_neighbours(self.is_event)

    @cached_property
    def balance(self) -> NDArray[np.float64]:
        """Weights under which a long wait counts for no more than one motion."""
        lengths = np.diff([*self.changes, len(self)])
        weights = np.repeat(np.minimum(1.0, _LONGEST_MOTION / lengths), lengths)
        return np.where(self.is_decisive | self.is_eventful, 1.0, weights)

    @cached_property
    def emphasis(self) -> NDArray[np.float64]:
        """Weights that favour the few frames at which only memory can tell the subtask."""
        return np.where(self.is_decisive & ~self.is_evident, _MEMORY_DECISION_WEIGHT, 1.0)


def label_episode(
    index: int,
    episode: Episode,
    fps: float,
    stride: int,
    rule: KeyframeRule | None,
    with_scene: bool = True,
) -> LabelledEpisode:
    """`truth` is the robot's state and, `with_scene`, a demonstration's snapshot."""
    if not all(planner_labels(episode)[::stride]):
        raise InputError(f"A planner needs a subtask at each step, and {episode.name} lacks some.")
    subtasks = (
        episode.due_subtasks
        if isinstance(episode, Demonstration)
        else labels_before_pauses(episode, fps)
    )[::stride]
    count = len(subtasks)
    is_keyframe, is_decisive = np.zeros(count, bool), np.zeros(count, bool)
    keyframes = np.array(rule(episode, fps) if rule else [], int) / stride
    is_keyframe[np.minimum(keyframes.round().astype(int), count - 1)] = True
    is_near = (np.abs(np.arange(count)[:, None] - keyframes) < _NOMINATION_REACH).any(1)
    before, after = _FRAMES_AROUND_A_CHANGE
    for frame in [*_changes(subtasks), *(one.step // stride for one in episode.decisions)]:
        is_decisive[max(0, frame - before) : frame + after] = True
    is_evident = np.ones(count, bool)
    for frame in (one.step // stride for one in episode.decisions):
        is_evident[max(0, frame - before) : frame + _FRAMES_UNTIL_A_CHOICE_SHOWS] = False

    pieces = [piece for decision in episode.decisions for piece in decision.evidence]
    shows = np.zeros((count, len(pieces)), bool)
    for column, piece in enumerate(pieces):
        for start, stop in piece.visible:
            shows[-(-start // stride) : -(-stop // stride), column] = True
        for start, _ in () if shows[:, column].any() else piece.visible:  # too brief for any frame
            shows[start // stride : start // stride + 2, column] = True
    is_event = np.isin(np.arange(count), np.round(np.array(episode.events) / stride))

    truth = episode.states[::stride].copy()
    if with_scene and isinstance(episode, Demonstration):
        truth = np.hstack([truth, list(episode.scene.at(range(0, len(episode), stride)))])
    return LabelledEpisode(
        index=index,
        task=episode.task,
        prompts=tuple(episode.prompt_at(stride * frame) for frame in range(count)),
        subtasks=subtasks,
        is_keyframe=is_keyframe,
        to_nominate=is_keyframe | is_near,
        is_decisive=is_decisive,
        is_evident=is_evident,
        is_event=is_event,
        shows=shows,
        truth=truth,
    )


def with_neighbours(is_marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The marked frames, and the one to either side of each."""
    return np.convolve(is_marked, np.ones(3))[1:-1] > 0


def _changes(subtasks: tuple[str, ...]) -> list[int]:
    return [at for at, subtask in enumerate(subtasks) if not at or subtask != subtasks[at - 1]]
