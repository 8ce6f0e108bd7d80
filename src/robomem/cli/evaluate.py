"""`robomem eval`."""

import sys
from pathlib import Path
from typing import Annotated

import tyro

from robomem.cli.common import DEFAULT_WORKERS, MEMORY_EXAMPLE, chosen_tasks, json_object
from robomem.cli.scores import print_scores
from robomem.core.conventions import EVALUATION_SEEDS
from robomem.evaluation.evaluate import claim_run, evaluate, plan_run, require_at_least
from robomem.evaluation.results import EpisodeResult, Run, RunSettings
from robomem.evaluation.videos import make_videos
from robomem.jobs.backends import Backend, JobRunner, choose_backend
from robomem.jobs.pool import WATCHDOG_SECONDS, run_jobs
from robomem.models.flow.checkpoint import FLOW
from robomem.policies.factories import files_named
from robomem.policies.spec import BUILT_IN, SKILLS, policy_spec
from robomem.report.evaluation_report import write_report


def main(
    *,
    policy: str,
    out: Path,
    executor: str = SKILLS,
    suite: str = "arena",
    tasks: str | None = None,
    episodes: int = len(EVALUATION_SEEDS),
    seed: int = EVALUATION_SEEDS.start,
    max_steps: int | None = None,
    workers: int | None = None,
    backend: Backend = "local",
    videos: int = 6,
    policy_kwargs: Annotated[str, tyro.conf.arg(metavar="JSON")] = "{}",
    replan: int | None = None,
    grasp_noise: Annotated[tuple[float, float], tyro.conf.arg(metavar="MM DEGREES")] = (0.0, 0.0),
    stalls: Annotated[float, tyro.conf.arg(metavar="SECONDS")] = 0.0,
    planner_hz: float | None = None,
    planner_delay: Annotated[float | None, tyro.conf.arg(metavar="SECONDS")] = None,
    memory: Annotated[str, tyro.conf.arg(metavar="JSON")] = "{}",
    watchdog: Annotated[float, tyro.conf.arg(metavar="SECONDS")] = WATCHDOG_SECONDS,
) -> int:
    """Score a policy. The same command resumes an interrupted run.

    Args:
        policy: oracle, blind, idle, random; a shipped planner (no-history, short-history,
            long-history, uniform, memer, predimem); a checkpoint folder; a planner's YAML file;
            hf:MODEL; FILE.py:FACTORY, MODULE:FACTORY or ws://HOST:PORT.
        out: The folder for results.
        executor: What carries out the subtasks of oracle, blind or a learned planner: skills, flow,
            a checkpoint folder, FILE.py:FACTORY, MODULE:FACTORY or ws://HOST:PORT.
        suite: The suite of tasks.
        tasks: Ids or YAML files, such as 4,7,mine.yaml. The whole suite if left out.
        episodes: Episodes of each task.
        seed: The first seed.
        max_steps: A step limit to use in place of each task's own.
        workers: Worker processes. If left out: 1 for your own code or model, and else one a core
            (up to 8 on this machine).
        backend: Run them here, or on a Ray cluster.
        videos: How many episodes to film, failures first.
        policy_kwargs: Keyword arguments for your factory, or the options of a server.
        replan: How many actions of a chunk to run. If left out: all, or 10 for an adapter.
        grasp_noise: Perturb the grasps of the skills executor.
        stalls: Freeze the skills executor about every 8 seconds, for up to this long.
        planner_hz: How often a learned planner is called. If left out, once a second.
        planner_delay: The simulated time that each of its replies takes. If left out, 0.5.
        memory: Memory settings to use in place of its own, such as {"capacity": 4}.
        watchdog: An episode whose next step takes longer than this ends as an error.
    """
    require_at_least(1, workers=workers, watchdog=watchdog)
    require_at_least(0, videos=videos)
    kwargs = json_object("--policy-kwargs", policy_kwargs, '{"checkpoint": "best.pt"}')
    changes = json_object("--memory", memory, MEMORY_EXAMPLE)
    chosen, timing = chosen_tasks(suite, tasks), (planner_hz, planner_delay)
    spec = policy_spec(
        policy, executor, kwargs, replan, grasp_noise, *timing, stalls, changes, chosen
    )
    settings = plan_run(spec, chosen, episodes, seed, max_steps)
    needs = files_named(*{policy, executor} - {*BUILT_IN, SKILLS, FLOW})
    runner, cores = choose_backend(backend, needs, DEFAULT_WORKERS)
    # Each worker loads a copy of the policy, and a user's may fill a GPU.
    workers = workers or (cores if policy in BUILT_IN and executor in (SKILLS, FLOW) else 1)
    run, report, problems = run_and_report(settings, out, workers, videos, watchdog, runner)
    print_scores([run])
    return conclude(report, problems)


def run_and_report(
    settings: RunSettings,
    out: Path,
    workers: int,
    videos: int,
    watchdog: float = WATCHDOG_SECONDS,
    runner: JobRunner = run_jobs,
) -> tuple[Run, Path, list[str]]:
    """Return the finished run, its report, and what went wrong."""
    error_shown = False

    def show_first_error(result: EpisodeResult) -> None:
        nonlocal error_shown
        if result.is_error and not error_shown:
            error_shown = True
            heading = f"Error in task {result.task}, seed {result.seed}: {result.reason}"
            print(heading, result.traceback, sep="\n", file=sys.stderr)

    with claim_run(settings, out) as run:
        if run.results:
            done, total = len(run.results), len(settings.planned)
            print(f"Resuming {out}: {done} of {total} episodes are done.", file=sys.stderr)
        run = evaluate(run, workers, watchdog, show_first_error, runner)
        problems = make_videos(run, videos, min(workers, DEFAULT_WORKERS))
        report = write_report([run])
    if errors := [result for result in run.results if result.is_error]:
        count = f"{len(errors)} of {len(run.results)} episodes"
        problems.append(f"{count} ended in an error. The first: {errors[0].reason}")
    return run, report, problems


def conclude(report: Path, problems: list[str]) -> int:
    print(f"Report: {report.resolve()}", flush=True)
    for problem in problems:
        print(f"error: {problem}", file=sys.stderr)
    return 1 if problems else 0
