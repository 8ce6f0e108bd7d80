"""A model's reply, read as a plan and checked."""

import re
from dataclasses import dataclass
from typing import Self

from pydantic import ValidationError

from robomem.core.chat import printable
from robomem.core.errors import InputError, invalid_file
from robomem.core.subtask import Subtask
from robomem.tasks.definition import Task
from robomem.tasks.variants import variants_of

# More than a task may have, so that cutting a runaway reply short cannot make it pass.
_MOST_STEPS, _LONGEST_STEP = 61, 200
_LIST_MARK = re.compile(r"^(?:[-*•]|(?:step )?\d+[.):])\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Proposal:
    steps: tuple[str, ...]
    problem: str | None  # the checker's objection

    @classmethod
    def from_reply(cls, task: Task, reply: str) -> Self:
        steps = _steps_in(reply)
        try:
            _check(task, steps)
        except InputError as error:
            return cls(steps, printable(str(error)))
        return cls(steps, None)

    @property
    def passes(self) -> bool:
        """Every step can be done. That does not make them the steps that were asked for."""
        return self.problem is None

    def equals_plan_of(self, task: Task) -> bool:
        """Whether it gives the task's own subtasks, however the hidden variables fall."""
        return self.passes and _subtasks(_with_plan(task, self.steps)) == _subtasks(task)


def _steps_in(reply: str) -> tuple[str, ...]:
    """Drop Markdown and headings. Any other line stays, for the checker to object to."""
    lines = [printable(line) for line in reply.splitlines()]
    steps = [
        _LIST_MARK.sub("", line).strip(" .,;`*\"'")[:_LONGEST_STEP]
        for line in lines
        if not line.startswith("```") and not line.rstrip("*").endswith(":")
    ]
    return tuple(filter(None, steps))[:_MOST_STEPS]


def _check(task: Task, steps: tuple[str, ...]) -> None:
    variants = variants_of(_with_plan(task, steps))
    if not all(variant.plan for variant in variants):
        raise InputError("It has no steps.")
    if len(variants) > 1 and len({variant.plan for variant in variants}) == 1:
        names = ", ".join(f"{{{name}}}" for name in variants[0].hidden)
        raise InputError(f"It is the same whatever is hidden. Use a variable: {names}.")


def _with_plan(task: Task, steps: tuple[str, ...]) -> Task:
    try:
        return Task.model_validate({**task.model_dump(), "plan": steps})
    except ValidationError as error:
        raise invalid_file("It", error) from None


def _subtasks(task: Task) -> list[tuple[Subtask, ...]]:
    return [variant.plan for variant in variants_of(task)]
