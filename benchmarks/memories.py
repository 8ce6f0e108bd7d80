"""The curator and its rivals on version 0 of the suite `endurance`, which they were trained on.

    python benchmarks/memories.py [--dials delay] [--names curator memer] [--episodes 10]

It resumes, in runs/memories. All of it takes several hours of one core.
"""

from pathlib import Path

import tyro
from studies import planner_and_memory

import robomem

VERSION_0 = sorted((Path(__file__).parents[1] / "tests/tasks/endurance_v0").glob("*.yaml"))
OUT = Path("runs/memories")
VALUES = {
    "delay": (15, 120, 960, 3600),
    "load": (1, 3, 6),
    "distractors": (0, 4, 12),
    "capacity": (2, 4, 8, 16),
}
NAMES = ("curator", "memer", "predimem", "whole-history", "recurrent", "retrieval", "uniform")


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
            options = planner_and_memory(name) | {"tasks": VERSION_0, "episodes": episodes}
            curve = robomem.curve({dial: values or VALUES[dial]}, out=OUT / dial, **options)
        print(curve.report.with_suffix(".csv").read_text())


if __name__ == "__main__":
    tyro.cli(curves, description=__doc__)
