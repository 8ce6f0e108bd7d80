"""Score the shipped weights on every split: `python benchmarks/splits.py [--episodes 2]`.

Every step is a `robomem` command, which is printed, and which resumes.
"""

import json
from pathlib import Path

import tyro
from planners import print_table, robomem, tsr

from robomem.tasks.conditions import SPLITS

# `oracle` says the right subtask under any look, so that column measures the executor alone.
AGENTS = (("predimem", "skills"), ("memer", "skills"), ("oracle", "flow"))


def main(episodes: int = 2, flow_episodes: int = 1, out: Path = Path("runs/splits")) -> None:
    """Print TSR in percent, with 95% intervals, and CSR.

    Args:
        episodes: Of each of the arena's 26 tasks, with `skills`.
        flow_episodes: The same with `flow`, which is slower.
        out: The folder for the runs.
    """
    rows = []
    for split in SPLITS:
        row: list[object] = [f"`{split}`"]
        for planner, executor in AGENTS:
            run = out / f"{planner}-{executor}-{split}"
            count = flow_episodes if executor == "flow" else episodes
            agent = ("--policy", planner, "--executor", executor, "--workers", 1)
            robomem(
                "eval", *agent, "--split", split, "--episodes", count, "--videos", 0, "--out", run
            )
            summary = json.loads((run / "summary.json").read_text())
            row += [tsr(summary), f"{summary['csr']:.0f}"]
        rows.append(row)
    headings = [name for agent in AGENTS for name in ("`{}` with `{}`".format(*agent), "CSR")]
    print_table(["Split", *headings], rows)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
