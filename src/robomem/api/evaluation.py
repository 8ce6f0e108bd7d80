"""`robomem.evaluate`"""

import sys
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from robomem.agent.settings.agent_settings import AgentSettings, simulated_agent
from robomem.api.options import TaskNames, next_unused_folder, task_names
from robomem.core.conventions import EVALUATION_SEEDS
from robomem.core.errors import InputError
from robomem.evaluation.diagnosis import cannot_say
from robomem.evaluation.evaluate import claim_run, plan_run, play_run, require_at_least
from robomem.evaluation.results import EpisodeResult, Run
from robomem.evaluation.videos import make_videos
from robomem.jobs.backends import Backend, JobRunner, choose_backend
from robomem.jobs.cores import DEFAULT_WORKERS
from robomem.jobs.pool import WATCHDOG_SECONDS, run_jobs_here
from robomem.report.evaluation_report import write_report
from robomem.tasks.catalog import select_tasks
from robomem.tasks.conditions import Conditions
from robomem.tasks.dealer import Dealer
from robomem.tasks.definition import Task

_MOST_LISTED = 3


def evaluate(
    policy: Any = None,
    *,
    planner: Any = None,
    executor: Any = None,
    memory: Any = None,
    out: str | PathLike[str] | None = None,
    suite: str | None = None,
    tasks: TaskNames | None = None,
    dials: Mapping[str, int] | None = None,
    split: str | PathLike[str] = "standard",
    detail: str = "fast",
    episodes: int = len(EVALUATION_SEEDS),
    seed: int = EVALUATION_SEEDS.start,
    max_steps: int | None = None,
    policy_kwargs: Mapping[str, Any] | None = None,
    planner_kwargs: Mapping[str, Any] | None = None,
    replan: int | None = None,
    planner_hz: float | None = None,
    planner_delay: float | None = None,
    grasp_noise: tuple[float, float] = (0.0, 0.0),
    stalls: float = 0.0,
    workers: int | None = None,
    batch: int = 1,
    backend: Backend = "local",
    gpus: float | None = None,
    videos: int = 6,
    watchdog: float | None = None,
) -> Run:
    """Score a policy, or a planner with its memory, and write a report. The same call resumes.

    Each part is a name, as on the command line, or an object, or a class to make one from. If any
    is not a name, the episodes run in this process, unless you give `workers`, `watchdog` or
    `backend`. Each worker then gets a copy.

    Example:
        >>> run = robomem.evaluate(planner=MyPlanner(), tasks=["4", "7"], episodes=10)
        >>> run.tsr, run.csr, run.episodes[0].outcome

    Args:
        policy: A `Policy` or a RoboMemArena adapter; `"idle"`, `"random"` or `"ws://HOST:PORT"`; or
            the name of a built-in planner.
        planner: A `Planner`; `"oracle"`, `"blind"` or `"perfect-reader"`; a shipped planner, a
            checkpoint folder, a planner's YAML file or `"hf:MODEL"`.
        executor: What carries out a planner's subtasks: `"skills"` (the default), `"flow"`, a
            checkpoint folder, or a policy or server whose prompt is the subtask.
        memory: The planner's `Memory`, a strategy's name, or a dict of memory settings, such as
            `{"strategy": MyMemory, "capacity": 4}`.
        out: A new or empty folder, or one to resume. By default, the next unused `runs/eval-N`.
        suite: The suite of tasks. By default, `"arena"`.
        tasks: Task ids or task files, such as `["4", "mine.yaml"]`. By default, the whole suite.
        dials: Values for dials that each task has, such as `{"delay": 600}`.
        split: The conditions of light, surfaces, camera, clutter and wording, or a look's file.
        detail: `"fast"`, or `"full"` for meshes, shadows and smooth edges.
        episodes: Episodes of each task.
        seed: The first seed. 0 to 49 are for evaluation, and 50 to 99 for validation.
        max_steps: A limit in steps, 20 a second, in place of each task's own.
        policy_kwargs: Arguments for the factory of the policy or executor, or a server's options.
        planner_kwargs: Arguments for the factory of the planner.
        replan: How many actions of a chunk to run. By default all, or 10 for an adapter.
        planner_hz: Calls of the planner a second. By default, 1.
        planner_delay: The simulated seconds that each reply takes. By default, 0.5.
        grasp_noise: Millimetres and degrees by which the grasps of `skills` are off.
        stalls: Freeze `skills` about every 8 seconds, for up to this many.
        workers: Processes. By default 1 for your own policy or model, and else one a core, up to 8.
        batch: Episodes that a worker plays at once, for a policy or executor with `act_batch`.
        backend: `"local"` runs them here, and `"ray"` on a Ray cluster.
        gpus: GPUs for each Ray worker, such as 1 or 0.5. By default as many workers start as fit.
        videos: How many episodes to film, failures first.
        watchdog: Seconds that one step may take before its episode ends as an error: 300.

    Returns:
        The finished run. An episode in which your code raised is among its `problems`.

    Raises:
        InputError: An argument is wrong, a part does not load, or `out` holds something else.
        StopRun: A part met a fault that every episode would, such as a refused key.
    """
    require_at_least(1, workers=workers, batch=batch, watchdog=watchdog)
    require_at_least(0, videos=videos)
    chosen = select_tasks(suite, task_names(tasks), dials)
    conditions = Conditions.parse(split if isinstance(split, Conditions) else str(split), detail)
    agent = simulated_agent(
        policy,
        chosen,
        conditions.split,
        planner=planner,
        executor=executor,
        memory=memory,
        policy_kwargs=policy_kwargs,
        planner_kwargs=planner_kwargs,
        replan=replan,
        planner_hz=planner_hz,
        planner_delay=planner_delay,
        grasp_noise=grasp_noise,
        stalls=stalls,
    )
    settings = plan_run(agent, chosen, episodes, seed, max_steps, conditions)
    runner, workers = _choose_workers(agent, backend, gpus, workers, watchdog)
    if batch > 1 and agent.policy and not agent.policy.code:
        raise InputError(f"--batch is for your own policy or executor, not {agent.policy.name}.")
    _warn_of_unsayable(agent, chosen)
    folder = next_unused_folder("eval") if out is None else Path(out).expanduser()
    with claim_run(settings, folder) as run:
        if run.results:
            done, total = len(run.results), len(settings.planned)
            print(f"Resuming {folder}: {done} of {total} episodes are done.", file=sys.stderr)
        watchdog = watchdog or WATCHDOG_SECONDS
        run = play_run(run, agent, workers, watchdog, _FirstError(), runner, batch)
        problems = make_videos(run, videos, min(workers, DEFAULT_WORKERS))
        write_report([run])
    return replace(run, problems=(*problems, *_problems(run.results)))


def _choose_workers(
    agent: AgentSettings,
    backend: Backend,
    gpus: float | None,
    workers: int | None,
    watchdog: float | None,
) -> tuple[JobRunner, int]:
    if agent.has_objects and (backend, gpus, workers, watchdog) == ("local", None, None, None):
        return run_jobs_here, 1
    runner, cores = choose_backend(backend, agent.files, DEFAULT_WORKERS, gpus)
    return runner, workers or (cores if agent.is_light or gpus else 1)


def _warn_of_unsayable(agent: AgentSettings, tasks: Sequence[Task]) -> None:
    if not (agent.planner and (vocabulary := agent.planner.vocabulary)):
        return
    for task in tasks:
        needed = Dealer(task).needed_subtasks()
        if lacking := sorted(cannot_say(vocabulary, needed)):
            more = f" and {len(lacking) - _MOST_LISTED} more" * (len(lacking) > _MOST_LISTED)
            listed = ", ".join(map(repr, lacking[:_MOST_LISTED])) + more
            warnings.warn(
                f"Task {task.id} needs subtasks that {agent.planner.name} cannot say: {listed}. "
                "Episodes that need them will fail.",
                stacklevel=3,
            )


def _problems(results: Sequence[EpisodeResult]) -> list[str]:
    problems = []
    if errors := [result for result in results if result.is_error]:
        count = f"{len(errors)} of {len(results)} episodes"
        problems.append(f"{count} ended in an error. The first: {errors[0].reason}")
    calls = sum(result.planner_calls for result in results)
    if calls and sum(one.bad_replies for one in results if one.planner_calls) == calls:
        problems.append(
            f"None of the planner's {calls} replies could be read, so the scores say nothing of it."
        )
    return problems


class _FirstError:
    """Prints the first traceback at once, so that a long run can be stopped and mended."""

    is_shown = False

    def __call__(self, result: EpisodeResult) -> None:
        if result.is_error and not self.is_shown:
            self.is_shown = True
            heading = f"Error in task {result.task}, seed {result.seed}: {result.reason}"
            print(heading, result.traceback, sep="\n", file=sys.stderr)
