"""Finding a task's paraphrases: in its own file, or in this folder's for a built-in task."""

import warnings
from typing import Literal, TypeAlias

from robomem.core.errors import InputError
from robomem.migrations.endurance.wording import version_0_pool
from robomem.tasks.catalog import select_tasks
from robomem.tasks.definition import Task
from robomem.tasks.wording.families import families, family_pool

Wording: TypeAlias = Literal["standard", "training", "test"]


def reworded(task: Task, wording: Wording) -> Task:
    """The task with other instructions and questions. Those for training include its own."""
    if wording == "standard":
        return task
    changes = {"instructions": _texts(task, wording, task.instructions)}
    if task.questions:
        changes["questions"] = _texts(task, f"{wording} questions", task.questions)
    return task.model_copy(update=changes)


def paraphrases_of(task: Task, pool: str) -> list[str]:
    """One pool: training or test, or "training questions" or "test questions".

    A built-in task's serve only while it has its built-in words, which they restate.
    """
    if task.paraphrases or task.id not in families():
        return next((texts for name, texts in task.paraphrases.items() if name == pool), [])
    (built_in,) = select_tasks(names=[task.id])
    if (task.instructions, task.questions) != (built_in.instructions, built_in.questions):
        return version_0_pool(task.id, [*task.instructions, *task.questions], pool)
    return family_pool(task.id, pool)


def _texts(task: Task, pool: str, own: list[str]) -> list[str]:
    is_test, texts = pool.startswith("test"), paraphrases_of(task, pool)
    if not texts:
        lack = f"Task {task.id} has no paraphrases in the pool {pool!r}"
        remedy = f"List some in its file, under `paraphrases: {{{pool}: [...]}}`"
        if is_test:
            raise InputError(f"{lack}, so its wording cannot be held out. {remedy}.")
        warnings.warn(f"{lack}, so its own words are used. {remedy}.", stacklevel=3)
    return texts if is_test else [*own, *texts]
