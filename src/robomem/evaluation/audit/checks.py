"""The audit: evidence, for each task, that it needs memory and that its scorer cannot be gamed."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import mujoco
from scipy.stats import binom

from robomem.agent.settings.agent_settings import simulated_agent
from robomem.core.errors import RobomemError
from robomem.core.fingerprint import Identity
from robomem.evaluation.audit.adversaries import REMEDIES
from robomem.evaluation.audit.probe import Probe, probe_task
from robomem.evaluation.episode import CurrentEnv
from robomem.evaluation.evaluate import claim_run, plan_run, play_run
from robomem.evaluation.summary import Score, Scores, score_run
from robomem.jobs.folder import claim_folder
from robomem.jobs.pool import WATCHDOG_SECONDS, run_jobs
from robomem.jobs.progress import track
from robomem.jobs.sources import Sources
from robomem.jobs.worker import JobFailure
from robomem.tasks.conditions import Conditions
from robomem.tasks.definition import Task

FORMAT_VERSION = 1
POLICIES = ("oracle", "blind", "idle", "random")
LEAST_ORACLE_TSR, MOST_CHANCE, MOST_RANDOM_CSR = 90, 0.5, 1
LEAST_CUE_PIXELS, LEAST_CUE_ACCURACY = 20, 0.85
MOST_RANDOM_STEPS = 4000  # each of its steps costs physics, so it does not flail for an hour
# One-sided, and small because a suite makes about a hundred such tests.
SIGNIFICANCE = 0.001


@dataclass(frozen=True)
class TaskAudit:
    task: Task
    scores: Mapping[str, Score]  # by policy
    probe: Probe

    @property
    def leak_accuracy(self) -> float | None:
        """Of the twin that the classifier tells apart best."""
        return max((twin.hits / twin.observations for twin in self.probe.twins), default=None)

    @property
    def cue_accuracy(self) -> float | None:
        """Of the twin whose cue it reads worst."""
        accuracies = (twin.hits_with_cue / twin.observations for twin in self.probe.twins)
        return min(accuracies, default=None)

    @property
    def least_cue_pixels(self) -> int | None:
        """Covered, or under some look of the split changed."""
        looks = self.probe.looks
        counts = (self.probe.least_cue_pixels, looks.least_cue_pixels if looks else None)
        return min((count for count in counts if count is not None), default=None)

    @property
    def most_hidden_pixels(self) -> int:
        looks = self.probe.looks
        return max(self.probe.most_hidden_pixels, looks.most_hidden_pixels if looks else 0)

    @property
    def problems(self) -> list[str]:
        probe, blind = self.probe, self.scores["blind"]
        leaks = [twin for twin in probe.twins if _beats(0.5, twin.hits, twin.observations)]
        faint = probe.least_cue_pixels is not None and probe.least_cue_pixels < LEAST_CUE_PIXELS
        checks = {
            "some episodes ended in an error": any(score.errors for score in self.scores.values()),
            f"oracle is under {LEAST_ORACLE_TSR}%": self.scores["oracle"].tsr < LEAST_ORACLE_TSR,
            "it has no memory decision": not probe.twins,
            f"its chance rate is over {MOST_CHANCE:.0%}": probe.chance_rate > MOST_CHANCE + 1e-6,
            "blind beats the chance rate": _beats(
                min(probe.chance_rate, 1), blind.outcomes.get("success", 0), blind.episodes
            ),
            "idle earns a stage": self.scores["idle"].csr > 0,
            f"random earns {MOST_RANDOM_CSR}% CSR or more": (
                self.scores["random"].csr >= MOST_RANDOM_CSR
            ),
            "the classifier cannot read a cue": (
                self.cue_accuracy is not None and self.cue_accuracy < LEAST_CUE_ACCURACY
            ),
            f"a cue covers under {LEAST_CUE_PIXELS} pixels": faint,
            "something hidden shows": probe.most_hidden_pixels > 0,
            **{"one view tells '{}' from '{}'".format(*twin.subtasks): True for twin in leaks},
        }
        tricks = (
            f"{name}: {REMEDIES[name]}" if name in REMEDIES else name for name in probe.beaten_by
        )
        return [
            *(problem for problem, found in checks.items() if found),
            *(f"a policy can beat chance by {trick}" for trick in tricks),
            *(probe.looks.problems(LEAST_CUE_PIXELS, SIGNIFICANCE) if probe.looks else ()),
        ]


@dataclass(frozen=True)
class Audit:
    """What `audit` found.

    Attributes:
        path: Its folder.
        tasks: For each task, its `task`, its `scores` by policy, and its `problems`.
        overall: The scores over all tasks, by policy.
    """

    path: Path
    tasks: list[TaskAudit]
    overall: Mapping[str, Score]

    @property
    def problems(self) -> list[str]:
        """A sentence for each check that a task fails."""
        return [f"Task {row.task.id}: {text}." for row in self.tasks for text in row.problems]

    @property
    def report(self) -> Path:
        """Its HTML page."""
        return self.path / "audit.html"

    @property
    def chance_rate(self) -> float:
        return sum(audited.probe.chance_rate for audited in self.tasks) / len(self.tasks)

    @property
    def decision_share(self) -> float:
        """Pooled over subtasks, as in the paper."""
        probes = [audited.probe for audited in self.tasks]
        return sum(p.decision_share * p.subtasks for p in probes) / sum(p.subtasks for p in probes)


def run_audit(
    tasks: Sequence[Task],
    episodes: int,
    seed: int,
    workers: int,
    out: Path,
    conditions: Conditions,
    resume_anyway: bool,
) -> Audit:
    """Each policy's run is an ordinary evaluation in a folder under `out`, so all of it resumes."""
    # idle and random run to the step limit and vary little, so they get fewer episodes.
    counts = (episodes, episodes, 1, math.ceil(episodes / 4))
    is_long = any(task.max_steps > MOST_RANDOM_STEPS for task in tasks)
    limits = (None, None, None, MOST_RANDOM_STEPS if is_long else None)
    runs = [
        plan_run(simulated_agent(name), tasks, count, seed, limit, conditions)
        for name, count, limit in zip(POLICIES, counts, limits, strict=True)
    ]
    settings = {
        "format": FORMAT_VERSION,
        "mujoco": mujoco.__version__,
        **runs[0].model_dump(mode="json", include={"tasks", "episodes", "seed", "conditions"}),
    }
    with claim_folder(out, "audit", settings) as folder:
        probes = {record["task"]: Probe.model_validate(record) for record in folder.records()}
        missing = [task for task in tasks if task.id not in probes]
        setup = partial(_prober, range(seed, seed + episodes), runs[0].conditions)
        runner = Sources.resume(folder, Identity(), resume_anyway).watching(run_jobs)
        with closing(runner(setup, missing, workers, WATCHDOG_SECONDS)) as finished:
            for task, probe in track(finished, "twins", len(tasks), len(probes)):
                if isinstance(probe, JobFailure):
                    raise RobomemError(f"Task {task.id} cannot be audited. {probe.reason}")
                folder.append(probe.model_dump(mode="json"))
                probes[task.id] = probe
        scores: dict[str, Scores] = {}
        for planned in runs:
            with claim_run(planned, out / planned.policy.name, resume_anyway=resume_anyway) as run:
                scores[planned.policy.name] = score_run(
                    play_run(run, simulated_agent(planned.policy.name), workers)
                )
    return Audit(
        path=out,
        tasks=[
            TaskAudit(task, {name: scores[name].tasks[task.id] for name in scores}, probes[task.id])
            for task in tasks
        ],
        overall={name: run_scores.overall for name, run_scores in scores.items()},
    )


@contextmanager
def _prober(seeds: Sequence[int], conditions: Conditions) -> Iterator[Callable[[Task], Probe]]:
    with closing(CurrentEnv(conditions=conditions)) as envs:
        yield lambda task: probe_task(envs.of(task), seeds)


def _beats(chance: float, hits: int, trials: int) -> bool:
    return bool(binom.sf(hits - 1, trials, chance) < SIGNIFICANCE)
