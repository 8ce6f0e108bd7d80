"""An episode's labels, at the frames that memory takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from robomem.core.errors import InputError
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode, step_labels
from robomem.data.keyframes import DEFAULT_PHYSICAL_RULE, KeyframeRule, SubtaskRule
from robomem.data.store.demonstration import Demonstration, planner_labels
from robomem.memory.subtask_rules import find_segments
from robomem.training.stack.pauses import without_pauses
from robomem.training.vlm.recipes import VlmRecipe

_FRAMES_AROUND_A_CHANGE = (2, 4)  # before and after
_FRAMES_UNTIL_A_CHOICE_SHOWS = 8  # the pause at rest, and the start of the motion
# In frames. With only the nearest frame to nominate, a keyframe that fell midway between two would
# be a doubtful case for both, and be missed.
_NOMINATION_REACH = 0.8
_LONGEST_MOTION = 20  # frames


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
    shows: NDArray[np.bool_]  # a column for each piece of evidence
    states: NDArray[np.float32]
    truth: NDArray[np.float32]  # the true state, for pretraining the projector only
    subtasks_cut: int = 0  # of its plan, after its last frame

    def __len__(self) -> int:
        return len(self.subtasks)

    @property
    def changes(self) -> list[int]:
        return [segment.start for segment in find_segments(self.subtasks)]

    @cached_property
    def subtasks_left(self) -> NDArray[np.int64]:
        """How many follow each frame's own."""
        begun = np.searchsorted(self.changes, np.arange(len(self)), side="right")
        return len(self.changes) + self.subtasks_cut - begun

    @cached_property
    def balance(self) -> NDArray[np.float64]:
        """Weights under which a long wait counts for no more than one motion."""
        lengths = np.diff([*self.changes, len(self)])
        return np.repeat(np.minimum(1.0, _LONGEST_MOTION / lengths), lengths)


def label_episodes(
    dataset: Dataset, indices: Sequence[int], recipe: VlmRecipe, rules: Path | None = None
) -> list[LabelledEpisode]:
    """`rules` is a MemER rule file, for the subtask rule."""
    rule: KeyframeRule | None = DEFAULT_PHYSICAL_RULE if recipe.keyframe_rule else None
    if recipe.keyframe_rule == "subtask":
        rule = SubtaskRule.read(rules)
    elif rules:
        raise InputError(f"--rules is for the subtask rule, which {recipe.name!r} does not use.")
    episodes, stride = (
        [dataset.episode(at) for at in indices],
        recipe.memory.stride(dataset.true_fps),
    )
    labels = [planner_labels(episode) for episode in episodes]
    for episode, own in zip(episodes, labels, strict=True):
        if not all(own[::stride]):
            raise InputError(f"Each step needs a subtask, and {episode.name} lacks some.")
    if not isinstance(episodes[0], Demonstration):  # which says when each subtask fell due
        states = [np.nan_to_num(episode.states) for episode in episodes]
        labels = list(map(step_labels, without_pauses(list(map(find_segments, labels)), states)))
    labelled = [
        _labelled(index, episode, own[::stride], stride, rule(episode, dataset.fps) if rule else [])
        for index, episode, own in zip(indices, episodes, labels, strict=True)
    ]
    if rule and not any(episode.is_keyframe.any() for episode in labelled):
        raise InputError(f"No keyframe is found in {dataset.root}. Give --rules for its labels.")
    return labelled


def _labelled(
    index: int, episode: Episode, subtasks: tuple[str, ...], stride: int, key_steps: Sequence[int]
) -> LabelledEpisode:
    """`truth` is the robot's state and, in a demonstration, the scene's."""
    count = len(subtasks)
    is_keyframe, is_decisive = np.zeros(count, bool), np.zeros(count, bool)
    keyframes = np.array(key_steps, int) / stride
    is_keyframe[np.minimum(keyframes.round().astype(int), count - 1)] = True
    is_near = (np.abs(np.arange(count)[:, None] - keyframes) < _NOMINATION_REACH).any(1)
    before, after = _FRAMES_AROUND_A_CHANGE
    decisions = [decision.step // stride for decision in episode.decisions]
    for frame in [*(segment.start for segment in find_segments(subtasks)), *decisions]:
        is_decisive[max(0, frame - before) : frame + after] = True
    is_evident = np.ones(count, bool)
    for frame in decisions:
        is_evident[max(0, frame - before) : frame + _FRAMES_UNTIL_A_CHOICE_SHOWS] = False

    pieces = [piece for decision in episode.decisions for piece in decision.evidence]
    shows = np.zeros((count, len(pieces)), bool)
    for column, piece in enumerate(pieces):
        for start, stop in piece.visible:
            shows[-(-start // stride) : -(-stop // stride), column] = True
        for start, _ in () if shows[:, column].any() else piece.visible:  # too brief for any frame
            shows[start // stride : start // stride + 2, column] = True

    truth = episode.states[::stride].copy()
    if isinstance(episode, Demonstration):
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
        shows=shows,
        states=episode.states[::stride],
        truth=truth,
    )
