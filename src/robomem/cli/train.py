"""`robomem train`."""

from pathlib import Path
from typing import Literal

import tyro

from robomem.cli.common import DEFAULT_WORKERS
from robomem.cli.dataset_options import split_names
from robomem.core.errors import InputError
from robomem.core.extras import require_extra
from robomem.jobs.folder import OutputFolder
from robomem.models.checkpoint import checkpoint_folder
from robomem.models.flow.checkpoint import FLOW
from robomem.report.training_page import write_training_page
from robomem.training.data import TrainingData
from robomem.training.recipes import EXECUTOR_RECIPES, RECIPES, CompactRecipe, choose_recipe
from robomem.training.vlm.recipes import VLM_RECIPES, VlmRecipe

_PLANNER_RECIPES: dict[str, CompactRecipe | VlmRecipe] = {**RECIPES, **VLM_RECIPES}


def main(
    model: tyro.conf.Positional[Literal["planner", "executor"]],
    sources: tyro.conf.Positional[list[Path]],
    *,
    out: Path,
    recipe: str | None = None,
    base: str | None = None,
    tasks: str = "",
    episodes: int | None = None,
    changes: Path | None = None,
    rules: Path | None = None,
    cache: Path = Path("datasets/frame-cache"),
    workers: int = DEFAULT_WORKERS,
) -> None:
    """Train a planner or an executor. The same command resumes an interrupted run.

    Args:
        model: What to train.
        sources: A robomem store, a LeRobot v3 dataset, or a folder of RoboMemArena HDF5 files. An
            executor can learn from several.
        out: The folder for the checkpoint and its loss curves.
        recipe: For a compact planner from nothing: base or tutorial. For one fine-tuned from
            --base: no-history, short-history, long-history, uniform, memer or predimem. For a
            vision-language model: memer-vlm, predimem-vlm, smolvlm-warm-up, smolvlm, memer-7b,
            memer-7b-lora or predimem-8b. For an executor: flow, the default.
        base: What to fine-tune: a checkpoint folder, shipped weights, or a Hugging Face model.
        tasks: Task ids, such as 4,7. By default, all.
        episodes: The most episodes to take of each task. By default, all.
        changes: A YAML file of recipe fields to change.
        rules: A MemER rule file. By default, the one for robomem's own labels.
        cache: Where frames are kept once drawn. Runs can share it.
        workers: Processes that draw frames.
    """
    if not sources:
        raise InputError(f"Name the dataset to learn from: robomem train {model} DATASET.")
    data = [
        TrainingData(one, cache, split_names("--tasks", tasks), episodes, rules, workers)
        for one in sources
    ]
    if model == "executor":
        folder = _train_executor(recipe := recipe or FLOW, changes, data, base, out)
    elif len(data) > 1:
        raise InputError(f"A planner learns from one dataset, and {len(data)} were named.")
    elif recipe is None:
        raise InputError(f"A planner needs --recipe, one of: {', '.join(_PLANNER_RECIPES)}.")
    else:
        folder = _train_planner(recipe, changes, data[0], base, out)
    if folder:
        page = write_training_page(folder, recipe)
        print(f"Checkpoint: {out.resolve()}\nLoss curves: {page.resolve()}")


def _train_planner(
    recipe: str, changes: Path | None, data: TrainingData, base: str | None, out: Path
) -> OutputFolder | None:
    chosen = choose_recipe(_PLANNER_RECIPES, recipe, changes, bool(base))
    require_extra("vlm" if isinstance(chosen, VlmRecipe) else "learn", "Training")
    if isinstance(chosen, VlmRecipe):
        from robomem.training.vlm.train import train_vlm

        return train_vlm(chosen.model_copy(update={"model": base or chosen.model}), data, out)
    from robomem.training.planner.train import train_compact

    return train_compact(chosen, data, checkpoint_folder(base) if base else None, out)


def _train_executor(
    recipe: str, changes: Path | None, data: list[TrainingData], base: str | None, out: Path
) -> OutputFolder | None:
    chosen = choose_recipe(EXECUTOR_RECIPES, recipe, changes, bool(base))
    if data[0].rules:
        raise InputError("--rules is for a planner's keyframes, and an executor has none.")
    require_extra("learn", "Training")
    from robomem.training.executor.train import train_executor

    return train_executor(chosen, data, base, out)
