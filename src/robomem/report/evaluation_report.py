"""The report of one run, or of several side by side."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from robomem.evaluation.results import EpisodeResult, Run
from robomem.evaluation.sheets import Sheet
from robomem.evaluation.summary import Scores, compare, score_run
from robomem.evaluation.videos import STEPS_A_SECOND, video_time
from robomem.report.inspector import Inspection, inspect_run
from robomem.report.pages import write_page
from robomem.tasks.definition import Task

REPORT_FILE = "report.html"
COMPARISON_FILE = "comparison.html"


@dataclass(frozen=True)
class _ShownRun:
    name: str
    run: Run
    scores: Scores
    failures: list[list[EpisodeResult]]  # grouped by task, stage and outcome, largest first
    errors: list[list[EpisodeResult]]  # grouped by message
    filmed: list[EpisodeResult]
    inspection: Inspection | None


def write_report(runs: Sequence[Run]) -> Path:
    """Write the page into the first run's folder, and return its path."""
    shown = [_show(name, run) for name, run in zip(run_names(runs), runs, strict=True)]
    categories: dict[str, dict[str, Task | Sheet]] = defaultdict(dict)
    for one in shown:
        for name in one.scores.tasks:
            task = one.run.settings.described[name]
            categories[task.category].setdefault(name, task)
    path = runs[0].path / (REPORT_FILE if len(runs) == 1 else COMPARISON_FILE)
    write_page(
        path,
        "evaluation.html",
        runs=shown,
        categories=categories,
        comparisons=[(a.name, b.name, compare(a.run, b.run)) for a, b in combinations(shown, 2)],
        steps_a_second=STEPS_A_SECOND,
        video_time=video_time,
    )
    return path


def run_names(runs: Sequence[Run]) -> list[str]:
    """Each run's policy, with its folder where that alone would not tell two runs apart."""
    policies = [Path(run.settings.policy.name).name for run in runs]
    return [
        policy if policies.count(policy) == 1 else f"{policy} ({run.path})"
        for policy, run in zip(policies, runs, strict=True)
    ]


def _show(name: str, run: Run) -> _ShownRun:
    failures, errors = defaultdict(list), defaultdict(list)
    for result in run.results:
        if result.is_error:
            errors[result.reason].append(result)
        elif not result.success:
            failures[result.task, result.stages_done, result.outcome].append(result)
    filmed = [result for result in run.results if run.video_path(result).exists()]
    return _ShownRun(
        name=name,
        run=run,
        scores=score_run(run),
        failures=sorted(failures.values(), key=len, reverse=True),
        errors=sorted(errors.values(), key=len, reverse=True),
        filmed=sorted(filmed, key=lambda result: result.success),
        inspection=inspect_run(run),
    )
