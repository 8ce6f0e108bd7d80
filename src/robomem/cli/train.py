"""`robomem train`."""

from pathlib import Path
from typing import Literal

import tyro

from robomem.cli.common import DEFAULT_WORKERS
from robomem.cli.dataset_options import split_names
from robomem.core.extras import require_extra
from robomem.models.checkpoint import checkpoint_folder
from robomem.report.training_page import write_training_page
from robomem.training.data import TrainingData
from robomem.training.recipes import VlmRecipe, choose_recipe


def main(
    model: tyro.conf.Positional[Literal["planner"]],
    source: tyro.conf.Positional[Path],
    *,
    recipe: str,
    out: Path,
    base: str | None = None,
    tasks: str = "",
    episodes: int | None = None,
    changes: Path | None = None,
    rules: Path | None = None,
    cache: Path = Path("datasets/frame-cache"),
    workers: int = DEFAULT_WORKERS,
) -> None:
    """Train a planner. The same command resumes an interrupted run.

    Args:
        model: What to train.
        source: A robomem store, a LeRobot v3 dataset, or a folder of RoboMemArena HDF5 files.
        recipe: For a compact planner from nothing: base or tutorial. For one fine-tuned from
            --base: no-history, short-history, long-history, uniform, memer or predimem. For a
            vision-language model: smolvlm-warm-up, smolvlm, memer-7b or predimem-8b.
        out: The folder for the checkpoint and its loss curves.
        base: What to fine-tune: a checkpoint folder, a shipped planner, or a Hugging Face model.
        tasks: Task ids, such as 4,7. By default, all.
        episodes: The most episodes to take of each task. By default, all.
        changes: A YAML file of recipe fields to change.
        rules: A MemER rule file. By default, the one for robomem's own labels.
        cache: Where frames are kept once drawn. Runs can share it.
        workers: Processes that draw frames.
    """
    chosen = choose_recipe(recipe, changes)
    require_extra("vlm" if isinstance(chosen, VlmRecipe) else "learn", "Training")
    data = TrainingData(source, cache, split_names(tasks), episodes, rules, workers)
    if isinstance(chosen, VlmRecipe):
        from robomem.training.train_vlm import train_vlm

        folder = train_vlm(chosen.model_copy(update={"model": base or chosen.model}), data, out)
    else:
        from robomem.training.train_compact import train_compact

        folder = train_compact(chosen, data, checkpoint_folder(base) if base else None, out)
    if folder:
        page = write_training_page(folder, chosen.name)
        print(f"Checkpoint: {out.resolve()}\nLoss curves: {page.resolve()}")
