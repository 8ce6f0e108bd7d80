"""Score the shipped weights on every split: `python benchmarks/splits.py`. It resumes."""

from pathlib import Path

import tyro

import robomem
from robomem.tasks.conditions import SPLITS

# `oracle` says the right subtask under any look, so its column measures the executor alone.
AGENTS = (("predimem", "skills"), ("memer", "skills"), ("oracle", "flow"))


def main(tasks: str = "2,7,12,25", episodes: int = 3, out: Path = Path("runs/splits")) -> None:
    """Print TSR in percent, with 95% intervals, and CSR.

    Args:
        tasks: Of the arena. The default is one of each category.
        episodes: Of each task.
        out: The folder for the runs.
    """
    headings = [name for agent in AGENTS for name in ("`{}` with `{}`".format(*agent), "CSR")]
    print_row(["Split", *headings])
    print_row(["---"] * (1 + len(headings)))
    for split in SPLITS:
        row = [f"`{split}`"]
        for planner, executor in AGENTS:
            run = robomem.evaluate(
                planner=planner,
                executor=executor,
                tasks=tasks.split(","),
                split=split,
                episodes=episodes,
                out=out / f"{planner}-{executor}-{split}",
                workers=1,
                videos=0,
            )
            if run.problems:
                raise SystemExit("\n".join(run.problems))
            row += ["{:.0f} ({:.0f}-{:.0f})".format(run.tsr, *run.tsr_ci), f"{run.csr:.0f}"]
        print_row(row)


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
