"""Score the shipped weights on every split: `python benchmarks/splits.py`. It resumes."""

from typing import Any

import tyro
from studies import evaluated, print_table, tsr

from robomem.tasks.conditions import SPLITS

_ONE_OF_EACH_CATEGORY = {"tasks": ["2", "7", "12", "25"]}
AGENTS: dict[tuple[str, str], dict[str, Any]] = {
    ("predimem", "skills"): _ONE_OF_EACH_CATEGORY,
    ("memer", "skills"): _ONE_OF_EACH_CATEGORY,
    # `oracle` says the right subtask under any look, so this measures the executor alone. Its
    # failures are slow, so it gets the two shortest tasks, which take it about 500 steps.
    ("oracle", "flow"): {"tasks": ["2", "25"], "max_steps": 800},
}


def main(episodes: int = 3) -> None:
    """Print TSR in percent, with 95% intervals, and CSR.

    Args:
        episodes: Of each task.
    """
    rows = []
    for split in SPLITS:
        row: list[object] = [f"`{split}`"]
        for (planner, executor), chosen in AGENTS.items():
            options = {"executor": executor, "split": split, "episodes": episodes, "workers": 1}
            summary = evaluated(
                f"splits/{planner}-{executor}-{split}", planner, **options, **chosen
            )
            row += [tsr(summary), f"{summary['csr']:.0f}"]
        rows.append(row)
    headings = [name for agent in AGENTS for name in ("`{}` with `{}`".format(*agent), "CSR")]
    print_table(["Split", *headings], rows)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
