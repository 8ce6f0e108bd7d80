"""Train the CPU's vision-language planners and their ablations, and score them in closed loop.

    python benchmarks/vlm_planner.py train [--names memer-vlm] [--micro-batch 60] [--ship]
    python benchmarks/vlm_planner.py table [--episodes 10] [--workers 1]

Every step resumes.
"""

from pathlib import Path
from typing import Any

import tyro
from studies import TRAINED, evaluated, install, print_table, tsr

import robomem
from robomem.core.errors import unknown_choice
from robomem.models.checkpoint import ADAPTER_FILE, DESCRIPTION_FILE
from robomem.models.shipped import SHIPPED_ADAPTERS, checkpoint_folder
from robomem.models.vlm.settings import PROJECTOR_FILE
from robomem.training.vlm.recipes import VLM_RECIPES

TASKS, DEMONSTRATIONS, EPISODES = ("2", "7", "12", "25"), Path("datasets/vlm"), 50
# Each variant's recipe, and its changes to it. `memer-vlm` is the first, merged.
VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "memer-vlm-unmerged": ("memer-vlm", {}),
    "predimem-vlm": ("predimem-vlm", {}),
    "predimem-vlm-no-head": ("predimem-vlm", {"predictive_weight": 0}),
}
_MERGE_ALPHA = 0.8
_FILES = (DESCRIPTION_FILE, ADAPTER_FILE, "adapter_config.json", PROJECTOR_FILE)
ROWS: dict[str, tuple[str, dict[str, Any]]] = {
    "memer-vlm": ("memer-vlm", {}),
    "memer-vlm-capacity-0": ("memer-vlm", {"memory": {"capacity": 0}}),
    "memer-vlm-unmerged": ("memer-vlm-unmerged", {}),
    "predimem-vlm": ("predimem-vlm", {}),
    "predimem-vlm-capacity-0": ("predimem-vlm", {"memory": {"capacity": 0}}),
    "predimem-vlm-no-head": ("predimem-vlm-no-head", {}),
}


def checkpoint(name: str, micro_batch: int | None = None) -> Path:
    """A variant's folder, which is trained first if need be."""
    from robomem.training.merge import merge

    out = TRAINED / name
    if (out / DESCRIPTION_FILE).exists():
        return out
    if name == "memer-vlm":
        unmerged = checkpoint("memer-vlm-unmerged", micro_batch)
        merge(VLM_RECIPES[name].model, unmerged, _MERGE_ALPHA, out)
        return out
    recipe, changes = VARIANTS[name]
    changes = changes | ({"micro_batch": micro_batch} if micro_batch else {})
    return robomem.train_planner(
        DEMONSTRATIONS, recipe=recipe, changes=changes, episodes=EPISODES, out=out
    )


def train(
    names: tuple[str, ...] = ("memer-vlm", *VARIANTS),
    micro_batch: int | None = None,
    ship: bool = False,
) -> None:
    """Make demonstrations, and train on them.

    Args:
        names: The variants to train. They share the demonstrations and their features.
        micro_batch: Calls in one pass. A GPU is quicker with more, and the gradients are the same.
        ship: Replace the package's adapters with the results.
    """
    for name in set(names) - {"memer-vlm", *VARIANTS}:
        raise SystemExit(unknown_choice("variant", name, ["memer-vlm", *VARIANTS]))
    robomem.generate(tasks=TASKS, episodes=EPISODES, pause=2, grasps="known", out=DEMONSTRATIONS)
    for name in names:
        folder = checkpoint(name, micro_batch)
        if ship and name in SHIPPED_ADAPTERS:
            install(folder, checkpoint_folder(name), *_FILES)


def table(
    rows: tuple[str, ...] = tuple(ROWS), episodes: int = 10, seed: int = 0, workers: int = 1
) -> None:
    """Score them with the `skills` executor.

    Args:
        rows: The rows to score. Those of a variant that is neither shipped nor trained are skipped.
        episodes: Episodes of each task.
        seed: The first seed. Validation seeds begin at 50.
        workers: Processes, each of which loads the model.
    """
    for row in set(rows) - ROWS.keys():
        raise SystemExit(unknown_choice("row", row, ROWS))
    scores = []
    for row in rows:
        name, options = ROWS[row]
        planner = name if name in SHIPPED_ADAPTERS else TRAINED / name
        if not (checkpoint_folder(planner) / DESCRIPTION_FILE).exists():
            print(f"Skipping {row}: train it with --names {name}.")
            continue
        options = options | {"episodes": episodes, "seed": seed, "workers": workers}
        summary = evaluated(f"{row}-seed{seed}", planner, tasks=TASKS, **options)
        by_task = [f"{summary['by_task'][task]['tsr']:.0f}" for task in TASKS]
        scores.append([f"`{row}`", *by_task, tsr(summary), f"{summary['csr']:.0f}"])
    print_table(["Planner", *(f"Task {task}" for task in TASKS), "TSR", "CSR"], scores)


if __name__ == "__main__":
    tyro.extras.subcommand_cli_from_dict({"train": train, "table": table}, description=__doc__)
