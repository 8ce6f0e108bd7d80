"""The file of what a planner held and said during an episode."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator

from robomem.agent.planner_session import PlannerCall
from robomem.core.files import write_text
from robomem.core.json_files import JsonFile
from robomem.data.episode import MemoryDecision
from robomem.evaluation.diagnosis import Diagnosis
from robomem.evaluation.results import EpisodeResult, Run
from robomem.memory.subtask_rules import Segment

_CARRIED = ("tokens", "text")


class CallLog:
    """Calls as a trace stores them: with the keyframes `added` and `dropped` since the last.

    A memory's `tokens` and `text` are stored only when they change.
    Whole lists would grow with the square of the episode's length, for a memory that keeps all.
    """

    def __init__(self, calls: Iterable[PlannerCall] = ()) -> None:
        self.rows: list[dict[str, Any]] = []
        self._keyframes: set[int] = set()
        self._recalled = dict.fromkeys(_CARRIED)
        for call in calls:
            self.append(call)

    def append(self, call: PlannerCall) -> None:
        row, before = dict(vars(call)), self._keyframes
        self._keyframes = now = set(row.pop("keyframes"))
        recalled, last = {key: row.pop(key) for key in _CARRIED}, self._recalled
        self._recalled = recalled
        row |= {key: value for key, value in recalled.items() if value != last[key]}
        self.rows.append(row | {"added": sorted(now - before), "dropped": sorted(before - now)})

    def since(self, step: int) -> list[PlannerCall]:
        return [PlannerCall(**row) for row in _with_keyframes(self.rows, step)]


class TraceCue(BaseModel):
    name: str
    start: int
    stop: int
    is_distractor: bool = False


class Trace(JsonFile):
    format: Literal[1, 2, 3] = 1  # in 1, each call lists all of its keyframes. 3 adds `_CARRIED`
    calls: list[PlannerCall] = Field(default_factory=list)
    needed: list[Segment] = Field(default_factory=list)  # what the oracle would have said
    decisions: list[MemoryDecision] = Field(default_factory=list)
    cues: list[TraceCue] = Field(default_factory=list)
    diagnosis: Diagnosis | None = None  # of a failure

    @field_validator("calls", mode="before")
    @classmethod
    def _list_keyframes(cls, calls: Any) -> Any:
        is_log = isinstance(calls, list) and all(
            isinstance(row, dict) and row.keys() >= {"step", "added", "dropped"} for row in calls
        )
        return list(_with_keyframes(calls)) if is_log else calls

    def to_json(self, log: CallLog) -> str:
        return json.dumps(self.model_dump(mode="json") | {"format": 3, "calls": log.rows})

    def save(self, path: Path) -> None:
        write_text(path, self.to_json(CallLog(self.calls)))


def trace_path(run: Run, result: EpisodeResult) -> Path:
    return run.path / "traces" / f"task{result.task}-seed{result.seed}.json"


def _with_keyframes(rows: list[dict[str, Any]], first_step: int = 0) -> Iterator[dict[str, Any]]:
    keyframes: set[int] = set()
    recalled: dict[str, Any] = {}
    for row in map(dict, rows):
        recalled |= {key: row[key] for key in _CARRIED if key in row}
        keyframes.difference_update(row.pop("dropped"))
        keyframes.update(row.pop("added"))
        if row["step"] >= first_step:
            yield row | recalled | {"keyframes": sorted(keyframes)}
