"""The figures of the suites `endurance` and `endless`, on evaluation seeds.

    python benchmarks/endurance.py solvable    the oracle, and the true evidence in 8 frames
    python benchmarks/endurance.py planners    shipped planners
    python benchmarks/endurance.py span        `endless` under the true evidence, by capacity
    python benchmarks/endurance.py cost        an hour under a small planner, minute by minute

All but `cost` resume, in folders under runs/endurance.
"""

import resource
import time
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any

import tyro
from studies import print_table

import robomem
from robomem.agent.settings.agent_settings import simulated_agent
from robomem.agent.simulation import SimulationDriver
from robomem.core.conventions import CONTROL_HZ
from robomem.evaluation.summary import score_run
from robomem.tasks.catalog import select_tasks
from robomem.tasks.env import TaskEnv
from robomem.tasks.episode_sampler import EpisodeSampler

OUT = Path("runs/endurance")
TRUE_EVIDENCE = "robomem.memory.shortcuts:TrueEvidence"


def solvable(episodes: int = 50, workers: int = 1) -> None:
    """The oracle, and `perfect-reader` with the true evidence, at the dials' defaults."""
    reader = {"planner": "perfect-reader", "memory": TRUE_EVIDENCE}
    _table({"oracle": {"planner": "oracle"}, "TrueEvidence": reader}, episodes, workers)


def planners(names: tuple[str, ...] = ("curator", "memer"), episodes: int = 2) -> None:
    """Planners that see only pixels, at the dials' defaults."""
    _table({name: {"planner": name} for name in names}, episodes)


def span(capacities: tuple[int, ...] = (4, 8, 16), episodes: int = 8) -> None:
    """The mean span of `perfect-reader` with the true evidence."""
    options = {"planner": "perfect-reader", "memory": TRUE_EVIDENCE, "episodes": episodes}
    curve = robomem.curve({"capacity": capacities}, suite="endless", out=OUT / "span", **options)
    rows = [[point.value, episodes, point.span] for point in curve.points]
    print_table(["Frames", "Episodes", "Span"], rows)


def cost(planner: str = "curator", task: str = "latest") -> None:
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


def _table(agents: dict[str, dict[str, Any]], episodes: int, workers: int = 1) -> None:
    """Episodes solved of each task, and TSR over the suite with its 95% interval."""
    tasks = select_tasks("endurance")
    rows: list[list[object]] = []
    for name, rate in (("Chance", EpisodeSampler.chance_rate), ("Ceiling", EpisodeSampler.ceiling)):
        rates = [100 * rate(EpisodeSampler(task)) for task in tasks]
        rows.append([name, *(f"{one:.1f}%" for one in (*rates, fmean(rates)))])
    for name, agent in agents.items():
        options = {"suite": "endurance", "episodes": episodes, "videos": 0, "workers": workers}
        run = robomem.evaluate(**agent, **options, out=OUT / name)
        scores = score_run(run).tasks.values()
        solved = (f"{one.outcomes.get('success', 0)} of {one.episodes}" for one in scores)
        rows.append([name, *solved, "{:.1f}% ({:.1f}-{:.1f})".format(run.tsr, *run.tsr_ci)])
    print_table(["", *(task.id for task in tasks), "All"], rows)


if __name__ == "__main__":
    commands = {one.__name__: one for one in (solvable, planners, span, cost)}
    tyro.extras.subcommand_cli_from_dict(commands, description=__doc__)
