"""Evaluate a policy on many episodes, saving each as it finishes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from robomem.core.errors import InputError
from robomem.evaluation.episode import CurrentEnv, describe_error, play_episode
from robomem.evaluation.results import FOLDER_KIND, EpisodeResult, Run, RunSettings, load_run
from robomem.evaluation.summary import write_summary
from robomem.evaluation.traces import Trace, trace_path, tracer_for
from robomem.jobs.backends import JobRunner
from robomem.jobs.folder import OutputFolder, claim_folder
from robomem.jobs.pool import WATCHDOG_SECONDS, run_jobs
from robomem.jobs.progress import track
from robomem.jobs.worker import JobFailure
from robomem.policies.loading import load_policy
from robomem.policies.spec import PolicySpec
from robomem.tasks.definition import Task

Played = tuple[EpisodeResult, NDArray[np.float32], Trace | None]


def plan_run(
    policy: PolicySpec,
    tasks: Sequence[Task],
    episodes: int,
    seed: int = 0,
    max_steps: int | None = None,
) -> RunSettings:
    require_at_least(1, episodes=episodes, max_steps=max_steps)
    require_at_least(0, seed=seed)
    by_id: dict[str, Task] = {}
    for task in tasks:
        if task.id in by_id:
            raise InputError(f"Two of the chosen tasks have the id {task.id!r}.")
        by_id[task.id] = task
    return RunSettings(
        policy=policy, tasks=by_id, episodes=episodes, seed=seed, max_steps=max_steps
    )


def require_at_least(least: int, **options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not value >= least:
            raise InputError(f"--{name.replace('_', '-')} must be at least {least}, not {value}.")


@contextmanager
def claim_run(settings: RunSettings, out: Path) -> Iterator[Run]:
    """Begin or resume a run, keeping other commands out of its folder."""
    with claim_folder(out, FOLDER_KIND, settings.model_dump(mode="json")):
        yield load_run(out)


def evaluate(
    run: Run,
    workers: int,
    watchdog: float = WATCHDOG_SECONDS,
    on_result: Callable[[EpisodeResult], None] = lambda result: None,
    runner: JobRunner = run_jobs,
) -> Run:
    """Play the episodes that a claimed run still lacks, and write its summary."""
    settings, folder = run.settings, OutputFolder(run.path)
    with closing(runner(partial(_player, settings), run.missing, workers, watchdog)) as finished:
        total, done = len(settings.planned), len(run.results)
        for (task, seed), played in track(finished, settings.policy.name, total, done):
            if isinstance(played, JobFailure):
                played = _lost_episode(settings.tasks[task], seed, played)
            result, actions, trace = played
            run.save_actions(result, actions)
            if trace:
                trace.save(trace_path(run, result))
            folder.append(result.model_dump(mode="json"))
            on_result(result)
    run = load_run(run.path)
    write_summary(run)
    return run


@contextmanager
def _player(settings: RunSettings) -> Iterator[Callable[[tuple[str, int]], Played]]:
    def play(job: tuple[str, int]) -> Played:
        result, actions = play_episode(envs.of(settings.tasks[job[0]]), tracer or policy, job[1])
        if tracer is None or result.is_error:
            return result, actions, None
        trace = tracer.trace(result)
        bad_replies = sum(call.bad_reply for call in trace.calls)
        return result.model_copy(update={"bad_replies": bad_replies}), actions, trace

    envs = CurrentEnv(settings.max_steps)
    with closing(load_policy(settings.policy)) as policy, closing(envs):
        tracer = tracer_for(policy)
        yield play


def _lost_episode(task: Task, seed: int, failure: JobFailure) -> Played:
    """Describe an episode from its start. A task that cannot even start stops the run here."""
    with closing(CurrentEnv()) as envs:
        env = envs.of(task)
        env.reset(seed=seed)
        return describe_error(env, seed, failure), np.empty((0, env.action_size), np.float32), None
