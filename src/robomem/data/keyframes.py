"""The keyframe rules, applied to an episode of any dataset."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np

from robomem.core.conventions import ACTION_SIZE, STATE_SIZE
from robomem.core.errors import InputError
from robomem.data.dataset import DamagedDataError
from robomem.data.episode import Episode, MemoryDecision
from robomem.memory.physical_keyframes import extract_keyframes, thin_keyframes
from robomem.memory.subtask_rules import BUILT_IN_RULES, SubtaskRules

# Takes an episode and its frame rate, and gives sorted steps.
KeyframeRule: TypeAlias = Callable[[Episode, float], list[int]]


class RuleDoesNotApplyError(InputError):
    """The episode lacks what the rule reads."""


@dataclass(frozen=True)
class PhysicalRule:
    """RoboMemArena's rule: gripper changes, pauses and sharp turns of the hand."""

    min_speed: float = 0.01  # metres a second
    max_turn: float = 0.8  # radians between two steps
    thinning: float = 0.25  # keyframes at most this many seconds apart become one
    position_columns: tuple[int, int, int] | None = None  # of the hand's x, y and z in the state
    gripper_column: int = -1  # in the action
    gripper_threshold: float = 0.5

    def __post_init__(self) -> None:
        if not 0 <= self.thinning < np.inf:
            raise InputError(f"thinning must be 0 seconds or more, not {self.thinning}.")
        if not np.isfinite(self.gripper_threshold):
            raise InputError(f"gripper_threshold must be a number, not {self.gripper_threshold}.")

    def __call__(self, episode: Episode, fps: float) -> list[int]:
        widths = episode.states.shape[1], episode.actions.shape[1]
        shape = "states of {} numbers and actions of {}".format(*widths)
        if self.position_columns is None and widths == (2 * STATE_SIZE, 2 * ACTION_SIZE):
            return self._of_two_arms(episode, fps)
        if self.position_columns is None and widths != (STATE_SIZE, ACTION_SIZE):
            raise RuleDoesNotApplyError(
                f"The physical rule cannot tell where the hand's position is in {shape}. "
                "Give --position-columns and --gripper-column."
            )
        try:
            position = episode.states[:, list(self.position_columns or (0, 1, 2))]
            closed = episode.actions[:, self.gripper_column] > self.gripper_threshold
        except IndexError as error:
            raise InputError(
                f"--position-columns or --gripper-column lies outside {shape}."
            ) from error
        return self._keyframes(episode, fps, position, closed)

    def _of_two_arms(self, episode: Episode, fps: float) -> list[int]:
        """The hands move as one point in six dimensions, so a pause is a pause of both."""
        if self.gripper_column != -1:
            raise InputError("With two arms, --gripper-column also needs --position-columns.")
        positions = episode.states.reshape(len(episode), 2, -1)[..., :3].reshape(-1, 6)
        closed = episode.actions[:, ACTION_SIZE - 1 :: ACTION_SIZE] > self.gripper_threshold
        changes = np.diff(closed, axis=0, prepend=closed[:1]).any(axis=1)
        return self._keyframes(episode, fps, positions, changes.cumsum() % 2 == 1)

    def _keyframes(
        self, episode: Episode, fps: float, position: np.ndarray, closed: np.ndarray
    ) -> list[int]:
        if not np.isfinite(position).all():
            raise DamagedDataError(f"The hand's position is NaN or infinite in {episode.name}.")
        velocity = np.diff(position, axis=0, prepend=position[:1]) * fps
        steps = extract_keyframes(closed, velocity, self.min_speed, self.max_turn)
        return sorted({*thin_keyframes(steps, round(self.thinning * fps)), *episode.events})


DEFAULT_PHYSICAL_RULE = PhysicalRule()


@dataclass(frozen=True)
class SubtaskRule:
    """MemER's rule: the first or last frame of the subtasks that a rule file names."""

    rules: SubtaskRules

    @classmethod
    def read(cls, path: Path | None = None) -> Self:
        """Read a rule file; by default, the one for robomem's own subtasks."""
        return cls(SubtaskRules.read(path or BUILT_IN_RULES))

    def __call__(self, episode: Episode, fps: float) -> list[int]:
        if not any(episode.subtasks):
            raise RuleDoesNotApplyError(f"The subtask rule needs labels; {episode.name} has none.")
        return sorted({*self.rules.keyframes(episode.subtasks), *episode.events})


def stored_keyframes(episode: Episode, fps: float) -> list[int]:
    return list(episode.keyframes)


def keeps_evidence(keyframes: Sequence[int], decision: MemoryDecision) -> bool:
    """Whether each piece of evidence shows in some keyframe from before the decision."""
    earlier = [step for step in keyframes if step <= decision.step]
    return all(any(map(piece.shown_in, earlier)) for piece in decision.evidence)
