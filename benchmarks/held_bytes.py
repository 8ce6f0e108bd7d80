"""The bytes that memories hold, and the share of an episode's CPU time that counting them takes.

python benchmarks/held_bytes.py [--delay 120]
"""

import time
from collections.abc import Callable
from contextlib import closing
from typing import Any
from unittest.mock import patch

import tyro

from robomem.agent.budget import Meter
from robomem.agent.settings.agent_settings import simulated_agent
from robomem.agent.simulation import SimulationDriver
from robomem.evaluation.episode import play_episode
from robomem.tasks.catalog import select_tasks
from robomem.tasks.env import TaskEnv

_EVERYTHING = {"strategy": "robomem.memory.shortcuts:Everything", "capacity": None}
AGENTS: dict[str, dict[str, Any]] = {
    "memer": {"planner": "memer"},
    "curator": {"planner": "curator"},
    "recurrent": {"planner": "recurrent"},
    "perfect-reader, uniform": {"planner": "perfect-reader", "memory": "uniform"},
    "perfect-reader, every frame": {"planner": "perfect-reader", "memory": _EVERYTHING},
}


def timed(method: Callable[..., None], seconds: list[float]) -> Callable[..., None]:
    def call(*arguments: Any) -> None:
        start = time.process_time()
        method(*arguments)
        seconds.append(time.process_time() - start)

    return call


def main(delay: int = 120) -> None:
    (task,) = select_tasks("endurance", ["where"], {"delay": delay})
    for name, parts in AGENTS.items():
        seconds: list[float] = []
        with (
            TaskEnv(task, cameras=False) as env,
            closing(SimulationDriver(simulated_agent(**parts))) as driver,
            patch.object(Meter, "count", timed(Meter.count, seconds)),
            patch.object(Meter, "reset", timed(Meter.reset, seconds)),
        ):
            play_episode(env, driver, 50)  # which loads and compiles
            seconds.clear()
            start = time.process_time()
            result = play_episode(env, driver, 51)[0]
            share = sum(seconds) / (time.process_time() - start)
        cost = f"{share:.1%} of the time, {1e6 * sum(seconds) / result.steps:.1f} µs a step"
        print(f"{name}: {result.most_bytes_held:,} bytes. Counting took {cost}.")


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
