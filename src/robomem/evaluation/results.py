"""A run's files: its settings, a line for each episode, and the saved actions."""

import math
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Literal, Self

import mujoco
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from robomem.agent.settings.record import AgentRecord
from robomem.core.conventions import CONTROL_HZ, EVALUATION_SEEDS
from robomem.core.errors import InputError, invalid_file
from robomem.core.files import atomic_path
from robomem.core.options import Count, Options
from robomem.core.validation import added_field
from robomem.evaluation.sheets import Sheet
from robomem.evaluation.statistics import mean_interval, mean_over_tasks
from robomem.jobs.folder import JOURNAL_FILE, SETTINGS_FILE, OutputFolder
from robomem.jobs.sources import SourcesFile
from robomem.migrations.runs import current_episode, current_settings
from robomem.tasks.conditions import Conditions
from robomem.tasks.definition import Task
from robomem.worlds.description import WorldSettings, WorldTask

FORMAT_VERSION = 1
FOLDER_KIND = "evaluation"
_PRIVILEGED = ("oracle", "blind", "perfect-reader", "skills")
SUMMARY_FILE = "summary.json"
SPAN = "span"  # the one metric that is averaged
# A count that is left out of the journal while it is 0.
_Count = Annotated[int, Field(ge=0, exclude_if=lambda count: not count)]


class RobotSettings(BaseModel):
    """What a run on a robot has in place of simulated tasks."""

    model_config = ConfigDict(frozen=True)

    name: str
    fps: float
    marked_by: Literal["operator", "scorer"]
    file: dict[str, Any]  # the robot file, whole
    sheets: dict[str, Sheet]


class EpisodeOptions(Options):
    """Which episodes of each task a run plays."""

    episodes: Count = len(EVALUATION_SEEDS)
    """Episodes of each task. Give a finished run more to extend it."""
    seed: int = Field(default=EVALUATION_SEEDS.start, ge=0)
    """The first seed. 0 to 49 are for evaluation, and 50 to 99 for validation."""
    max_steps: Count | None = None
    """A limit in steps, 20 a second, in place of each task's own."""


class RunSettings(EpisodeOptions):
    """All that decides a run's results. It holds whole tasks, so a run outlives their files."""

    format: int = FORMAT_VERSION
    mujoco: str = mujoco.__version__
    policy: AgentRecord
    tasks: dict[str, Task]
    conditions: Conditions = Field(default=Conditions(), exclude_if=lambda one: one.is_plain)
    robot: RobotSettings | None = added_field(None)
    world: WorldSettings | None = added_field(None)  # if it is not robomem's simulator
    protocol: str | None = added_field(None)  # its id, such as "quick-v1"

    @property
    def described(self) -> Mapping[str, Task | Sheet | WorldTask]:
        """Each task's title, category and version, wherever it ran."""
        return self.robot.sheets if self.robot else self.world.tasks if self.world else self.tasks

    @property
    def fps(self) -> float:
        return place.fps if (place := self.robot or self.world) else CONTROL_HZ

    @property
    def planned(self) -> list[tuple[str, int]]:
        """Each episode's task and seed, by task, so that a worker seldom changes scene."""
        seeds = range(self.seed, self.seed + self.episodes)
        return [(task, seed) for task in self.described for seed in seeds]


class PlayRecord(BaseModel):
    """How a person played an episode of `robomem play`."""

    model_config = ConfigDict(frozen=True)

    seconds: float = Field(ge=0)  # on the wall clock, with the pauses
    top_speed: int = Field(ge=1)  # as a multiple of real time
    hurried_seconds: float = Field(ge=0)  # of the episode, that were watched faster than real time
    restarts: int = Field(ge=0)  # how often they had begun it before, and left it unfinished
    gave_up: bool


class EpisodeResult(BaseModel):
    """One episode, as a line of `episodes.jsonl` gives it.

    Counts from `planner_calls` on are left out of the line while they are 0.

    Attributes:
        outcome: How it ended. `reason` says why, in a sentence.
        failed_stage: The first stage that was not done.
        hidden: What the seed drew.
        privileged: The parts that read the true state.
        state_digest: A hash of the final state, which a replay must match.
        person: How a person played it, under `robomem play`.
    """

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
    metrics: dict[str, int] = {}  # the task's own figures
    bad_replies: int = Field(default=0, ge=0)  # of a planner, that could not be read
    planner_calls: _Count = 0
    most_frames_shown: _Count = 0  # at one call, the window included
    most_frames_held: _Count = 0
    most_bytes_held: _Count = 0  # by its memory between calls, without the weights
    evidence_decisions: _Count = 0  # memory decisions met whose evidence frames can show
    evidence_kept: _Count = 0  # those at which the frames shown had all of it
    input_tokens: _Count = 0  # of a hosted model
    output_tokens: _Count = 0
    clipped_actions: _Count = 0  # steps with a number outside the range of actions
    # The parts whose state could not be counted in `most_bytes_held`.
    uncounted: list[str] = added_field([])
    privileged: list[str] = added_field([])
    renderer: str = added_field("")  # if the agent saw images
    # On a robot: the steps on which it was held, by cause, and those that ended behind the clock.
    holds: dict[str, int] = added_field({})
    late_steps: _Count = 0
    # On a real robot: the steps a second that it managed.
    measured_fps: float | None = added_field(None)
    # In another world: the sum of the rewards, whether it said if this was a success, and whatever
    # else it recorded.
    episode_return: float | None = added_field(None)
    has_verdict: bool = added_field(True)
    details: dict[str, Any] = added_field({})
    physics: int = 1  # the version of the controller that played it
    state_digest: str = ""
    traceback: str = ""
    # Its worker was killed, died or hung. Resuming the run plays it again.
    worker_lost: bool = added_field(False)
    person: PlayRecord | None = added_field(None)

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


def spans_of(results: Sequence[EpisodeResult]) -> list[int]:
    """Of the episodes of tasks that have a span. That of an error is 0."""
    tasks = {result.task for result in results if SPAN in result.metrics}
    return [result.metrics.get(SPAN, 0) for result in results if result.task in tasks]


def returns_of(results: Sequence[EpisodeResult]) -> list[float]:
    """Empty unless the world gives rewards. An error gets 0, or any lower return among them."""
    given = [result.episode_return for result in results]
    if not (known := [value for value in given if value is not None]):
        return []
    lowest = min(0.0, *known)
    return [lowest if value is None else value for value in given]


def has_success(results: Sequence[EpisodeResult]) -> bool:
    """False if the world never says whether an episode succeeded. The score is then the return."""
    verdicts = [result.has_verdict for result in results if not result.is_error]
    return any(verdicts) or not verdicts


@dataclass(frozen=True, repr=False)
class Run:
    """An evaluation's folder, as `evaluate` and `load_run` return it.

    Attributes:
        path: The folder.
        settings: All that decides its results, as in `settings.json`.
        problems: What went wrong in the `evaluate` that returned it, such as episodes with errors.
    """

    path: Path
    settings: RunSettings
    results: list[EpisodeResult]
    problems: tuple[str, ...] = ()

    @property
    def episodes(self) -> list[EpisodeResult]:
        """The finished episodes, by task and seed. Each has the fields of `episodes.jsonl`."""
        return self.results

    @property
    def tsr(self) -> float:
        """Task success in percent, averaged within each task and then over tasks."""
        return self._score(lambda one: one.success)[0]

    @property
    def tsr_ci(self) -> tuple[float, float]:
        """The 95% interval of `tsr`."""
        return self._score(lambda one: one.success)[1]

    @property
    def csr(self) -> float:
        """The share of stages done, in percent, averaged like `tsr`."""
        return self._score(lambda one: one.stages_done / one.stages_total)[0]

    @property
    def csr_ci(self) -> tuple[float, float]:
        """The 95% interval of `csr`."""
        return self._score(lambda one: one.stages_done / one.stages_total)[1]

    @property
    def span(self) -> float | None:
        """The mean of the largest load that each episode of `endless` answered rightly."""
        return fmean(spans) if (spans := spans_of(self.results)) else None

    @property
    def mean_return(self) -> float | None:
        """The mean of the episodes' summed rewards, if another world gave rewards."""
        return fmean(returns) if (returns := returns_of(self.results)) else None

    @property
    def return_ci(self) -> tuple[float, float] | None:
        """Student's 95% interval of `mean_return`. One episode has none."""
        return mean_interval(returns_of(self.results), -math.inf)

    @property
    def evidence_kept(self) -> float | None:
        """The percentage of memory decisions at which the frames shown had all the evidence.

        None unless the planner reads frames and has met such a decision.
        """
        decisions = sum(one.evidence_decisions for one in self.results)
        kept = sum(one.evidence_kept for one in self.results)
        return 100 * kept / decisions if decisions else None

    @property
    def privileged(self) -> list[str]:
        """The names of the parts that read the true state."""
        agent = self.settings.policy  # the built-in ones are known before any episode has ended
        built_in = [one for one in (agent.name, agent.executor) if one in _PRIVILEGED]
        listed = (name for one in self.results for name in one.privileged)
        return list(dict.fromkeys([*filter(None, built_in), *listed]))

    @property
    def caveats(self) -> list[str]:
        """Why its episodes may not all come from the same parts, as after `resume_anyway`."""
        sources = SourcesFile.read(self.path)
        return sources.caveats if sources else []

    @property
    def report(self) -> Path:
        """Its HTML report."""
        return self.path / "report.html"

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        about = f"{self.settings.policy.label}, executor {self.settings.policy.executor_label}"
        if not self.results:
            return f"<Run {self.path}: {about}, no episodes yet>"
        if not has_success(self.results):
            score = f"return {self.mean_return:.3g}"
        else:
            score = "TSR {:.0f} ({:.0f}-{:.0f}), CSR {:.0f}".format(
                self.tsr, *self.tsr_ci, self.csr
            )
        return f"<Run {self.path}: {about}, {len(self.results)} episodes, {score}>"

    def _score(self, value: Callable[[EpisodeResult], float]) -> tuple[float, tuple[float, float]]:
        if not self.results:
            raise InputError(f"{self.path} has no finished episode, and so no score.")
        if not has_success(self.results):
            raise InputError(f"The world of {self.path} has no success flag. Use `mean_return`.")
        tasks = groupby(self.results, key=lambda one: one.task)
        mean, (low, high) = mean_over_tasks([list(map(value, task)) for _, task in tasks])
        return 100 * mean, (100 * low, 100 * high)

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


def load_run(path: str | PathLike[str]) -> Run:
    """Open the folder of an evaluation or of trials on a robot, finished or not.

    Args:
        path: The `out` of `evaluate`, `robomem eval` or `robomem run`, from any release so far.
    """
    path = Path(path).expanduser()
    folder = OutputFolder(path)
    saved = folder.settings(FOLDER_KIND)
    if saved.get("format") != FORMAT_VERSION:
        raise InputError(
            f"{path} is in result format {saved.get('format')!r}, and this robomem reads format "
            f"{FORMAT_VERSION}. Upgrade robomem to open it."
        )
    try:
        settings = RunSettings.model_validate(current_settings(saved))
    except ValidationError as error:
        raise invalid_file(path / SETTINGS_FILE, error) from error

    results: dict[tuple[str, int], EpisodeResult | None] = dict.fromkeys(settings.planned)
    for number, record in enumerate(folder.records(), 1):
        where = f"Line {number} of {path / JOURNAL_FILE}"
        try:
            result = EpisodeResult.model_validate(current_episode(record))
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
