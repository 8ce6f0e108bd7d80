"""Running an audit's parts on each task, in a folder that resumes."""

import math
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import mujoco
from pydantic import BaseModel

from robomem.agent.settings.agent_settings import AgentSettings, simulated_agent
from robomem.agent.simulation import SimulationDriver
from robomem.core.errors import RobomemError
from robomem.core.fingerprint import Identity
from robomem.evaluation.audit.attacks import Attacks, attack_task
from robomem.evaluation.audit.checks import Checks
from robomem.evaluation.audit.cue_swap import CueSwap, swap_cues
from robomem.evaluation.audit.probe import Probe, probe_task
from robomem.evaluation.episode import CurrentEnv
from robomem.evaluation.evaluate import claim_run, plan_run, play_run
from robomem.evaluation.results import RunSettings
from robomem.evaluation.summary import Score, Scores, score_run
from robomem.jobs.folder import OutputFolder, claim_folder
from robomem.jobs.pool import WATCHDOG_SECONDS, run_jobs
from robomem.jobs.progress import track
from robomem.jobs.sources import Sources
from robomem.jobs.worker import JobFailure
from robomem.tasks.conditions import Conditions
from robomem.tasks.definition import Task

FORMAT_VERSION = 1
POLICIES = ("oracle", "blind", "idle", "random")
MOST_RANDOM_STEPS = 4000  # each of its steps costs physics, so it does not flail for an hour

Result = TypeVar("Result", bound=BaseModel)


@dataclass(frozen=True)
class TaskAudit:
    """A task's results. Those of a part that was not run are None."""

    task: Task
    checks: Checks | None
    attacks: Attacks | None
    swap: CueSwap | None

    @property
    def problems(self) -> list[str]:
        return [text for part in (self.checks, self.attacks) if part for text in part.problems]


@dataclass(frozen=True)
class Audit:
    """What `audit` found.

    Attributes:
        path: Its folder.
        tasks: For each task, its `task`, `checks`, `attacks`, `swap` and `problems`.
        overall: The checks' scores over all tasks, by policy.
        planner: The name of the planner whose cues were swapped, if any.
    """

    path: Path
    tasks: list[TaskAudit]
    overall: Mapping[str, Score]
    planner: str | None

    @property
    def problems(self) -> list[str]:
        """A sentence for each check that a task fails, and each attack that works."""
        return [f"Task {row.task.id}: {text}." for row in self.tasks for text in row.problems]

    @property
    def report(self) -> Path:
        """Its HTML page."""
        return self.path / "audit.html"


@dataclass(frozen=True)
class Auditor:
    """Each part has a folder under `out`, so any of them can be run later or resumed."""

    tasks: Sequence[Task]
    seeds: range
    conditions: Conditions
    out: Path
    workers: int
    resume_anyway: bool

    def run(self, parts: Collection[str], planner: AgentSettings | None) -> Audit:
        """Run "checks" and "attacks" if they are in `parts`, and swap the cues of a `planner`."""
        planned = self._plan(simulated_agent("oracle"), len(self.seeds))
        shared = planned.model_dump(
            mode="json", include={"tasks", "episodes", "seed", "conditions"}
        )
        settings = {"format": FORMAT_VERSION, "mujoco": mujoco.__version__, **shared}
        checks: dict[str, Checks] = {}
        attacks: dict[str, Attacks] = {}
        swaps: dict[str, CueSwap] = {}
        scores: dict[str, Scores] = {}
        with claim_folder(self.out, "audit", settings) as folder:
            if planner:  # first, since a user's code is the likeliest to fail
                record = planner.record().model_dump(
                    mode="json", exclude={"digests", "file_sha256"}
                )
                path = self.out / f"swap-{zlib.crc32(repr(record).encode()):08x}"
                with claim_folder(path, "cue swap", settings | {"policy": record}) as own:
                    swaps = self._each_task("cue swap", own, CueSwap, swap_cues, planner)
            if "checks" in parts:
                probes = self._each_task("twins", folder, Probe, probe_task)
                scores = {name: self._score(name) for name in POLICIES}
                for task, probe in probes.items():
                    checks[task] = Checks(
                        {name: scores[name].tasks[task] for name in scores}, probe
                    )
            if "attacks" in parts:
                with claim_folder(self.out / "attacks", "attacks", settings) as own:
                    attacks = self._each_task("attacks", own, Attacks, attack_task)
        return Audit(
            path=self.out,
            tasks=[
                TaskAudit(task, checks.get(task.id), attacks.get(task.id), swaps.get(task.id))
                for task in self.tasks
            ],
            overall={name: own_scores.overall for name, own_scores in scores.items()},
            planner=planner.record().label if planner else None,
        )

    def _each_task(
        self,
        title: str,
        folder: OutputFolder,
        kind: type[Result],
        work: Callable[..., Result],
        agent: AgentSettings | None = None,
    ) -> dict[str, Result]:
        """Do `work(env, seeds)` on each task that the folder lacks, or `work(driver, ...)`."""
        results = {record["task"]: kind.model_validate(record) for record in folder.records()}
        missing = [task for task in self.tasks if task.id not in results]
        setup = partial(_worker, partial(work, seeds=self.seeds), self.conditions, agent)
        sources = Sources.resume(
            folder, agent.identity if agent else Identity(), self.resume_anyway
        )
        workers = self.workers if agent is None or agent.is_light else 1
        with closing(sources.watching(run_jobs)(setup, missing, workers, WATCHDOG_SECONDS)) as jobs:
            for task, result in track(jobs, title, len(self.tasks), len(results)):
                if isinstance(result, JobFailure):
                    trace = f"\n{result.traceback}" if agent else ""
                    raise RobomemError(f"Task {task.id} cannot be audited. {result.reason}{trace}")
                folder.append(result.model_dump(mode="json"))
                results[task.id] = result
        return results

    def _score(self, policy: str) -> Scores:
        """An ordinary evaluation. idle and random vary little, so they get fewer episodes."""
        agent, episodes = simulated_agent(policy), len(self.seeds)
        episodes = {"idle": 1, "random": math.ceil(episodes / 4)}.get(policy, episodes)
        is_cut = policy == "random" and any(t.max_steps > MOST_RANDOM_STEPS for t in self.tasks)
        planned = self._plan(agent, episodes, MOST_RANDOM_STEPS if is_cut else None)
        with claim_run(planned, self.out / policy, resume_anyway=self.resume_anyway) as run:
            return score_run(play_run(run, agent, self.workers))

    def _plan(
        self, agent: AgentSettings, episodes: int, max_steps: int | None = None
    ) -> RunSettings:
        return plan_run(agent, self.tasks, episodes, self.seeds.start, max_steps, self.conditions)


@contextmanager
def _worker(
    work: Callable[..., Result], conditions: Conditions, agent: AgentSettings | None
) -> Iterator[Callable[[Task], Result]]:
    with closing(CurrentEnv(conditions=conditions)) as envs:
        if agent is None:
            yield lambda task: work(envs.of(task))
            return
        with closing(SimulationDriver(agent)) as driver:
            yield lambda task: work(driver, envs.of(task))
