"""A demonstration, and the compressed npz file that holds it."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from robomem.core.files import atomic_path
from robomem.data.dataset import reading
from robomem.data.episode import Episode, MemoryDecision
from robomem.memory.subtask_rules import Segment, find_segments

# Written into every store, for those who open it without robomem.
ARRAYS = {
    "states": "(T, 8) hand position, hand rotation vector and finger positions, before action t",
    "actions": "(T, 7) what the demonstrator chose: the label to train on",
    "executed_actions": "(T, 7) what the arm was sent, with any noise: left out if the same",
    "joints": "(T, 7) the arm's joint angles",
    "snapshots": "(T, N) every joint, fixture and lamp of the scene: all that a frame depends on",
    "record": "JSON text: seed, instruction, subtask segments, keyframes, decisions and grasps",
}
_FLOAT_ARRAYS = [name for name in ARRAYS if name != "record"]


@dataclass(frozen=True)
class GraspTry:
    """One closing of the fingers. `number` is 1 for a first try, and higher for retries."""

    item: str
    number: int
    success: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Demonstration(Episode):
    """An episode of the simulator, with enough to draw it and to replay it.

    `subtasks` is what the executor was told, and `due_subtasks` what a planner should have said.
    They differ only during added pauses.
    """

    due_subtasks: tuple[str, ...]
    executed_actions: NDArray[np.float32]
    snapshots: NDArray[np.float32]
    hidden: dict[str, Any]
    grasps: tuple[GraspTry, ...]


def planner_labels(episode: Episode) -> tuple[str, ...]:
    """What a planner should say at each step of an episode of any format."""
    return episode.due_subtasks if isinstance(episode, Demonstration) else episode.subtasks


class _Record(BaseModel):
    task: str
    seed: int
    instruction: str
    title: str
    category: str
    hidden: dict[str, Any]
    segments: list[Segment]
    due_segments: list[Segment]
    keyframes: tuple[int, ...]
    decisions: tuple[MemoryDecision, ...]
    grasps: tuple[GraspTry, ...]
    requests: tuple[tuple[int, str], ...] = ()
    events: tuple[int, ...] = ()


def save_demonstration(path: Path, episode: Demonstration) -> None:
    segments = {"segments": episode.segments, "due_segments": find_segments(episode.due_subtasks)}
    record = _Record.model_validate(vars(episode) | segments).model_dump_json()
    # Column by column, a thing that lies still is a run of equal numbers, which compresses away.
    arrays: dict[str, Any] = {
        name: np.asfortranarray(getattr(episode, name), np.float32) for name in _FLOAT_ARRAYS
    }
    if np.array_equal(episode.executed_actions, episode.actions):
        del arrays["executed_actions"]
    with atomic_path(path) as scratch:
        np.savez_compressed(scratch, record=record, **arrays)


def load_demonstration(path: Path) -> Demonstration:
    damage = (BadZipFile, zlib.error, EOFError, KeyError, ValueError)
    with reading(path, *damage), path.open("rb") as stream, np.load(stream) as file:
        record = dict(_Record.model_validate_json(file["record"].item()))
        sources = {name: name for name in _FLOAT_ARRAYS}
        if "executed_actions" not in file:
            sources["executed_actions"] = "actions"
        arrays: dict[str, Any] = {
            name: np.ascontiguousarray(file[source]) for name, source in sources.items()
        }
        subtasks, due = _labels(record.pop("segments")), _labels(record.pop("due_segments"))
        if any(len(array) != len(subtasks) for array in arrays.values()):
            raise ValueError("its arrays differ in length")
    return Demonstration(subtasks=subtasks, due_subtasks=due, **record, **arrays)


def _labels(segments: list[Segment]) -> tuple[str, ...]:
    return tuple(label for label, start, stop in segments for _ in range(start, stop))
