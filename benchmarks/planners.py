"""Score the shipped planners on the arena, in closed loop and offline. Every step resumes.

python benchmarks/planners.py table [--names predimem memer] [--episodes 10]
python benchmarks/planners.py offline [--names predimem memer]
"""

from pathlib import Path

import tyro
from studies import (
    CATEGORIES,
    CAUSE_HEADINGS,
    evaluated,
    failures,
    planner_and_memory,
    print_table,
    tsr,
)

import robomem
from robomem.api.scoring import score_planner
from robomem.models.shipped import SHIPPED

_HELD_OUT = Path("datasets/held-out")
_OFFLINE = {
    "Trajectory %": "trajectory_accuracy",
    "Boundary %": "boundary_accuracy",
    "Frames shown": "mean_frames",
    "ms a call": "mean_call_ms",
}


def table(names: tuple[str, ...] = SHIPPED, episodes: int = 10) -> None:
    """Print TSR by category, and the causes of failure.

    Args:
        names: Shipped planners or checkpoint folders, or PLANNER:MEMORY.
        episodes: Of each task.
    """
    scores, causes = [], []
    for name in names:
        folder = f"arena/{Path(name).name.replace(':', '-')}"
        summary = evaluated(folder, episodes=episodes, **planner_and_memory(name))
        by_category = [tsr(summary["by_category"][category]) for category in CATEGORIES]
        scores.append([f"`{name}`", summary["episodes"], *by_category, tsr(summary)])
        scores[-1].append(f"{summary['csr']:.0f}")
        causes.append([f"`{name}`", f"{summary['evidence_kept'] or 0:.0f}", *failures(summary)])
    print_table(["Planner", "Episodes", *map(str.title, CATEGORIES), "All", "CSR"], scores)
    print_table(["Planner", "Evidence kept %", *CAUSE_HEADINGS], causes)


def offline(names: tuple[str, ...] = SHIPPED) -> None:
    """Print accuracy along one unseen demonstration of each task, and the time of a call.

    Args:
        names: The planners.
    """
    robomem.generate(pause=2, episodes=1, seed=1000, out=_HELD_OUT)
    rows = []
    for name in names:
        figures = score_planner(_HELD_OUT, name)
        rows.append([f"`{name}`", *(f"{figures[one]:.1f}" for one in _OFFLINE.values())])
    print_table(["Planner", *_OFFLINE], rows)


if __name__ == "__main__":
    commands = {"table": table, "offline": offline}
    tyro.extras.subcommand_cli_from_dict(commands, description=__doc__)
