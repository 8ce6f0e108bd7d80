"""Train the six shipped planners, and score them in closed loop and offline. Every step resumes.

python benchmarks/planners.py train [--ship]
python benchmarks/planners.py table [--episodes 10]
python benchmarks/planners.py causes [--episodes 2]
"""

from pathlib import Path

import tyro
from studies import (
    ARENA_V0,
    CATEGORIES,
    CAUSE_HEADINGS,
    SCORED,
    evaluated,
    failures,
    install,
    print_table,
    tsr,
    variant,
)

import robomem
from robomem.api.scoring import score_planner

_PLANNERS = ("no-history", "short-history", "long-history", "uniform", "memer", "predimem")
_HELD_OUT = Path("datasets/held-out")
_OFFLINE = {
    "Trajectory %": "trajectory_accuracy",
    "Boundary %": "boundary_accuracy",
    "Frames shown": "mean_frames",
    "ms a call": "mean_call_ms",
}


def train(ship: bool = False) -> None:
    """Train all six from one base.

    Args:
        ship: Replace the package's weights with them.
    """
    for name in _PLANNERS:
        folder = variant(name)
        if ship:
            install(folder, f"arena/{name}")


def table(episodes: int = 10) -> None:
    """Score the shipped weights.

    Args:
        episodes: Closed-loop episodes of each task.
    """
    robomem.generate(suite=ARENA_V0, pause=2, episodes=2, seed=1000, out=_HELD_OUT)
    scores, details = [], []
    for name in _PLANNERS:
        summary = evaluated(name, name, suite=ARENA_V0, episodes=episodes)
        by_category = [tsr(summary["by_category"][category]) for category in CATEGORIES]
        scores.append([f"`{name}`", *by_category, tsr(summary), f"{summary['csr']:.0f}"])
        offline = score_planner(_HELD_OUT, name)
        details.append([f"`{name}`", *(f"{offline[one]:.1f}" for one in _OFFLINE.values())])
    print_table(["Planner", *map(str.title, CATEGORIES), "All", "CSR"], scores)
    print_table(["Planner", *_OFFLINE], details)


def causes(episodes: int = 2) -> None:
    """Count the causes of failure of the weakest planner and of the papers' two.

    Args:
        episodes: Of each task.
    """
    rows = []
    for name in ("no-history", "memer", "predimem"):
        summary = evaluated(f"causes/{name}", name, episodes=episodes)
        kept = robomem.load_run(SCORED / "causes" / name).evidence_kept
        rows.append([f"`{name}`", tsr(summary), f"{kept:.0f}", *failures(summary)])
    print_table(["Planner", "TSR", "Evidence kept %", *CAUSE_HEADINGS], rows)


if __name__ == "__main__":
    commands = {"train": train, "table": table, "causes": causes}
    tyro.extras.subcommand_cli_from_dict(commands, description=__doc__)
