"""What an hour of `endurance` costs under a small planner, minute by minute."""

import resource
import time
from collections import Counter
from statistics import fmean

import tyro
from studies import print_table

from robomem.agent.settings.agent_settings import simulated_agent
from robomem.agent.simulation import SimulationDriver
from robomem.core.conventions import CONTROL_HZ
from robomem.tasks.env import TaskEnv


def main(planner: str = "curator", task: str = "latest") -> None:
    """One episode at delay=3600 with `skills`: all of its CPU time, but for loading the planner."""
    driver, seconds, peaks = SimulationDriver(simulated_agent(planner=planner)), Counter[int](), {}
    with TaskEnv(task, cameras=False, dials={"delay": 3600}) as env:
        env.reset(seed=0)
        driver.reset(env)
        driver.act()  # loads the renderer
        before = time.process_time()
        env.reset(seed=0)
        driver.reset(env)
        while env.is_running:
            minute = 1 + env.steps // (60 * CONTROL_HZ)
            env.advance(action := driver.act())
            driver.hold(action)
            seconds[minute] -= before - (before := time.process_time())
            peaks[minute] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        events = Counter(1 + cue.start // (60 * CONTROL_HZ) for cue in env.demonstrator.cues)
    print(f"{env.steps} steps took {seconds.total():.1f} CPU-seconds.")
    rows: list[list[object]] = []
    for first, last in ((1, 1), (60, 60), (1, 10), (51, 60)):
        minutes = range(first, last + 1)
        shown, mean = sum(events[one] for one in minutes), fmean(seconds[one] for one in minutes)
        rows.append([f"{first}-{last}", shown, f"{mean:.3f}", f"{peaks[last]:.0f}"])
    print_table(["Minutes", "Events", "CPU-seconds a minute", "Peak MiB"], rows)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
