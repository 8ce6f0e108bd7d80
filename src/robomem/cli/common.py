"""What several commands share."""

import json
import os
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from robomem.core.errors import InputError
from robomem.tasks.catalog import select_tasks
from robomem.tasks.definition import Task

DEFAULT_WORKERS = min(os.cpu_count() or 1, 8)
MEMORY_EXAMPLE = '{"capacity": 4}'


def chosen_tasks(suite: str, tasks: str | None) -> list[Task]:
    """Resolve `--suite` and a comma-separated `--tasks`."""
    return list(select_tasks(suite, [] if tasks is None else task_names(tasks)))


def task_names(tasks: str) -> list[str]:
    names = [name.strip() for name in tasks.split(",") if name.strip()]
    if not names:
        raise InputError("--tasks is empty. Give ids or YAML files, such as 4,7,mine.yaml.")
    return names


def new_table(*headings: str, numbers: tuple[str, ...] = ()) -> Table:
    """A table of text columns followed by right-aligned ones."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for heading in numbers:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def print_table(table: Table) -> None:
    """Brackets and colons in cells stay as they are. In a log, a row stays on one line."""
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    console.print(table)


def json_object(option: str, text: str, example: str) -> dict[str, Any]:
    advice = f"{option} takes a JSON object, such as '{example}'"
    try:
        fields = json.loads(text)
        json.dumps(fields, allow_nan=False)  # NaN is not JSON, and would never equal its saved self
    except ValueError as error:
        raise InputError(f"{advice}: {error}.") from error
    if not isinstance(fields, dict):
        raise InputError(f"{advice}, not {text}.")
    return fields
