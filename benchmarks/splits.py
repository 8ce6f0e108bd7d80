"""Score shipped weights on the arena under every split, and on the suite `novel`. It resumes.

python benchmarks/splits.py [--names predimem] [--splits light unseen novel] [--episodes 10]
python benchmarks/splits.py --names oracle --executor flow --tasks 2,25
"""

import tyro
from studies import evaluated, print_table, tsr

from robomem.tasks.conditions import SPLITS

_NOVEL = "novel"


def main(
    names: tuple[str, ...] = ("predimem",),
    splits: tuple[str, ...] = (*SPLITS, _NOVEL),
    episodes: int = 10,
    executor: str = "skills",
    tasks: str | None = None,
    max_steps: int | None = None,
) -> None:
    """Print TSR in percent, with 95% intervals, and CSR.

    Args:
        names: The planners.
        splits: The rows.
        episodes: Of each task.
        executor: What carries out the subtasks.
        tasks: Some of the arena's, in place of all.
        max_steps: A lower limit, which makes failures quicker.
    """
    rows, shared = [], {"executor": executor, "episodes": episodes, "max_steps": max_steps}
    for split in splits:
        chosen = {"suite": _NOVEL} if split == _NOVEL else {"split": split, "tasks": tasks}
        rows.append([f"`{split}`"])
        for name in names:
            summary = evaluated(f"splits/{name}-{executor}-{split}", name, **shared, **chosen)
            rows[-1] += [tsr(summary), f"{summary['csr']:.0f}"]
    print_table(["Split", *(one for name in names for one in (f"`{name}`", "CSR"))], rows)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
