"""Finding a task's paraphrases: in its own file, or in this folder's for a built-in task.

A file here serves a family of tasks. Under `tasks` it gives each one's words for the <blanks>.
"""

import re
import warnings
from functools import cache
from pathlib import Path
from typing import Literal, TypeAlias

from robomem.core.errors import InputError
from robomem.core.files import read_yaml
from robomem.tasks.catalog import select_tasks
from robomem.tasks.definition import Task

Wording: TypeAlias = Literal["standard", "training", "test"]

_BLANK = re.compile(r"<([a-z ]+)>")


def reworded(task: Task, wording: Wording) -> Task:
    """The task with other instructions. Those for training include its own."""
    if wording == "standard":
        return task
    pool = paraphrases_of(task, wording)
    if not pool:
        lack = f"Task {task.id} has no {wording} paraphrases"
        remedy = f"List some in its file, under `paraphrases: {{{wording}: [...]}}`"
        if wording == "test":
            raise InputError(f"{lack}, so its wording cannot be held out. {remedy}.")
        warnings.warn(f"{lack}, so its own instructions are used. {remedy}.", stacklevel=2)
    own = task.instructions if wording == "training" else []
    return task.model_copy(update={"instructions": [*own, *pool]})


def paraphrases_of(task: Task, pool: Literal["training", "test"]) -> list[str]:
    """A built-in task's serve only while it has its built-in instructions, which they restate."""
    if task.paraphrases or task.id not in _families():
        return task.paraphrases.get(pool, [])
    if task.instructions != select_tasks(names=[task.id])[0].instructions:
        return []
    family = _families()[task.id]
    words = family["tasks"][task.id]
    return [_BLANK.sub(lambda blank: words[blank[1]], text) for text in family[pool]]


@cache
def _families() -> dict[str, dict]:
    families = map(read_yaml, Path(__file__).parent.glob("*.yaml"))
    return {task: family for family in families for task in family["tasks"]}
