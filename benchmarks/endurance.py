"""The figures of the suite `endurance`.

    python benchmarks/endurance.py everything  a memory that keeps every frame
    python benchmarks/endurance.py shortcuts   each memory of 8 frames, after ten minutes
    python benchmarks/endurance.py cost        a step's time and the peak memory, by length

All but `cost` resume, in folders under runs/endurance.
"""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean

import tyro

import robomem
from robomem.core.errors import InputError
from robomem.evaluation.summary import score_run
from robomem.skills.executor import SkillsExecutor
from robomem.tasks.catalog import select_tasks
from robomem.tasks.env import TaskEnv
from robomem.tasks.episode_sampler import EpisodeSampler

OUT = Path("runs/endurance")
SHORTCUTS = "robomem.memory.shortcuts"
MEMORIES = {
    "First frames": f"{SHORTCUTS}:FirstFrames",
    "Last frames": f"{SHORTCUTS}:LastFrames",
    "Evenly spaced": "uniform",
    "Random": f"{SHORTCUTS}:RandomFrames",
    "Most changed": f"{SHORTCUTS}:MostChanged",
    "True evidence": f"{SHORTCUTS}:TrueEvidence",
}
IMAGE_SIZE, STRIDE = 96, 10
ARENA_TASKS = ("2", "4", "7", "20", "25")  # one of each kind of scene


def everything(episodes: int = 10, workers: int = 1) -> None:
    """`perfect-reader` with a memory that keeps every frame, at the dials' defaults."""
    memory = {"strategy": f"{SHORTCUTS}:Everything", "capacity": None}
    _table({"Everything": memory}, {}, episodes, workers, OUT / "everything")


def shortcuts(episodes: int = 10, workers: int = 1) -> None:
    """`perfect-reader` with 8 frames at delay=600."""
    _table(MEMORIES, {"delay": 600}, episodes, workers, OUT / "shortcuts")


def cost(tasks: tuple[str, ...] = ()) -> None:
    """One oracle episode of each task at each length, with both cameras at 96 px twice a second.

    A step's time is CPU time, the executor's included. Each episode has a fresh process.
    """
    names = [task.id for task in select_tasks("endurance", tasks)]
    arena, short, long = [], [], []
    for number, name in enumerate(names):  # in turn, so that a busy machine slows all alike
        arena.append(_in_a_process(ARENA_TASKS[number % len(ARENA_TASKS)], {}))
        short.append(_in_a_process(name, {"delay": 180}))
        long.append(_in_a_process(name, {"delay": 3600}))
    print("| Task | Steps | us a step | Peak MiB | Steps | us a step | Peak MiB |")
    for name, *lengths in zip(names, short, long, strict=True):
        cells = (f"{steps} | {micros:.0f} | {peak:.0f}" for steps, micros, peak in lengths)
        print(f"| {name} | {' | '.join(cells)} |")
    of_arena, of_short, of_long = (fmean(one[1] for one in rows) for rows in (arena, short, long))
    print(
        f"A step: arena {of_arena:.0f} us, four minutes {of_short:.0f} us, an hour {of_long:.0f} us"
    )
    print(f"The hour's is {of_long / of_short:.2f} and {of_long / of_arena:.2f} of the other two")
    worst = max(hour[2] / minutes[2] for hour, minutes in zip(long, short, strict=True))
    print(f"Its peak memory is at most {worst:.2f} times the four-minute one's")
    start = time.process_time()
    try:
        TaskEnv(names[0], dials={"delay": 3601})
    except InputError as error:
        print(f"Refused after {1000 * (time.process_time() - start):.1f} ms: {error}")


def _in_a_process(task: str, dials: dict[str, int]) -> tuple[int, float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_play, task, dials).result()


def _play(task: str, dials: dict[str, int]) -> tuple[int, float, float]:
    """Steps, microseconds a step, and peak MiB."""
    with TaskEnv(task, cameras=False, dials=dials) as env:
        executor, cameras = SkillsExecutor(), env.sim.cameras.names
        env.reset(seed=0)
        executor.reset(env.sim, 0)
        env.observe(IMAGE_SIZE, cameras)  # loads the renderer
        start = time.process_time()
        while env.is_running:
            if env.steps % STRIDE == 0:
                env.observe(IMAGE_SIZE, cameras)
            env.step(executor.act(str(env.next_subtask())))
        seconds = time.process_time() - start
        if env.scorer.outcome != "success":
            raise RuntimeError(f"The oracle failed task {task}: {env.scorer.reason}")
    return env.steps, 1e6 * seconds / env.steps, resource.getrusage(0).ru_maxrss / 1024


def _table(memories: dict, dials: dict, episodes: int, workers: int, out: Path) -> None:
    """TSR by task, then over the suite with its 95% interval, and the evidence kept."""
    tasks = select_tasks("endurance", dials=dials)
    chances = [100 * EpisodeSampler(task).chance_rate() for task in tasks]
    print(f"| | {' | '.join(task.id for task in tasks)} | All | Evidence kept |")
    print(f"| Chance | {' | '.join(f'{one:.0f}' for one in chances)} | {fmean(chances):.1f} | |")
    shared = {"suite": "endurance", "dials": dials, "episodes": episodes, "workers": workers}
    for name, memory in memories.items():
        run = robomem.evaluate(
            "perfect-reader", memory=memory, **shared, videos=0, out=out / name.replace(" ", "-")
        )
        by_task = " | ".join(f"{score_run(run).tasks[task.id].tsr:.0f}" for task in tasks)
        kept = "" if run.evidence_kept is None else f"{run.evidence_kept:.0f}"
        overall = "{:.0f} ({:.0f}-{:.0f})".format(run.tsr, *run.tsr_ci)
        print(f"| {name} | {by_task} | {overall} | {kept} |", flush=True)


if __name__ == "__main__":
    commands = {"everything": everything, "shortcuts": shortcuts, "cost": cost}
    tyro.extras.subcommand_cli_from_dict(commands, description=__doc__)
