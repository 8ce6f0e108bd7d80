"""Train and score the baselines of examples/end_to_end.py on one task of each category.

A repeat keeps the demonstrations, the finished weights and the finished episodes.
"""

import runpy
import time
from pathlib import Path

import tyro
from studies import print_table

import robomem

EXAMPLE = Path(__file__).parents[1] / "examples/end_to_end.py"
TASKS = {"2": "sequence", "7": "counting", "12": "occlusion", "25": "transferring"}
CAPACITIES = {"Reactive": 0, "With memory": 6}


def main(
    demonstrations: int = 25,
    steps: int = 5000,
    episodes: int = 5,
    out: Path = Path("runs/baselines"),
) -> None:
    """Print TSR and CSR in percent, with 95% intervals.

    Args:
        demonstrations: Of each task.
        steps: Of training, for each baseline.
        episodes: Of each task, on the evaluation seeds.
        out: The folder for data, weights and runs.
    """
    example, out, rows = runpy.run_path(str(EXAMPLE)), out / f"{demonstrations}-demonstrations", []
    tasks, data = list(TASKS), out / "data"
    robomem.generate(out=data, tasks=tasks, episodes=demonstrations, grasps="known", workers=1)
    for name, capacity in CAPACITIES.items():
        weights = out / f"capacity-{capacity}-steps-{steps}.safetensors"
        if not weights.exists():
            start = time.process_time()
            example["train"](data, weights, capacity, steps)
            print(f"{name}: trained in {time.process_time() - start:.0f} s of CPU time")
        folder = out / f"{weights.stem}-episodes-{episodes}"
        policy = example["load"](weights)
        run = robomem.evaluate(policy, tasks=tasks, episodes=episodes, videos=0, out=folder)
        if run.problems:
            raise SystemExit("\n".join(run.problems))
        by_task = [[one for one in run.episodes if one.task == task] for task in tasks]
        solved = [f"{sum(one.success for one in some)} of {len(some)}" for some in by_task]
        scores = (run.tsr, *run.tsr_ci), (run.csr, *run.csr_ci)
        rows.append([name, *("{:.0f} ({:.0f}-{:.0f})".format(*one) for one in scores), *solved])
    print_table(
        ["Baseline", "TSR", "CSR", *(f"{id_}, {kind}" for id_, kind in TASKS.items())], rows
    )


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
