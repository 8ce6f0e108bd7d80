"""`robomem tasks`."""

from json import dumps

from robomem.cli.common import new_table, print_table
from robomem.tasks.catalog import select_tasks

_LISTED = ("id", "suite", "category", "title", "version", "gym_id", "max_steps", "instructions")


def main(suite: str = "arena", json: bool = False) -> None:
    """List the tasks of a suite.

    Args:
        suite: The suite of tasks.
        json: Print JSON, with each task's instructions.
    """
    tasks = select_tasks(suite)
    if json:
        print(dumps([{name: getattr(task, name) for name in _LISTED} for task in tasks], indent=2))
        return
    table = new_table("Task", "Category", "Title", numbers=("Gymnasium id",))
    for task in tasks:
        table.add_row(task.id, task.category, task.title, task.gym_id)
    print_table(table)
