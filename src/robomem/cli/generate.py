"""`robomem generate`"""

import sys
from datetime import timedelta
from pathlib import Path
from typing import Any

from robomem.api.generation import generate
from robomem.core.conventions import FIRST_DEMONSTRATION_SEED
from robomem.generation.generate import ShortfallError
from robomem.jobs.backends import Backend
from robomem.report.dataset_page import PAGE_FILE
from robomem.sim.looks.look import Detail
from robomem.tasks.dials import parse_dials


def main(
    *,
    out: Path,
    suite: str = "arena",
    tasks: str | None = None,
    dials: str | None = None,
    split: str = "standard",
    detail: Detail = "fast",
    episodes: int = 100,
    seed: int = FIRST_DEMONSTRATION_SEED,
    grasps: str | None = None,
    action_noise: float = 0.0,
    pause: float = 0.0,
    recoveries: int = 0,
    corrections: str | None = None,
    planner: str | None = None,
    executor: str | None = None,
    planner_delay: float | None = None,
    stalls: float = 0.0,
    max_attempts: int | None = None,
    workers: int | None = None,
    backend: Backend = "local",
    gpus: float | None = None,
) -> int:
    """Make demonstrations. Repeat the command to resume, or with more --episodes to add some.

    Args:
        out: A new or empty folder for the store.
        suite: The suite of tasks.
        tasks: Task ids or YAML files, such as 4,7 or sampled-0..999. By default, the whole suite.
        dials: Values for the tasks' dials, such as delay=600,load=2.
        split: The looks and wording: standard, varied, a test split, or a look's YAML file.
        detail: full draws real meshes, shadows and smooth edges.
        episodes: Successful episodes of each task. A failed seed is replaced by the next.
        seed: The first seed. Those below 100 are kept for evaluation and validation.
        grasps: estimated (from depth; the default), known (from true poses), or your estimator's
            MODULE:FACTORY.
        action_noise: The standard deviation of noise on executed actions. Labels stay clean.
        pause: The longest random pause before each subtask, in seconds.
        recoveries: On this many of each task's first seeds, every pick misses once and is retried.
        corrections: Collect DAgger data. A learned executor (flow, or a checkpoint folder) or
            random `pushes` move the arm part of the time, and the state-feedback expert labels
            every step.
        planner: Collect DAgger data for planners. This one plays, the oracle labels every step,
            and it takes over from a reply that would lose the episode. By default, the oracle.
        executor: What moves the arm: skills (the default), flow, or a checkpoint folder.
        planner_delay: Seconds before the planner's reply takes effect. By default, 0.5.
        stalls: Freeze `skills` about every 8 seconds, for up to this many.
        max_attempts: The most seeds to try for a task. By default, twice --episodes plus 10.
        workers: Processes that simulate. If left out, one a core; up to 8 on this machine.
        backend: Run them here, or on a Ray cluster.
        gpus: GPUs for each Ray worker, such as 0.25, for a grasp estimator that needs one.
    """
    try:
        store = generate(
            out=out,
            suite=suite,
            tasks=tasks,
            dials=parse_dials(dials),
            split=split,
            detail=detail,
            episodes=episodes,
            seed=seed,
            grasps=grasps,
            action_noise=action_noise,
            pause=pause,
            recoveries=recoveries,
            corrections=corrections,
            planner=planner,
            executor=executor,
            planner_delay=planner_delay,
            stalls=stalls,
            max_attempts=max_attempts,
            workers=workers,
            backend=backend,
            gpus=gpus,
        )
    except ShortfallError as error:
        _print_summary(out, error.summary)
        print(f"error: {error}", file=sys.stderr)
        return 1
    _print_summary(out, store.summary)
    return 0


def _print_summary(out: Path, summary: dict[str, Any]) -> None:
    print(_totals_text(summary))
    if summary["episodes"]:
        print(f"Summary page: {out / PAGE_FILE}")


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
    if not summary["picks"]:  # only `skills` records them
        del rows["Grasps"]
    return "\n".join(f"{name:<9} {text}" for name, text in rows.items())
