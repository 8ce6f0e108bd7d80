"""`robomem sheet`."""

from typing import Annotated

import tyro
import yaml

from robomem.evaluation.evaluate import require_at_least
from robomem.evaluation.sheets import sheet_of
from robomem.tasks.catalog import select_tasks


def main(task: Annotated[str, tyro.conf.arg(metavar="TASK")], /, trials: int = 10) -> None:
    """Print a task's protocol sheet, to follow on a robot or to edit into your own.

    Args:
        task: An id or a YAML file.
        trials: How many trials to draw.
    """
    require_at_least(1, trials=trials)
    sheet = sheet_of(select_tasks(names=[task])[0], trials)
    print(
        yaml.safe_dump(sheet.model_dump(), sort_keys=False, allow_unicode=True, width=100), end=""
    )
