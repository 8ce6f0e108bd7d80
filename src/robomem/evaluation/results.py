"""A run's files: its settings, a line for each episode, and the saved actions."""

import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import mujoco
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from robomem.core.conventions import CONTROL_HZ
from robomem.core.errors import InputError, invalid_file
from robomem.core.files import atomic_path
from robomem.evaluation.sheets import Sheet
from robomem.jobs.folder import JOURNAL_FILE, SETTINGS_FILE, OutputFolder
from robomem.policies.spec import PolicySpec
from robomem.tasks.definition import Task

FORMAT_VERSION = 1
FOLDER_KIND = "evaluation"
SUMMARY_FILE = "summary.json"


class RobotSettings(BaseModel):
    """What a run on a robot has in place of simulated tasks."""

    model_config = ConfigDict(frozen=True)

    name: str
    fps: float
    marked_by: Literal["operator", "scorer"]
    file: dict[str, Any]  # the robot file, whole
    sheets: dict[str, Sheet]


class RunSettings(BaseModel):
    """All that decides a run's results. It holds whole tasks, so a run outlives their files."""

    model_config = ConfigDict(frozen=True)

    format: int = FORMAT_VERSION
    mujoco: str = mujoco.__version__
    policy: PolicySpec
    episodes: int = Field(ge=1)  # of each task
    seed: int = Field(ge=0)  # the first
    max_steps: int | None = Field(default=None, ge=1)
    tasks: dict[str, Task]
    robot: RobotSettings | None = Field(default=None, exclude_if=lambda robot: robot is None)

    @property
    def described(self) -> Mapping[str, Task | Sheet]:
        """Each task's title, category and version, whether it ran in simulation or on a robot."""
        return self.robot.sheets if self.robot else self.tasks

    @property
    def fps(self) -> float:
        return self.robot.fps if self.robot else CONTROL_HZ

    @property
    def planned(self) -> list[tuple[str, int]]:
        """Each episode's task and seed, by task, so that a worker seldom changes scene."""
        seeds = range(self.seed, self.seed + self.episodes)
        return [(task, seed) for task in self.described for seed in seeds]


class EpisodeResult(BaseModel):
    """One line of the journal."""

    model_config = ConfigDict(frozen=True)

    suite: str
    task: str
    seed: int
    success: bool
    stages_done: int = Field(ge=0)
    stages_total: int = Field(ge=1)
    steps: int = Field(ge=0)
    outcome: str
    reason: str = ""
    failed_stage: str = ""
    needed_subtask: str = ""  # what the oracle would have done next, when time ran out
    instruction: str = ""
    hidden: dict[str, str] = {}
    timeline: list[tuple[int, str]] = []  # the step at which each of the policy's subtasks began
    metrics: dict[str, int] = {}  # a paper's own figures for the task
    bad_replies: int = Field(default=0, ge=0)  # of a planner, which then keeps its last subtask
    # On a robot: the steps on which it was held, by cause, and those that ended behind the clock.
    holds: dict[str, int] = Field(default={}, exclude_if=lambda holds: not holds)
    late_steps: int = Field(default=0, ge=0, exclude_if=lambda steps: not steps)
    state_digest: str = ""
    traceback: str = ""

    @model_validator(mode="after")
    def _check_stages(self) -> Self:
        if self.stages_done > self.stages_total:
            raise ValueError("stages_done is more than stages_total")
        return self

    @property
    def key(self) -> tuple[str, int]:
        return self.task, self.seed

    @property
    def is_error(self) -> bool:
        return self.outcome == "error"


@dataclass(frozen=True)
class Run:
    """An output folder as read, with its results in the planned order."""

    path: Path
    settings: RunSettings
    results: list[EpisodeResult]

    @property
    def missing(self) -> list[tuple[str, int]]:
        finished = {result.key for result in self.results}
        return [key for key in self.settings.planned if key not in finished]

    def actions_path(self, result: EpisodeResult) -> Path:
        return self.path / "actions" / f"task{result.task}-seed{result.seed}.npz"

    def video_path(self, result: EpisodeResult) -> Path:
        return self.path / "videos" / f"task{result.task}-seed{result.seed}.mp4"

    def save_actions(self, result: EpisodeResult, actions: NDArray[np.float32]) -> None:
        with atomic_path(self.actions_path(result)) as scratch:
            np.savez_compressed(scratch, actions=actions)

    def load_actions(self, result: EpisodeResult) -> NDArray[np.float32]:
        path = self.actions_path(result)
        try:
            with path.open("rb") as stream:
                return np.load(stream, allow_pickle=False)["actions"]
        except (
            OSError,
            EOFError,
            LookupError,
            ValueError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise InputError(f"Cannot read the actions in {path}: {error}") from error


def load_run(path: Path) -> Run:
    folder = OutputFolder(path)
    saved = folder.settings(FOLDER_KIND)
    if saved.get("format") != FORMAT_VERSION:
        raise InputError(
            f"{path} is in result format {saved.get('format')!r}, and this robomem reads format "
            f"{FORMAT_VERSION}. Upgrade robomem to open it."
        )
    try:
        settings = RunSettings.model_validate(saved)
    except ValidationError as error:
        raise invalid_file(path / SETTINGS_FILE, error) from error

    results: dict[tuple[str, int], EpisodeResult | None] = dict.fromkeys(settings.planned)
    for number, record in enumerate(folder.records(), 1):
        where = f"Line {number} of {path / JOURNAL_FILE}"
        try:
            result = EpisodeResult.model_validate(record)
        except ValidationError as error:
            raise invalid_file(where, error) from error
        if result.key not in results:
            raise InputError(f"{where}: task {result.task}, seed {result.seed} is not in this run.")
        if results[result.key]:
            raise InputError(f"{where} repeats task {result.task}, seed {result.seed}.")
        results[result.key] = result
    return Run(path, settings, [result for result in results.values() if result])


def load_scored_run(path: Path) -> Run:
    """Load a run that has something to show."""
    run = load_run(path)
    if not run.results:
        raise InputError(f"{path} has no finished episode. Repeat its `robomem eval` command.")
    return run
