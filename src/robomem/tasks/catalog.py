"""Finding tasks: the built-in suites, and users' YAML files."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from robomem.core.conventions import SUITES
from robomem.core.errors import InputError, unknown_choice
from robomem.tasks.definition import Task
from robomem.tasks.registration import SUITES_FOLDER
from robomem.tasks.variants import variants_of


def select_tasks(
    suite: str = "arena", names: Sequence[str] = (), dials: Mapping[str, int] | None = None
) -> list[Task]:
    """The tasks with these ids or YAML paths, of any suite, or all of `suite` if none is named.

    `dials` are set on each of them, so each must have every dial that is named.
    """
    in_suite = _suite_files(suite)
    built_in = {name: file for one in SUITES for name, file in _suite_files(one).items()}
    tasks: dict[str, Task] = {}
    for name in [name.strip() for name in names] or in_suite:
        if Path(name).suffix.lower() in (".yaml", ".yml"):
            task = load_task(Path(name).expanduser())
        elif name.lstrip("0") in built_in:
            task = _built_in_task(built_in[name.lstrip("0")])
        else:
            raise unknown_choice("task", name, [*built_in, "or the path of a .yaml file"])
        if tasks.setdefault(task.id, task) != task:
            raise InputError(f"Two different tasks have the id {task.id!r}. Give {name} its own.")
    return [task.with_dials(dials) for task in tasks.values()]


def shared_arms(tasks: Iterable[Task]) -> int:
    """The number of arms of a robot that is to do all of these."""
    arms = {task.arms for task in tasks}
    if len(arms) != 1:
        raise InputError("A robot has one arm or two, so choose tasks of one kind.")
    return arms.pop()


def load_task(path: Path) -> Task:
    """Read a task file, and check its plan for every way that its hidden variables can fall."""
    task = Task.from_file(path)
    try:
        if not all(variant.plan for variant in variants_of(task)):
            raise InputError("It has no plan. Write one, or let `robomem decompose` propose one.")
    except InputError as error:
        raise InputError(f"{path} is not valid. {error}") from None
    for ignored in _ignored_parts(task):
        if task.format > 1:
            raise InputError(f"{path} is not valid. {ignored}")
        warnings.warn(f"{path}: {ignored}", stacklevel=2)  # format 1 keeps its meaning
    return task


def _ignored_parts(task: Task) -> Iterable[str]:
    if task.script and task.plan:
        yield "Its `plan` has no effect, because its `script` works the plan out."
    if "wait" in task.plan:
        yield "The line 'wait' has no effect. In format 2, write 'wait 5 seconds'."


_built_in_task = cache(Task.from_file)


def _suite_files(suite: str) -> dict[str, Path]:
    if suite not in SUITES:
        raise unknown_choice("suite", suite, SUITES)
    return {path.stem.lstrip("0"): path for path in sorted((SUITES_FOLDER / suite).glob("*.yaml"))}
