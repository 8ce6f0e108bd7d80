"""The curator and its rivals on the suite `endurance`, with the shipped weights.

    python benchmarks/memories.py curves [--dials delay] [--names curator memer] [--episodes 10]
    python benchmarks/memories.py cost [--name curator]

`curves` resumes, in runs/memories. All of it takes several hours of one core.
"""

import resource
import time
from collections import Counter
from pathlib import Path

import torch
import tyro
from studies import planner_and_memory

import robomem
from robomem.core.conventions import CONTROL_HZ
from robomem.skills.executor import SkillsExecutor
from robomem.tasks.env import TaskEnv

OUT = Path("runs/memories")
VALUES = {
    "delay": (15, 120, 960, 3600),
    "load": (1, 3, 6),
    "distractors": (0, 4, 12),
    "capacity": (2, 4, 8, 16),
}
NAMES = ("curator", "memer", "predimem", "whole-history", "recurrent", "retrieval", "uniform")
_IMAGE_SIZE, _STEPS_A_FRAME = 96, CONTROL_HZ // 2


def curves(
    dials: tuple[str, ...] = tuple(VALUES),
    names: tuple[str, ...] = NAMES,
    values: tuple[int, ...] = (),
    episodes: int = 10,
) -> None:
    """Plot success, evidence kept and the cost of a call, and print the numbers.

    Args:
        dials: What to vary.
        names: Shipped planners or checkpoint folders, or PLANNER:MEMORY.
        values: Of the dial, in place of the usual ones.
        episodes: Of each task, at each point.
    """
    for dial in dials:
        for name in names:  # each adds a line to the folder's curve
            if (dial, name) == ("capacity", "recurrent"):  # it holds no frames
                continue
            options = planner_and_memory(name) | {"suite": "endurance", "episodes": episodes}
            curve = robomem.curve({dial: values or VALUES[dial]}, out=OUT / dial, **options)
        print(curve.report.with_suffix(".csv").read_text())


def cost(name: str = "curator") -> None:
    """Have a planner watch an hour of `where`, and compare its sixtieth minute with its second.

    Times are CPU time on one thread, and include encoding and the memory's own work.

    Args:
        name: The planner.
    """
    torch.set_num_threads(1)
    agent, executor = robomem.Agent(planner=name), SkillsExecutor()
    seconds, peaks = Counter[int](), {}
    with TaskEnv("where", cameras=False, dials={"delay": 3600}) as env:
        env.reset(seed=0)
        executor.reset(env.sim, 0)
        agent.reset()
        while (minute := 1 + env.steps // (60 * CONTROL_HZ)) <= 60:
            if env.steps % _STEPS_A_FRAME == 0:
                observation = env.observe(_IMAGE_SIZE, env.sim.cameras.names)
            start = time.process_time()
            agent.plan(observation)
            seconds[minute] += time.process_time() - start
            peaks[minute] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            env.step(executor.act(str(env.next_subtask())))
    for minute in (2, 60):
        print(
            f"Minute {minute}: {1000 * seconds[minute] / 60:.1f} ms a call, {peaks[minute]:.0f} MiB"
        )
    print(f"Ratios: {seconds[60] / seconds[2]:.2f} in time, {peaks[60] / peaks[2]:.2f} in memory")


if __name__ == "__main__":
    tyro.extras.subcommand_cli_from_dict({"curves": curves, "cost": cost}, description=__doc__)
