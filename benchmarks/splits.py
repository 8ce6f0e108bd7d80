"""Score the shipped weights on every split: `python benchmarks/splits.py`. It resumes."""

import tyro
from studies import evaluated, print_table, tsr

from robomem.tasks.conditions import SPLITS

# `oracle` says the right subtask under any look, so its column measures the executor alone.
AGENTS = (("predimem", "skills"), ("memer", "skills"), ("oracle", "flow"))


def main(tasks: str = "2,7,12,25", episodes: int = 3) -> None:
    """Print TSR in percent, with 95% intervals, and CSR.

    Args:
        tasks: Of the arena. The default is one of each category.
        episodes: Of each task.
    """
    options = {"tasks": tasks.split(","), "episodes": episodes, "workers": 1}
    rows = []
    for split in SPLITS:
        row: list[object] = [f"`{split}`"]
        for planner, executor in AGENTS:
            name = f"splits/{planner}-{executor}-{split}"
            summary = evaluated(name, planner, executor=executor, split=split, **options)
            row += [tsr(summary), f"{summary['csr']:.0f}"]
        rows.append(row)
    headings = [name for agent in AGENTS for name in ("`{}` with `{}`".format(*agent), "CSR")]
    print_table(["Split", *headings], rows)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
