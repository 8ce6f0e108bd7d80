"""Finding the class that a task's `script` names."""

import pkgutil
import runpy
from functools import cache
from pathlib import Path

from robomem.core.errors import InputError, unknown_choice
from robomem.tasks.definition import Task
from robomem.tasks.scripts import dust, endurance, scoops, search, swaps
from robomem.tasks.scripts.script import Script

_BUILT_IN: dict[str, type[Script]] = {
    "search": search.Search,
    "scoops": scoops.Scoops,
    "dust": dust.Dust,
    "brush": swaps.Brush,
    "shell": swaps.Shell,
    "where": endurance.Where,
    "latest": endurance.Latest,
    "timer": endurance.Timer,
    "errand": endurance.Errand,
}


def script_of(task: Task) -> Script:
    return (_class_named(task.script) if task.script else Script)(task)


@cache
def _class_named(name: str) -> type[Script]:
    if name in _BUILT_IN:
        return _BUILT_IN[name]
    source, _, attribute = name.rpartition(":")
    if not source:
        raise unknown_choice("script", name, [*_BUILT_IN, "FILE.py:CLASS", "MODULE:CLASS"])
    if source.endswith(".py") and not Path(source).is_file():
        raise InputError(f"The task's script {source} does not exist.")
    try:
        if source.endswith(".py"):
            found = runpy.run_path(source).get(attribute)
        else:
            found = pkgutil.resolve_name(name)
    except Exception as error:  # the user's own code may raise anything
        raise InputError(f"Cannot load the script {name}: {error!r}") from error
    if not (isinstance(found, type) and issubclass(found, Script)):
        raise InputError(f"{name} is not a subclass of robomem.tasks.scripts.Script.")
    return found
