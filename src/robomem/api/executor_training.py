"""`robomem.train_executor`"""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from robomem.api.options import TaskNames, task_names
from robomem.core.errors import InputError
from robomem.core.extras import require_extra
from robomem.evaluation.evaluate import require_at_least
from robomem.jobs.cores import DEFAULT_WORKERS
from robomem.models.flow.checkpoint import FLOW
from robomem.report.training_page import write_training_page
from robomem.training.executor.recipes import EXECUTOR_RECIPES
from robomem.training.recipes import choose_recipe


def train_executor(
    data: str | PathLike[str] | Sequence[str | PathLike[str]],
    *,
    out: str | PathLike[str],
    recipe: str = FLOW,
    base: str | PathLike[str] | None = None,
    seed: int | None = None,
    tasks: TaskNames | None = None,
    episodes: int | None = None,
    changes: str | PathLike[str] | Mapping[str, Any] | None = None,
    workers: int = DEFAULT_WORKERS,
) -> Path:
    """Train an executor, which carries out subtasks from pixels. The same call resumes.

    Args:
        data: One dataset or several, as for `train_planner`.
        out: The folder for the checkpoint and its loss curves.
        recipe: `"flow"` for any robot, or `"flow-grounded"` for the simulator's cameras and names.
        base: An executor to fine-tune: `"flow"` or a checkpoint folder.
        seed: The seed of the first weights and of the examples drawn. By default, the recipe's.
        tasks: Task ids. By default, all.
        episodes: The most episodes to take of each task. By default, all.
        changes: Recipe fields to change, or a YAML file of them.
        workers: Processes that draw or decode frames, with this one.

    Returns:
        The checkpoint folder, which `evaluate` and `Agent` take as an executor.
    """
    chosen = choose_recipe(EXECUTOR_RECIPES, recipe, changes, bool(base), seed)
    require_at_least(1, episodes=episodes, workers=workers)
    named = [data] if isinstance(data, str | PathLike) else data
    if not (sources := [Path(one).expanduser() for one in named]):
        raise InputError("Name a dataset to learn from.")
    require_extra("learn", "Training")
    from robomem.training.executor import train

    folder, start = Path(out).expanduser(), str(base) if base else None
    trained = train.train_executor(
        chosen, sources, task_names(tasks), episodes, start, workers, folder
    )
    write_training_page(trained, recipe)
    return folder
