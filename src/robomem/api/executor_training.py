"""`robomem.train_executor`"""

from pathlib import Path

from robomem.agent.process_state import process_state_kept
from robomem.api.training import TrainingOptions
from robomem.core.extras import require_extra
from robomem.core.options import keywords
from robomem.models.flow.checkpoint import FLOW
from robomem.report.training_page import write_training_page
from robomem.training.executor.recipes import EXECUTOR_RECIPES
from robomem.training.recipes import choose_recipe


@keywords("data")
def train_executor(options: TrainingOptions) -> Path:
    """Train an executor, which carries out subtasks from pixels. The same call resumes.

    Returns:
        The checkpoint folder, which `evaluate` and `Agent` take as an executor.
    """
    name, base = options.recipe or FLOW, str(options.base) if options.base else None
    recipe = choose_recipe(EXECUTOR_RECIPES, name, options.changes, bool(base), options.seed)
    require_extra("learn", "Training")
    from robomem.training.executor import train

    with process_state_kept():
        trained = train.train_executor(
            recipe,
            options.data,
            options.tasks or [],
            options.episodes,
            base,
            options.workers,
            options.out,
        )
    write_training_page(trained, name)
    return options.out
