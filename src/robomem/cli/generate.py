"""`robomem generate`"""

import sys
from datetime import timedelta
from pathlib import Path
from typing import Any

from robomem.cli.common import DEFAULT_WORKERS, chosen_tasks
from robomem.core.conventions import FIRST_DEMONSTRATION_SEED
from robomem.generation.generate import SUMMARY_FILE, generate
from robomem.generation.settings import GenerationSettings
from robomem.jobs.backends import Backend, choose_backend
from robomem.models.flow.checkpoint import FLOW
from robomem.policies.factories import files_named
from robomem.report.dataset_page import write_dataset_page


def main(
    *,
    out: Path,
    suite: str = "arena",
    tasks: str | None = None,
    episodes: int = 100,
    seed: int = FIRST_DEMONSTRATION_SEED,
    grasps: str | None = None,
    action_noise: float = 0.0,
    pause: float = 0.0,
    recoveries: int = 0,
    corrections: str | None = None,
    max_attempts: int | None = None,
    workers: int | None = None,
    backend: Backend = "local",
) -> int:
    """Make demonstrations. Repeat the command to resume, or with more --episodes to add some.

    Args:
        out: A new or empty folder for the store.
        suite: The suite of tasks.
        tasks: Task ids or YAML files, such as 4,7. By default, the whole suite.
        episodes: Successful episodes of each task. A failed seed is replaced by the next.
        seed: The first seed. Those below 100 are kept for evaluation and validation.
        grasps: estimated (from depth; the default), known (from true poses), or your estimator's
            MODULE:FACTORY.
        action_noise: The standard deviation of noise on executed actions. Labels stay clean.
        pause: The longest random pause before each subtask, in seconds.
        recoveries: In this many of each task's episodes, every pick misses once and is retried.
        corrections: Let a learned executor (flow, or a checkpoint folder) or random `pushes` move
            the arm part of the time, and label every step with the right action.
        max_attempts: The most seeds to try for a task. By default, twice --episodes plus 10.
        workers: Processes that simulate. If left out, one a core; up to 8 on this machine.
        backend: Run them here, or on a Ray cluster.
    """
    grasps = grasps or ("known" if corrections else "estimated")
    settings = GenerationSettings(seed, grasps, action_noise, pause, recoveries, corrections)
    chosen = chosen_tasks(suite, tasks)
    needs = files_named(*{grasps, corrections or FLOW} - {FLOW})
    runner, cores = choose_backend(backend, needs, DEFAULT_WORKERS)
    workers = cores if workers is None else workers
    summary = generate(chosen, episodes, out, settings, workers, max_attempts, runner)
    print(_totals_text(summary))
    if summary["episodes"]:
        print(f"Summary page: {write_dataset_page(out, summary)}")
    if errors := summary["errors"]:
        print(
            "error: {count} attempts crashed, the first at task {task}, seed {seed}: {reason}\n"
            "Their tracebacks are in {file}. The same command tries them again.".format(
                count=len(errors), file=out / SUMMARY_FILE, **errors[0]
            ),
            file=sys.stderr,
        )
    elif summary["short"]:
        for task, missing in summary["short"].items():
            failures = summary["tasks"][task]["failures"]
            causes = ", ".join(f"{count} {outcome}" for outcome, count in failures.items())
            print(f"error: task {task} is {missing} episodes short ({causes}).", file=sys.stderr)
        print(
            f"See the reasons in {out / 'episodes.jsonl'}, or raise --max-attempts.",
            file=sys.stderr,
        )
    return 1 if summary["short"] else 0


def _totals_text(summary: dict[str, Any]) -> str:
    def percent(name: str) -> str:
        return "n/a" if summary[name] is None else f"{summary[name]:.1f}%"

    rows = {
        "Episodes": "{episodes:,}, with {segments:,} segments and {steps:,} steps".format(
            **summary
        ),
        "Attempts": f"{summary['attempts']:,}, of which {percent('success_rate')} succeeded",
        "Grasps": f"{summary['picks']:,} picks: {percent('grasp_rate_first_try')} held at the "
        f"first try, {percent('grasp_rate_after_retries')} after retries",
        "Disk": f"{summary['bytes'] / 1e6:,.1f} MB",
        "Time": str(timedelta(seconds=round(summary["wall_seconds"]))),
    }
    if not summary["picks"]:  # corrections record none
        del rows["Grasps"]
    return "\n".join(f"{name:<9} {text}" for name, text in rows.items())
