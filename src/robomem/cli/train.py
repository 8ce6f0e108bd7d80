"""`robomem train`."""

import shlex
from pathlib import Path
from typing import Any, Literal

import tyro

from robomem.api.executor_training import train_executor
from robomem.api.training import DEFAULT_CACHE, train_planner
from robomem.cli.common import memory_option
from robomem.core.errors import InputError
from robomem.jobs.cores import DEFAULT_WORKERS
from robomem.models.checkpoint import DESCRIPTION_FILE, read_description
from robomem.models.flow.checkpoint import FLOW
from robomem.report.training_page import CURVES_FILE


def main(
    model: tyro.conf.Positional[Literal["planner", "executor"]],
    sources: tyro.conf.Positional[list[Path]],
    *,
    out: Path,
    recipe: str | None = None,
    base: str | None = None,
    memory: str | None = None,
    seed: int | None = None,
    tasks: str | None = None,
    episodes: int | None = None,
    changes: Path | None = None,
    rules: Path | None = None,
    cache: Path | None = None,
    workers: int = DEFAULT_WORKERS,
) -> None:
    """Train a planner or an executor. The same command resumes an interrupted run.

    Args:
        model: What to train.
        sources: A robomem store, a LeRobot dataset, or a folder of RoboMemArena HDF5 files. A
            compact planner or an executor can learn from several.
        out: The folder for the checkpoint and its loss curves.
        recipe: For a compact planner from nothing: base or tutorial. For one fine-tuned from
            --base: a kind of memory, such as memer or recurrent, by default the base's own. For a
            vision-language model: memer-vlm, predimem-vlm, smolvlm-warm-up, smolvlm, memer-7b,
            memer-7b-lora or predimem-8b. For an executor: flow, the default, or flow-grounded.
        base: What to fine-tune: a checkpoint folder, shipped weights, or a Hugging Face model.
        memory: The planner's memory, as in `robomem eval`. With it, --recipe may be left out: it is
            then uniform if there is a --base, and else tutorial.
        seed: The seed of the first weights and of the examples drawn, in place of the recipe's.
        tasks: Task ids, such as 4,7. By default, all.
        episodes: The most episodes to take of each task. By default, all.
        changes: A YAML file of recipe fields to change.
        rules: A MemER rule file. By default, the one for robomem's own labels.
        cache: Where frames are kept once drawn. Runs can share it.
        workers: Processes that draw frames.
    """
    if not sources:
        raise InputError(f"Name the dataset to learn from: robomem train {model} DATASET.")
    shared: dict[str, Any] = {
        "out": out,
        "base": base,
        "seed": seed,
        "tasks": tasks or None,
        "episodes": episodes,
        "changes": changes,
        "workers": workers,
    }
    if model == "executor":
        if rules or memory or cache:
            raise InputError("--rules, --memory and --cache are for a planner, not an executor.")
        train_executor(sources, recipe=recipe or FLOW, **shared)
    else:
        shared["cache"] = cache or DEFAULT_CACHE
        train_planner(sources, recipe=recipe, memory=memory_option(memory), rules=rules, **shared)
    if (out / CURVES_FILE).exists():  # of several processes, the main one writes it
        print(f"Checkpoint: {out.resolve()}\nLoss curves: {(out / CURVES_FILE).resolve()}")
        if (out / DESCRIPTION_FILE).exists() and not (
            own := read_description(out).memory
        ).is_built_in:
            print("Run it with:", shlex.join(["--planner", str(out), "--memory", own.strategy]))
