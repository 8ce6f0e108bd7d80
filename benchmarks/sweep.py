"""The cost of a sweep of `predimem` with `skills` over the arena.

    python benchmarks/sweep.py profile [--episodes 2]
    python benchmarks/sweep.py workers [--episodes 5]
    python benchmarks/sweep.py whole

Run these on a machine that is doing nothing else.
"""

import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import tyro
from studies import print_table

import robomem
from robomem.agent.settings.agent_settings import simulated_agent
from robomem.evaluation.evaluate import episode_player, plan_run
from robomem.evaluation.tracer import Tracer
from robomem.jobs.progress import track
from robomem.migrations.planners.planner import CompactPlanner
from robomem.sim.cameras import Cameras
from robomem.sim.simulation import Simulation
from robomem.skills.executor import SkillsExecutor
from robomem.tasks.catalog import select_tasks
from robomem.tasks.evidence import EvidenceTracker
from robomem.tasks.scoring.plan_scorer import PlanScorer

_PARTS = {
    "Physics": [(Simulation, "step")],
    "Rendering": [(Cameras, "show"), (Cameras, "frame"), (Cameras, "colour")],
    "Models": [(CompactPlanner, "encode"), (CompactPlanner, "plan")],
    "Scripted skills": [(SkillsExecutor, "act")],
    "Scorer": [(PlanScorer, "update")],
    "Diagnosis": [(Tracer, "finish"), (EvidenceTracker, "observe")],
}


def profile(episodes: int = 2) -> None:
    """Split one process's time by part."""
    torch.set_num_threads(1)
    spent, running = Counter[str](), []

    def timed(part: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            running.append(part)
            start, result = time.perf_counter(), method(*arguments, **keywords)
            spent[running[0]] += (time.perf_counter() - start) * (len(running) == 1)
            running.pop()
            return result

        return call

    for part, methods in _PARTS.items():
        for owner, name in methods:
            setattr(owner, name, timed(part, getattr(owner, name)))
    agent = simulated_agent("predimem")
    settings = plan_run(agent, select_tasks(), episodes)
    jobs = settings.planned
    with episode_player(settings, agent) as play:
        start = time.perf_counter()
        for job in track(jobs, "episodes", len(jobs)):
            play(job)
        total = time.perf_counter() - start
    spent["Other"] = total - spent.total()
    print_table([*spent], [[f"{100 * seconds / total:.0f}%" for seconds in spent.values()]])
    print(f"{total / len(jobs):.2f} s an episode")


def workers(episodes: int = 5) -> None:
    """Compare two workers with one, start-up included."""
    one, two = (_seconds(episodes=episodes, workers=n, videos=0) for n in (1, 2))
    print(f"One worker: {one:.0f} s. Two: {two:.0f} s. Ratio: {one / two:.2f}x")


def whole() -> None:
    """Time 26 tasks x 50 episodes on two workers, with the videos and the report."""
    print(f"{_seconds(workers=2) / 60:.1f} minutes")


def _seconds(**options: Any) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        start = time.perf_counter()
        print(robomem.evaluate("predimem", out=Path(scratch, "run"), **options))
        return time.perf_counter() - start


if __name__ == "__main__":
    commands = {"profile": profile, "workers": workers, "whole": whole}
    tyro.extras.subcommand_cli_from_dict(commands, description=__doc__)
