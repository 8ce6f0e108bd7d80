"""The oracle's success with estimated grasps, on validation seeds, and what an estimate costs.

python benchmarks/grasping.py [--tasks 1,6] [--episodes 4] [--seed 50]
"""

import statistics
import time
from contextlib import closing

import numpy as np
import tyro

from robomem.core.conventions import VALIDATION_SEEDS
from robomem.sim.simulation import Simulation
from robomem.sim.things import Item
from robomem.skills.estimated_grasps import EstimatedGrasps
from robomem.skills.executor import SkillsExecutor
from robomem.skills.grasps import Grasp
from robomem.tasks.catalog import select_tasks
from robomem.tasks.env import TaskEnv


class TimedGrasps(EstimatedGrasps):
    def __init__(self) -> None:
        super().__init__()
        self.seconds: list[float] = []

    def grasp(self, sim: Simulation, item: Item, rng: np.random.Generator) -> Grasp | None:
        start = time.process_time()
        grasp = super().grasp(sim, item, rng)
        self.seconds.append(time.process_time() - start)
        return grasp


def succeeds(env: TaskEnv, executor: SkillsExecutor, seed: int) -> bool:
    env.reset(seed=seed)
    executor.reset(env.sim, seed)
    while not (ending := env.step(executor.act(str(env.next_subtask())))[-1]):
        pass
    if not ending["is_success"]:
        print(f"task {env.task.id}, seed {seed}: {ending['outcome']} {ending['reason']}")
    return ending["is_success"]


def main(tasks: str = "", episodes: int = 4, seed: int = VALIDATION_SEEDS.start) -> None:
    grasps, outcomes, attempts = TimedGrasps(), [], []
    executor = SkillsExecutor(grasps)
    for task in select_tasks(names=tasks.split(",") if tasks else []):
        with closing(TaskEnv(task, cameras=False)) as env:
            for offset in range(episodes):
                outcomes.append(succeeds(env, executor, seed + offset))
                attempts += executor.grasp_log
    picks = [attempt for attempt in attempts if attempt.attempt == 1]
    print(f"episodes that succeed: {sum(outcomes)} of {len(outcomes)}")
    print(f"picks that hold at once: {sum(pick.succeeded for pick in picks)} of {len(picks)}")
    print(f"picks that hold after retries: {sum(a.succeeded for a in attempts)} of {len(picks)}")
    print(
        f"CPU time of an estimate, with rendering: {1e3 * statistics.mean(grasps.seconds):.0f} ms"
    )


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
