"""`robomem.train_planner`"""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from robomem.agent.settings.memories import parse_memory
from robomem.api.options import TaskNames, task_names
from robomem.core.errors import InputError
from robomem.core.extras import require_extra
from robomem.evaluation.evaluate import require_at_least
from robomem.jobs.cores import DEFAULT_WORKERS
from robomem.jobs.folder import OutputFolder
from robomem.models.checkpoint import read_description
from robomem.models.shipped import SHIPPED_ADAPTERS, checkpoint_folder
from robomem.report.training_page import write_training_page
from robomem.training.data import TrainingData
from robomem.training.provenance import record_provenance
from robomem.training.recipes import (
    FINE_TUNING_RECIPES,
    RECIPES,
    CompactRecipe,
    choose_recipe,
)
from robomem.training.vlm.recipes import VLM_RECIPES, VlmRecipe

AnyPath: TypeAlias = str | PathLike[str]

DEFAULT_CACHE = Path("datasets/frame-cache")
PLANNER_RECIPES: dict[str, CompactRecipe | VlmRecipe] = {**RECIPES, **VLM_RECIPES}


def train_planner(
    data: AnyPath | Sequence[AnyPath],
    *,
    out: AnyPath,
    recipe: str | None = None,
    base: AnyPath | None = None,
    memory: Any = None,
    seed: int | None = None,
    tasks: TaskNames | None = None,
    episodes: int | None = None,
    changes: AnyPath | Mapping[str, Any] | None = None,
    rules: AnyPath | None = None,
    cache: AnyPath = DEFAULT_CACHE,
    workers: int = DEFAULT_WORKERS,
) -> Path:
    """Train a planner on demonstrations. The same call resumes an interrupted run.

    Example:
        >>> folder = robomem.train_planner(store, base="base", memory=MyMemory, out="runs/tuned")
        >>> robomem.evaluate(planner=folder, memory=MyMemory)

    Args:
        data: A robomem store, a LeRobot dataset or a folder of RoboMemArena HDF5 files, with a
            subtask at each step. A compact planner can learn from several.
        out: The folder for the checkpoint and its loss curves.
        recipe: For a compact planner from nothing, `"base"` or `"tutorial"`. To fine-tune a
            `base`, a kind of memory such as `"memer"` or `"recurrent"`. Or a vision-language
            recipe. If it is left out, a `base` goes on with its own. With a `memory` it is then
            `"uniform"` if there is a `base`, and else `"tutorial"`.
        base: What to fine-tune: a checkpoint folder, shipped weights, or a Hugging Face model.
        memory: A `Memory`, a strategy's name or a dict of settings, in place of the recipe's.
        seed: The seed of the first weights and of the examples drawn. By default, the recipe's.
        tasks: Task ids. By default, all.
        episodes: The most episodes to take of each task. By default, all.
        changes: Recipe fields to change, or a YAML file of them.
        rules: A MemER rule file. By default, the one for robomem's own labels.
        cache: Where frames are kept once drawn. Runs can share it.
        workers: Processes that draw frames.

    Returns:
        The checkpoint folder, which `evaluate` and `Agent` take as a planner.
    """
    base_folder = checkpoint_folder(base if isinstance(base, str) else Path(base)) if base else None
    if recipe is None and not memory and base_folder and base_folder.is_dir():
        own = read_description(base_folder).recipe
        recipe = own if own in FINE_TUNING_RECIPES else None
    if recipe is None and not memory:
        raise InputError(f"A planner needs --recipe, one of: {', '.join(PLANNER_RECIPES)}.")
    recipe = recipe or ("uniform" if base else "tutorial")
    chosen = choose_recipe(PLANNER_RECIPES, recipe, changes, bool(base), seed)
    # A recipe is the user's own, so unlike a checkpoint it may name code.
    kept = parse_memory(memory, chosen.memory, trusts_own=True)
    chosen = chosen.with_memory(kept.settings)
    sources = _sources(data, cache, tasks, episodes, workers, rules=rules, memory=kept)
    folder = Path(out).expanduser()
    require_extra("vlm" if isinstance(chosen, VlmRecipe) else "learn", "Training")
    trained: OutputFolder | None
    if isinstance(chosen, VlmRecipe):
        from robomem.training.vlm.train import train_vlm

        if len(sources) > 1:
            raise InputError(f"The recipe {recipe!r} learns from one dataset, not {len(sources)}.")
        is_adapter = base in SHIPPED_ADAPTERS
        model, base_folder = str(base_folder if is_adapter else base or chosen.model), None
        trained = train_vlm(chosen.model_copy(update={"model": model}), sources[0], folder)
    else:
        from robomem.training.planner.train import train_compact

        trained = train_compact(chosen, sources, base_folder, folder)
    if trained:  # of several processes, the main one
        record_provenance(trained, base_folder)
        write_training_page(trained, recipe)
    return folder


def _sources(
    data: AnyPath | Sequence[AnyPath],
    cache: AnyPath,
    tasks: TaskNames | None,
    episodes: int | None,
    workers: int,
    rules: AnyPath | None = None,
    **others: Any,
) -> list[TrainingData]:
    require_at_least(1, episodes=episodes, workers=workers)
    paths = [
        Path(one).expanduser() for one in ([data] if isinstance(data, str | PathLike) else data)
    ]
    if not paths:
        raise InputError("Name a dataset to learn from.")
    rule_file = Path(rules).expanduser() if rules else None
    shared = Path(cache).expanduser(), task_names(tasks), episodes, rule_file, workers
    return [TrainingData(path, *shared, **others) for path in paths]
