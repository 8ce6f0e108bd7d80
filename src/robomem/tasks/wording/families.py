"""The paraphrases of the built-in tasks.

A file here serves a family of tasks. Under `tasks` it gives each one's words for the <blanks>,
and any pool that is that task's alone.
"""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from robomem.core.files import read_yaml

_BLANK = re.compile(r"<([a-z ]+)>")


def family_pool(task_id: str, pool: str) -> list[str]:
    """One pool of a task's family, in that task's words."""
    family = families()[task_id]
    words = family["tasks"][task_id]
    return [fill_blanks(text, words) for text in words.get(pool) or family[pool]]


def fill_blanks(text: str, words: Mapping[str, str]) -> str:
    return _BLANK.sub(lambda blank: words[blank[1]], text)


@cache
def families() -> dict[str, dict]:
    """The contents of each task's file, by the task's id."""
    files = map(read_yaml, Path(__file__).parent.glob("*.yaml"))
    return {task: family for family in files for task in family["tasks"]}
