"""`robomem sheet`."""

from typing import Annotated

import yaml

from robomem.core.options import Count, Flag, Options
from robomem.evaluation.sheets import sheet_of
from robomem.tasks.catalog import select_tasks


class SheetOptions(Options):
    task: Annotated[str, Flag("TASK", is_positional=True)]
    """An id or a YAML file."""
    trials: Count = 10
    """How many trials to draw."""


def main(options: SheetOptions) -> None:
    """Print a task's protocol sheet, to follow on a robot or to edit into your own."""
    sheet = sheet_of(select_tasks(names=[options.task])[0], options.trials).model_dump()
    print(yaml.safe_dump(sheet, sort_keys=False, allow_unicode=True, width=100), end="")
