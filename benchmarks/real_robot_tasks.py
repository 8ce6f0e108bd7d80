"""Redo the papers' tables on the suites `memer` and `two-arm`, with the shipped planners.

python benchmarks/real_robot_tasks.py memer|two-arm [--names memer predimem] [--episodes 10]
"""

from pathlib import Path
from typing import Any, Literal

import tyro
from studies import CAUSE_HEADINGS, evaluated, failures, print_table, tsr

_NAMES = ("no-history", "memer", "predimem")
_MEMER_METRICS = {
    "search": ("retrieved", "optimal_path"),
    "scoops": ("wrong_scoops",),
    "dust": ("dust_bottom", "dust_top", "replace_bottom", "replace_top"),
}


def _memer_cells(tasks: dict[str, Any]) -> dict[str, object]:
    totals = {n: tasks[task]["metrics"][n] for task, names in _MEMER_METRICS.items() for n in names}
    # Search and Dust count points, as CSR does. Scoops counts the trials with no wrong scoop.
    progress = [tasks["search"]["csr"], tasks["scoops"]["tsr"], tasks["dust"]["csr"]]
    return totals | {"Progress": f"{sum(progress) / 3:.0f}"}


def _two_arm_cells(tasks: dict[str, Any]) -> dict[str, object]:
    return {task: f"{score['tsr']:.0f}" for task, score in tasks.items()}


def main(
    suite: Literal["memer", "two-arm"], /, names: tuple[str, ...] = _NAMES, episodes: int = 10
) -> None:
    """Print a row for each planner. It resumes.

    Args:
        names: The planners.
        episodes: Of each task.
    """
    rows = []
    for name in names:
        summary = evaluated(f"{suite}/{Path(name).name}", name, suite=suite, episodes=episodes)
        cells = (_memer_cells if suite == "memer" else _two_arm_cells)(summary["by_task"])
        rows.append([f"`{name}`", *cells.values(), tsr(summary), f"{summary['csr']:.0f}"])
        rows[-1] += failures(summary)
    print_table(["Planner", *cells, "TSR", "CSR", *CAUSE_HEADINGS], rows)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
