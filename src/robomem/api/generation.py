"""`robomem.generate`"""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import get_args

from robomem.agent.settings.policies import executor_for
from robomem.agent.surroundings import Embodiment
from robomem.api.options import TaskNames, task_names
from robomem.core.conventions import FIRST_DEMONSTRATION_SEED
from robomem.core.errors import unknown_choice
from robomem.data.store import Store
from robomem.generation.generate import ShortfallError, fill_store
from robomem.generation.settings import GenerationSettings, rollout_agent
from robomem.jobs.backends import Backend, choose_backend
from robomem.jobs.cores import DEFAULT_WORKERS
from robomem.report.dataset_page import write_dataset_page
from robomem.tasks.catalog import select_tasks
from robomem.tasks.conditions import Conditions


def generate(
    *,
    out: str | PathLike[str],
    suite: str = "arena",
    tasks: TaskNames | None = None,
    dials: Mapping[str, int] | None = None,
    split: str | Path = "standard",
    detail: str = "fast",
    episodes: int = 100,
    seed: int = FIRST_DEMONSTRATION_SEED,
    grasps: str | None = None,
    action_noise: float = 0.0,
    pause: float = 0.0,
    recoveries: int = 0,
    corrections: str | PathLike[str] | None = None,
    planner: str | Path | None = None,
    executor: str | Path | None = None,
    planner_delay: float | None = None,
    stalls: float = 0.0,
    max_attempts: int | None = None,
    workers: int | None = None,
    backend: Backend = "local",
    gpus: float | None = None,
) -> Store:
    """Play tasks with the oracle, and store the episodes that pass the evaluation scorer.

    The store holds each task's first `episodes` seeds that succeed, whatever the workers and
    interruptions. Repeat a call to resume it, or with more `episodes` to add some.

    Example:
        >>> store = robomem.generate(tasks=["4", "7"], episodes=5, out="datasets/few")
        >>> store[0].actions.shape, store.summary["success_rate"]

    Args:
        out: A new or empty folder, or one that was begun with the same settings.
        suite: The suite whose tasks are played, if `tasks` names none.
        tasks: Task ids or task files, such as `["4", "mine.yaml", "sampled-0..999"]`.
        dials: Values for dials that each task has, such as `{"delay": 600}`.
        split: The looks and wording: a split's name, or a look's YAML file. A store can be drawn
            under any other later, so this sets only what it gives by default.
        detail: `"fast"`, or `"full"` for real meshes, shadows and smooth edges.
        episodes: Successful episodes of each task. A failed seed is replaced by the next.
        seed: The first seed. Those below 100 are kept for evaluation and validation.
        grasps: `"estimated"` from depth (the default), `"known"` from true poses, or the
            `"MODULE:FACTORY"` of your own estimator.
        action_noise: The standard deviation of Gaussian noise on the six motion components of
            executed actions, which run from -1 to 1. The labels stay clean.
        pause: The longest random pause before each subtask, in seconds.
        recoveries: On this many of each task's first seeds, every pick misses once and is retried.
        corrections: Collect DAgger data. A learned executor (`"flow"`, or a checkpoint folder) or
            random `"pushes"` move the arm part of the time, and the state-feedback expert labels
            every step.
        planner: Collect DAgger data for planners. This one plays, the oracle labels every step,
            and it takes over from a reply that would lose the episode. By default, the oracle.
        executor: What moves the arm: `"skills"` (the default), `"flow"`, or a checkpoint folder.
        planner_delay: Seconds before the planner's reply takes effect. By default, 0.5.
        stalls: Freeze `skills` about every 8 seconds, for up to this many.
        max_attempts: The most seeds to try for a task. By default, twice `episodes` plus 10.
        workers: Processes that simulate. By default one a core, and up to 8 on this machine.
        backend: `"local"` runs them here, and `"ray"` on a Ray cluster.
        gpus: GPUs for each Ray worker, such as 0.25, for a grasp estimator that needs one.

    Returns:
        The store, as `robomem.data.open_dataset(out)` gives it. Its `summary` has the totals, and
        `index.html` in its folder shows them.

    Raises:
        InputError: An argument is wrong, or `out` holds something else. Nothing is written.
        ShortfallError: Attempts crashed, or `max_attempts` ran out. What succeeded is kept.
    """
    if backend not in get_args(Backend):
        raise unknown_choice("backend", backend, get_args(Backend))
    chosen = select_tasks(suite, task_names(tasks), dials)
    conditions = Conditions.parse(split, detail)
    robots = [Embodiment.of_task(task, conditions.split) for task in chosen]
    learner = None if corrections is None else executor_for(str(corrections), robots)
    agent = rollout_agent(chosen, planner, executor, planner_delay, stalls, conditions.split)
    if grasps is None:
        grasps = "estimated" if learner is None and agent is None else "known"
    settings = GenerationSettings(
        seed, grasps, action_noise, pause, recoveries, learner, conditions, agent
    )
    runner, cores = choose_backend(backend, settings.files(), DEFAULT_WORKERS, gpus)
    folder = Path(out).expanduser()
    if workers is None:
        workers = cores if agent is None or agent.is_light or gpus else 1
    summary = fill_store(chosen, episodes, folder, settings, workers, max_attempts, runner)
    if summary["episodes"]:
        write_dataset_page(folder, summary)
    if summary["short"]:
        raise ShortfallError(folder, summary)
    store = Store(folder)
    store.warn_if_held_out()
    return store
