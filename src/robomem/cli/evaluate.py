"""`robomem eval`."""

from pathlib import Path
from typing import Annotated

import tyro

from robomem.api.evaluation import evaluate
from robomem.cli.common import Json, Seconds, conclude, json_object, memory_option
from robomem.cli.scores import print_scores
from robomem.core.conventions import EVALUATION_SEEDS
from robomem.jobs.backends import Backend
from robomem.tasks.dials import parse_dials


def main(
    *,
    out: Path,
    policy: str | None = None,
    planner: str | None = None,
    executor: str | None = None,
    memory: str | None = None,
    suite: str | None = None,
    tasks: str | None = None,
    dials: str | None = None,
    split: str = "standard",
    detail: str = "fast",
    episodes: int = len(EVALUATION_SEEDS),
    seed: int = EVALUATION_SEEDS.start,
    max_steps: int | None = None,
    policy_kwargs: Json = "{}",
    planner_kwargs: Json = "{}",
    replan: int | None = None,
    planner_hz: float | None = None,
    planner_delay: Seconds = None,
    grasp_noise: Annotated[tuple[float, float], tyro.conf.arg(metavar="MM DEGREES")] = (0.0, 0.0),
    stalls: Annotated[float, tyro.conf.arg(metavar="SECONDS")] = 0.0,
    workers: int | None = None,
    backend: Backend = "local",
    videos: int = 6,
    watchdog: Seconds = None,
) -> int:
    """Score a policy, or a planner with its memory. The same command resumes an interrupted run.

    Args:
        out: The folder for results.
        policy: What gives actions: FILE.py:FACTORY, MODULE:FACTORY, ws://HOST:PORT, idle or random.
            A built-in planner will do here too.
        planner: What says subtasks: FILE.py:FACTORY or MODULE:FACTORY; oracle, blind or
            perfect-reader; a shipped planner (no-history, short-history, long-history, uniform,
            memer, predimem); a checkpoint folder, a planner's YAML file or hf:MODEL.
        executor: What carries out a planner's subtasks: skills (the default), flow, a checkpoint
            folder, FILE.py:FACTORY, MODULE:FACTORY or ws://HOST:PORT.
        memory: The planner's memory: FILE.py:FACTORY, MODULE:FACTORY or a strategy (none, short,
            long, uniform, keyframes); or settings in JSON, such as {"capacity": 4}.
        suite: The suite of tasks. If left out, arena.
        tasks: Ids or task files, such as 4,7,mine.yaml. The whole suite if left out.
        dials: Values for the tasks' dials, such as delay=600,load=2.
        split: standard, varied, light, surfaces, camera, clutter, wording, unseen or LOOK.yaml.
        detail: fast, or full for meshes, shadows and smooth edges.
        episodes: Episodes of each task.
        seed: The first seed.
        max_steps: A step limit to use in place of each task's own.
        policy_kwargs: Arguments for your policy's or executor's factory, or a server's options.
        planner_kwargs: Arguments for your planner's factory.
        replan: How many actions of a chunk to run. If left out: all, or 10 for an adapter.
        planner_hz: How often the planner is called. If left out, once a second.
        planner_delay: The simulated time that each of its replies takes. If left out, 0.5.
        grasp_noise: Perturb the grasps of the skills executor.
        stalls: Freeze the skills executor about every 8 seconds, for up to this long.
        workers: Worker processes. If left out: 1 for your own policy or model, and else one a core
            (up to 8 on this machine).
        backend: Run them here, or on a Ray cluster.
        videos: How many episodes to film, failures first.
        watchdog: An episode whose next step takes longer ends as an error. If left out, 300.
    """
    run = evaluate(
        policy,
        planner=planner,
        executor=executor,
        memory=memory_option(memory),
        out=out,
        suite=suite,
        tasks=tasks,
        dials=parse_dials(dials),
        split=split,
        detail=detail,
        episodes=episodes,
        seed=seed,
        max_steps=max_steps,
        policy_kwargs=json_object("--policy-kwargs", policy_kwargs),
        planner_kwargs=json_object("--planner-kwargs", planner_kwargs),
        replan=replan,
        planner_hz=planner_hz,
        planner_delay=planner_delay,
        grasp_noise=grasp_noise,
        stalls=stalls,
        workers=workers,
        backend=backend,
        videos=videos,
        watchdog=watchdog,
    )
    print_scores([run])
    return conclude(run.report, run.problems)
