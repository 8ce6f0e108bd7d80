"""Which task scripts may run. A stored run or dataset names one, and cannot vouch for it."""

import os
from os import PathLike
from pathlib import Path, PureWindowsPath

from robomem.core.errors import InputError

# In the environment, so that it serves every command and reaches worker processes.
TRUSTED_SCRIPTS = "ROBOMEM_TRUSTED_SCRIPTS"
_in_task_files: set[str] = set()  # the scripts of the task files that this process was given


class TrustedScript(str):
    """A `script` that the user has named. The mark goes with a task to workers, but not to disk."""


class UntrustedScriptError(InputError):
    """The work needs a script that only a stored file has named."""


def trust_script(script: str | PathLike[str]) -> None:
    """Let a stored run or dataset use your copy of the script that its task names.

    Stored files never run code by themselves. Scores, videos and frames need no script, but to
    replay a scripted task, play it or word it anew does. Read the script before you trust it.

    Args:
        script: A Python file, which stands in for any stored script with the same file name,
            or the name of an installed module.
    """
    name = os.fspath(script)
    source = name if name.endswith(".py") else name.rpartition(":")[0] or name
    if source.endswith(".py"):
        source = str(Path(source).expanduser().resolve())
        if not Path(source).is_file():
            raise InputError(f"The script {source} does not exist.")
    elif not all(map(str.isidentifier, source.split("."))):
        raise InputError(f"A script is a .py file or the name of a module, and {name} is neither.")
    os.environ[TRUSTED_SCRIPTS] = os.pathsep.join(dict.fromkeys([source, *_trusted_sources()]))


def from_task_file(script: str, folder: Path) -> TrustedScript:
    """Trust the script of a task file that the user named. Its path is relative to the file."""
    source, _, name = script.rpartition(":")
    if source.endswith(".py"):
        script = f"{Path(folder, Path(source).expanduser()).resolve()}:{name}"
    _in_task_files.add(script)
    return TrustedScript(script)


def marked_if_trusted(script: str) -> str:
    """A stored task's script: as a `TrustedScript` if the user has named it, else unchanged."""
    if isinstance(script, TrustedScript) or script in _in_task_files:
        return TrustedScript(script)
    source, _, name = script.rpartition(":")
    for own in _trusted_sources():
        if _file_name(own) == _file_name(source):
            own = str(Path(own).expanduser().resolve()) if own.endswith(".py") else own
            return TrustedScript(f"{own}:{name}")
    return script


def require_trusted(script: str, task_id: str) -> TrustedScript:
    if isinstance(marked := marked_if_trusted(script), TrustedScript):
        return marked
    name = _file_name(script.rpartition(":")[0])
    raise UntrustedScriptError(
        f"Task {task_id} needs the script {script}, which was not run, because a stored run or "
        f"dataset may name any code. If you trust it, name your copy: `--script {name}` for "
        f"`replay` and `report`, {TRUSTED_SCRIPTS}={name} in the environment of any command, or "
        f"robomem.trust_script({name!r}) in Python."
    )


def _trusted_sources() -> list[str]:
    return list(filter(None, os.environ.get(TRUSTED_SCRIPTS, "").split(os.pathsep)))


def _file_name(source: str) -> str:
    """Windows' rules split a path that was stored on any system."""
    return PureWindowsPath(source).name
