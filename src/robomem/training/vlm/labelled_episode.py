"""An episode's labels, at the frames that memory takes.

They come from the instruction, the subtask labels and the robot's own state and actions, which any
recording has. A store gives the same ones as its export.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from robomem.core.errors import InputError
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode, step_labels
from robomem.data.keyframes import DEFAULT_PHYSICAL_RULE, KeyframeRule, SubtaskRule
from robomem.data.store.demonstration import planner_labels
from robomem.memory.subtask_rules import Segment, find_segments
from robomem.training.stack.pauses import moving_steps, without_pauses
from robomem.training.vlm.recipes import VlmRecipe

_FRAMES_AROUND_A_CHANGE = (2, 4)  # before and after
# In frames. With only the nearest frame to nominate, a keyframe that fell midway between two would
# be a doubtful case for both, and be missed.
_NOMINATION_REACH = 0.8
_LONGEST_MOTION = 20  # frames
_LEAST_MOTION = 0.02  # of the range that each number of the state covers in the dataset


@dataclass(frozen=True, eq=False)
class LabelledEpisode:
    """Each array has a row for each frame."""

    index: int  # in its dataset
    task: str
    prompts: tuple[str, ...]
    subtasks: tuple[str, ...]
    plan: tuple[str, ...]  # the subtasks in order, with any that follow the last frame
    is_keyframe: NDArray[np.bool_]
    to_nominate: NDArray[np.bool_]
    is_waiting: NDArray[np.bool_]  # the robot has not moved since the subtask began
    states: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.subtasks)

    @cached_property
    def changes(self) -> list[int]:
        """The first frame of each subtask."""
        return [segment.start for segment in find_segments(self.subtasks)]

    @cached_property
    def stages(self) -> NDArray[np.int64]:
        """The place of each frame's subtask in the plan."""
        return np.searchsorted(self.changes, np.arange(len(self)), side="right") - 1

    @cached_property
    def is_near_a_change(self) -> NDArray[np.bool_]:
        is_near, (before, after) = np.zeros(len(self), bool), _FRAMES_AROUND_A_CHANGE
        for frame in self.changes:
            is_near[max(0, frame - before) : frame + after] = True
        return is_near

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
    episodes = [_as_recorded(dataset.episode(at)) for at in indices]
    stride = recipe.memory.stride(dataset.true_fps)
    for episode in episodes:
        if not all(episode.subtasks[::stride]):
            raise InputError(f"Each step needs a subtask, and {episode.name} lacks some.")
    states = [np.nan_to_num(episode.states) for episode in episodes]
    if len(sizes := {own.shape[1] for own in states}) > 1:
        raise InputError(
            f"One planner serves one robot, but the states have {min(sizes)} and {max(sizes)} "
            "numbers. Choose --tasks."
        )
    segments = without_pauses([episode.segments for episode in episodes], moving_steps(states))
    reach = _LEAST_MOTION * (np.ptp(np.concatenate(states), axis=0) + 1e-3)
    labelled = [
        _labelled(
            index,
            episode,
            step_labels(own)[::stride],
            stride,
            rule(episode, dataset.fps) if rule else [],
            _is_waiting(own, its_states / reach)[::stride],
        )
        for index, episode, own, its_states in zip(indices, episodes, segments, states, strict=True)
    ]
    if rule and not any(episode.is_keyframe.any() for episode in labelled):
        raise InputError(f"No keyframe is found in {dataset.root}. Give --rules for its labels.")
    return labelled


def _as_recorded(episode: Episode) -> Episode:
    """Without all that only a simulator knows. Where a planner erred, its labels are corrected."""
    plain = Episode(**{field.name: getattr(episode, field.name) for field in fields(Episode)})
    said, due = episode.subtasks, planner_labels(episode)
    erred = _plan(said) != _plan(due)
    return replace(plain, subtasks=due if erred else said, decisions=(), events=(), keyframes=())


def _plan(subtasks: Sequence[str]) -> tuple[str, ...]:
    return tuple(segment.label for segment in find_segments(subtasks))


def _is_waiting(segments: Sequence[Segment], states: NDArray[np.float32]) -> NDArray[np.bool_]:
    """For each step. A change of 1 in `states` is a motion, and with no state nothing is known."""
    is_waiting = np.zeros(len(states), bool)
    for _, start, stop in segments if states.size else ():
        is_near = np.abs(states[start:stop] - states[start]).max(1) < 1
        is_waiting[start:stop] = np.logical_and.accumulate(is_near)
    return is_waiting


def _labelled(
    index: int,
    episode: Episode,
    subtasks: tuple[str, ...],
    stride: int,
    key_steps: Sequence[int],
    is_waiting: NDArray[np.bool_],
) -> LabelledEpisode:
    count = len(subtasks)
    is_keyframe, keyframes = np.zeros(count, bool), np.array(key_steps, int) / stride
    is_keyframe[np.minimum(keyframes.round().astype(int), count - 1)] = True
    is_near = (np.abs(np.arange(count)[:, None] - keyframes) < _NOMINATION_REACH).any(1)
    return LabelledEpisode(
        index=index,
        task=episode.task,
        prompts=tuple(episode.prompt_at(stride * frame) for frame in range(count)),
        subtasks=subtasks,
        plan=_plan(subtasks),
        is_keyframe=is_keyframe,
        to_nominate=is_keyframe | is_near,
        is_waiting=is_waiting,
        states=episode.states[::stride].copy(),
    )
