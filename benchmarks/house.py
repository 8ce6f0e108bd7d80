"""The figures of the suite `house`, on evaluation seeds.

    python benchmarks/house.py memories    four memories, trained alike from demonstrations
    python benchmarks/house.py rooms       what a step costs in houses of each size

`benchmarks/speed.py --house` sets a house beside robosuite, and `robomem audit --suite house`
attacks the tasks. `memories` resumes in runs/house, and keeps its scored episodes for
`make figures`, as the study `house-trained`.
"""

import time
from pathlib import Path
from typing import Any

import tyro
from results import keep
from studies import print_table

import robomem
from robomem.jobs.cores import DEFAULT_WORKERS
from robomem.sim.house.floor_plan import FEWEST_ROOMS, MOST_ROOMS
from robomem.sim.house.steering import follow
from robomem.tasks.env import TaskEnv

OUT = Path("runs/house")
MEMORIES = ("memer", "gru", "subtasks", "map")  # keyframes, a recurrent state, text, and a map
_DEMONSTRATIONS: dict[str, Any] = {"episodes": 40, "pause": 1.5, "sensors": ["velocity"]}
_TRAINING = {"encoder": {"steps": 1200}, "planner": {"steps": 600}, "validation_episodes": 0}
_TIMED_SEEDS, _IMAGE_SIZE = range(50, 54), 256


def memories(names: tuple[str, ...] = MEMORIES, workers: int = DEFAULT_WORKERS) -> None:
    """One planner for each memory learns two tasks, with the same data, encoder and steps."""
    shared: dict[str, Any] = {"tasks": ("fetch", "hunt"), "workers": workers}
    data = robomem.generate(**shared, **_DEMONSTRATIONS, out=OUT / "demonstrations")
    for name in names:
        options = {"memory": name, "changes": _TRAINING, "cache": OUT / "encoders"}
        planner = robomem.train_planner(data, **shared, **options, out=OUT / f"planner-{name}")
        run = robomem.evaluate(planner=planner, **shared, episodes=10, videos=0, out=OUT / name)
        keep(f"house-trained/{name}", run.path)


def rooms(detail: str = "fast") -> None:
    """The base drives to the last room's table, with both cameras. The sizes take turns."""
    sizes = range(FEWEST_ROOMS, MOST_ROOMS + 1)
    envs = {size: TaskEnv("tidy", dials={"rooms": size}, detail=detail) for size in sizes}
    costs = {size: [0.0, 0.0, 0] for size in sizes}
    for seed in _TIMED_SEEDS:
        for size, env in envs.items():
            env.reset(seed=seed)
            sim: Any = env.sim
            path = sim.floor_plan.waypoints(sim.room, f"room {size}")[1:]
            for command in follow(sim.base_pose, path, docks=True):
                began = time.process_time()
                sim.step([0.0] * 7 + list(command))
                stepped = time.process_time()
                env.observe(_IMAGE_SIZE, env.robot.cameras)
                spent = stepped - began, time.process_time() - stepped, 1
                costs[size] = [total + more for total, more in zip(costs[size], spent, strict=True)]
    rows = [
        [size, *(f"{1000 * seconds / steps:.2f}" for seconds in spent)]
        for size, (*spent, steps) in costs.items()
    ]
    print_table(["Rooms", "Physics, ms a step", "Drawing, ms a step"], rows)


if __name__ == "__main__":
    commands = {one.__name__: one for one in (memories, rooms)}
    tyro.extras.subcommand_cli_from_dict(commands, description=__doc__)
