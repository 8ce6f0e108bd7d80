"""Arguments that several of the public functions take."""

from collections.abc import Sequence
from itertools import count
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from robomem.core.errors import InputError

TaskNames: TypeAlias = str | Sequence[str | int | PathLike[str]]


def task_names(tasks: TaskNames | None) -> list[str]:
    """A list of ids and files, or one text with commas between them."""
    if tasks is None:
        return []
    listed = str(tasks).split(",") if isinstance(tasks, str | int | PathLike) else map(str, tasks)
    if not (names := [name.strip() for name in listed if name.strip()]):
        raise InputError("--tasks is empty. Give ids or YAML files, such as 4,7,mine.yaml.")
    return names


def next_unused_folder(stem: str) -> Path:
    numbered = (Path("runs", f"{stem}-{number}") for number in count(1))
    return next(folder for folder in numbered if not folder.exists())
