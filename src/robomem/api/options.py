"""Options that several of the public functions take."""

from collections.abc import Sequence
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from pydantic import BeforeValidator, Field

from robomem.core.errors import InputError
from robomem.core.options import Flag, Options
from robomem.tasks.catalog import select_tasks
from robomem.tasks.conditions import DEFAULT_DETAIL, Conditions
from robomem.tasks.definition import Task
from robomem.tasks.dials import parse_dials

TaskNames: TypeAlias = str | Sequence[str | int | PathLike[str]]


def task_names(tasks: TaskNames | None) -> list[str]:
    """A list of ids and files, or one text with commas between them."""
    if tasks is None:
        return []
    listed = str(tasks).split(",") if isinstance(tasks, str | int | PathLike) else map(str, tasks)
    if not (names := [name.strip() for name in listed if name.strip()]):
        raise InputError("--tasks is empty. Give ids or YAML files, such as 4,7,mine.yaml.")
    return names


def _read_dials(dials: Any) -> Any:
    return parse_dials(dials) if dials is None or isinstance(dials, str) else dials


# Both take text with commas too. A repeated flag adds to them.
Tasks = Annotated[
    list[str] | None,
    BeforeValidator(lambda tasks: task_names(tasks) or None),
    Flag("IDS", join=",".join),
]
Dials = Annotated[dict[str, Any], BeforeValidator(_read_dials), Flag("NAME=N", join=",".join)]


class TaskOptions(Options):
    """Which tasks to play, and under which conditions."""

    suite: str | None = None
    """The suite of tasks. By default, `arena`."""
    tasks: Tasks = None
    """Task ids or task files, such as `4,7,mine.yaml`. By default, the whole suite."""
    dials: Dials = Field(default_factory=dict)
    """Values for dials that each task has, such as `delay=600,load=2`."""
    split: Annotated[Any, Flag("NAME")] = "standard"
    """The looks and wording: `standard`, `varied`, `light`, `surfaces`, `camera`, `clutter`,
    `wording`, `unseen`, `sensor` or a look's YAML file."""
    detail: str = DEFAULT_DETAIL
    """`full`, or `fast` without meshes, shadows and smooth edges."""

    def chosen_tasks(self) -> Sequence[Task]:
        return select_tasks(self.suite, self.tasks or [], self.dials)

    def conditions(self) -> Conditions:
        split = self.split if isinstance(self.split, Conditions) else str(self.split)
        return Conditions.parse(split, self.detail)


def next_unused_folder(stem: str) -> Path:
    numbered = (Path("runs", f"{stem}-{number}") for number in count(1))
    return next(folder for folder in numbered if not folder.exists())
