"""Evaluate an agent on many episodes, saving each as it finishes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from robomem.agent.batch import Batch
from robomem.agent.driver import Driver
from robomem.agent.settings.agent_settings import AgentSettings
from robomem.agent.simulation import driver_for
from robomem.core.environment import Playable
from robomem.core.errors import InputError, StopRun
from robomem.core.files import write_text
from robomem.core.fingerprint import Identity
from robomem.evaluation.batching import BatchPlayer, Playing, Slot, run_in_batches
from robomem.evaluation.episode import CurrentEnv, describe_error, episode_in_batch, play_alone
from robomem.evaluation.results import FOLDER_KIND, EpisodeResult, Run, RunSettings, load_run
from robomem.evaluation.summary import write_summary
from robomem.evaluation.tracer import tracer_for
from robomem.evaluation.traces import trace_path
from robomem.jobs.backends import JobRunner
from robomem.jobs.folder import OutputFolder, claim_folder
from robomem.jobs.pool import WATCHDOG_SECONDS, run_jobs
from robomem.jobs.progress import track
from robomem.jobs.sources import Sources
from robomem.jobs.worker import JobFailure
from robomem.tasks.conditions import Conditions
from robomem.tasks.definition import Task
from robomem.worlds.choice import WorldChoice
from robomem.worlds.env import WorldEnv

# A run can be extended or told what its parts were trained on, and `sources.json` decides whether
# they are the same.
_CHANGEABLE = ("episodes", "policy.trained_on", "policy.digests", "policy.file_sha256")

Played = tuple[EpisodeResult, NDArray[np.float32], str | None]  # the last is its trace


def plan_run(
    agent: AgentSettings,
    tasks: Sequence[Task],
    episodes: int,
    seed: int = 0,
    max_steps: int | None = None,
    conditions: Conditions | None = None,
) -> RunSettings:
    by_id: dict[str, Task] = {}
    conditions = conditions or Conditions.parse()
    for task in tasks:
        if task.id in by_id:
            raise InputError(f"Two of the chosen tasks have the id {task.id!r}.")
        conditions.worded(task)  # refuses a task that lacks the split's wording
        by_id[task.id] = task
    return RunSettings(
        policy=agent.record(),
        tasks=by_id,
        episodes=episodes,
        seed=seed,
        max_steps=max_steps,
        conditions=conditions,
    )


@dataclass(frozen=True, repr=False)
class ClaimedRun(Run):
    """A run whose folder this process may write to."""

    sources: Sources = field(kw_only=True)


@contextmanager
def claim_run(
    settings: RunSettings, out: Path, identity: Identity | None = None, resume_anyway: bool = False
) -> Iterator[ClaimedRun]:
    """Begin, resume or extend a run, keeping other commands out of its folder.

    Args:
        identity: Of its agent, unless that is built in. What it loads is added as it plays.
    """
    stored = settings.model_dump(mode="json")
    with claim_folder(out, FOLDER_KIND, stored, changeable=_CHANGEABLE) as folder:
        earlier = load_run(out)
        lost = {result.key for result in earlier.results if result.worker_lost}
        kept = [result for result in earlier.results if result.key not in lost]
        least = max((result.seed - settings.seed + 1 for result in kept), default=0)
        if settings.episodes < least:
            raise InputError(
                f"{out} already has {least} episodes of a task, and would lose some with "
                f"{settings.episodes}. Ask for {least} or more, or choose another --out."
            )
        sources = Sources.resume(folder, identity or Identity(), resume_anyway)
        if lost:
            folder.keep_records(lambda line: (line["task"], line["seed"]) not in lost)
        saved = folder.settings(FOLDER_KIND)
        changed = saved | {"episodes": settings.episodes}
        if trained_on := earlier.settings.policy.trained_on | settings.policy.trained_on:
            changed["policy"] = saved["policy"] | {"trained_on": trained_on}
        if changed != saved:
            folder.save_settings(FOLDER_KIND, changed)
        yield ClaimedRun(out, settings, kept, sources=sources)


def play_run(
    run: ClaimedRun,
    agent: AgentSettings,
    workers: int,
    watchdog: float = WATCHDOG_SECONDS,
    on_result: Callable[[EpisodeResult], None] = lambda result: None,
    runner: JobRunner = run_jobs,
    batch: int = 1,
    world: WorldChoice | None = None,
    amend: Callable[[EpisodeResult], EpisodeResult] = lambda result: result,
) -> Run:
    """Play the episodes that a claimed run still lacks, and write its summary.

    Args:
        world: Where to play them, if not in robomem's simulator.
        amend: Adds to a result before it is saved.
    """
    settings, folder, runner = run.settings, OutputFolder(run.path), run.sources.watching(runner)
    if batch == 1:
        player = partial(episode_player, settings, agent, world)
        finished = runner(player, run.missing, workers, watchdog)
    else:
        setup = partial(_batch_player, settings, agent, world, batch)
        finished = run_in_batches(
            lambda groups: runner(setup, groups, workers, watchdog), run.missing, workers, batch
        )
    with closing(finished):
        total, done = len(settings.planned), len(run.results)
        for (task, seed), played in track(finished, settings.policy.label, total, done):
            if isinstance(played, JobFailure):
                if played.stops_run:
                    raise StopRun(played.reason)
                played = _lost_episode(settings, world, (task, seed), played)
            result, actions, trace = amend(played[0]), played[1], played[2]
            run.save_actions(result, actions)
            if trace:
                write_text(trace_path(run, result), trace)
            folder.append(result.model_dump(mode="json"))
            on_result(result)
    finished_run = load_run(run.path)
    write_summary(finished_run)
    return finished_run


@contextmanager
def episode_player(
    settings: RunSettings, agent: AgentSettings, world: WorldChoice | None = None
) -> Iterator[Callable[[tuple[str, int]], Played]]:
    """Yield a worker's function, which plays the episode of a task's id and a seed."""
    with closing(driver_for(agent)) as driver, _environments(settings, world) as env_of:
        yield lambda job: play_alone(_play(driver, env_of, job))


@contextmanager
def _batch_player(
    settings: RunSettings, agent: AgentSettings, world: WorldChoice | None, size: int
) -> Iterator[BatchPlayer[tuple[str, int], Played]]:
    with closing(Batch(agent, size)) as batch, ExitStack() as stack:
        slots = []
        for driver in batch.drivers:
            assert driver.agent.acting
            env_of = stack.enter_context(_environments(settings, world))
            slots.append(Slot(driver.agent.acting.policy, partial(_play, driver, env_of)))
        yield BatchPlayer(slots)


@contextmanager
def _environments(
    settings: RunSettings, world: WorldChoice | None
) -> Iterator[Callable[[str], Playable]]:
    """Yield a function from a task's id to its environment."""
    if world and settings.world:
        with closing(WorldEnv(world, settings.world)) as env:
            yield env.of
    else:
        with closing(CurrentEnv(settings.max_steps, settings.conditions)) as envs:
            yield lambda task: envs.of(settings.tasks[task])


def _play(
    driver: Driver, env_of: Callable[[str], Playable], job: tuple[str, int]
) -> Playing[Played]:
    tracer = tracer_for(driver)
    result, actions = yield from episode_in_batch(env_of(job[0]), driver, job[1])
    if tracer is None or result.is_error:
        return result, actions, None
    result, trace = tracer.finish(result)
    return result, actions, trace


def _lost_episode(
    settings: RunSettings, world: WorldChoice | None, job: tuple[str, int], failure: JobFailure
) -> Played:
    """Describe an episode from its start. A task that cannot even start stops the run here."""
    with _environments(settings, world) as env_of:
        env, (_, seed) = env_of(job[0]), job
        if not world:  # another world may be what hung or crashed, so it is not opened here
            env.reset(seed=seed)
        is_lost = failure.worker_lost or failure.spoils_worker
        result = describe_error(env, seed, replace(failure, worker_lost=is_lost))
        return result, np.empty((0, env.action_size), np.float32), None
