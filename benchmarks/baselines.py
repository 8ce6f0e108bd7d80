"""Train and score the baselines of examples/end_to_end.py on one task of each category.

    python benchmarks/baselines.py [memory reactive ...]

A repeat keeps the demonstrations, the finished weights and the finished episodes. The scored
episodes are kept for `make figures`, as the study `end-to-end`.
"""

import runpy
from pathlib import Path
from typing import Any

import tyro
from results import keep

import robomem
from robomem.core.errors import unknown_choice
from robomem.jobs.cores import DEFAULT_WORKERS

EXAMPLE, OUT = Path("examples/end_to_end.py"), Path("runs/baselines")
TASKS, DEMONSTRATIONS, EPISODES = "2,7,12,25", 100, 10
_DATA: dict[str, dict[str, Any]] = {"pushed": {"corrections": "pushes"}, "scripted": {}}
# Each differs from the first in one thing.
BASELINES: dict[str, tuple[str, dict[str, Any]]] = {
    "memory": ("pushed", {}),
    "reactive": ("pushed", {"memory": False}),
    "no-pushes": ("scripted", {}),
    "no-subtasks": ("pushed", {"subtask_weight": 0}),
}


def main(names: tuple[str, ...] = tuple(BASELINES), /, workers: int = DEFAULT_WORKERS) -> None:
    """Train and score.

    Args:
        names: The baselines.
        workers: Processes.
    """
    for name in set(names).difference(BASELINES):
        raise SystemExit(unknown_choice("baseline", name, BASELINES))
    for name in names:
        run = robomem.evaluate(
            f"{EXAMPLE}:load",
            policy_kwargs={"weights": str(trained(name, workers))},
            tasks=TASKS,
            episodes=EPISODES,
            videos=0,
            workers=workers,
            out=OUT / name,
        )
        keep(f"end-to-end/{name}", run.path)


def trained(name: str, workers: int) -> Path:
    if not (weights := OUT / f"{name}.safetensors").exists():
        data, options = BASELINES[name]
        shared = {"tasks": TASKS, "episodes": DEMONSTRATIONS, "grasps": "known", "workers": workers}
        store = robomem.generate(**shared, **_DATA[data], out=OUT / data)
        runpy.run_path(str(EXAMPLE))["train"](store.root, weights, workers=workers, **options)
    return weights


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
