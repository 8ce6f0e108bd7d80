"""The weights that come with the package, and their names."""

from collections.abc import Collection
from pathlib import Path

from robomem.core.conventions import ARENA_SUITES, SUITES
from robomem.core.errors import InputError

SHIPPED_FOLDER = Path(__file__).with_name("weights")
PLANNERS_FOLDER = SHIPPED_FOLDER / "planners"
SHARED_ENCODER = PLANNERS_FOLDER / "encoder.safetensors"
# These share an encoder, read the instruction, and serve every suite.
GENERAL = ("predimem", "memer", "curator", "base")
# The others choose among the fixed subtasks of one suite, and know only its standard look.
_ARENA_ONLY = ("no-history", "short-history", "long-history", "uniform")
_OTHER_SUITES = {suite: ("no-history", "memer", "predimem") for suite in ("memer", "two-arm")}
SHIPPED = (*GENERAL, *_ARENA_ONLY)

_FOLDERS = {f"arena/{name}": PLANNERS_FOLDER / name for name in GENERAL} | {
    f"{suite}/{name}": SHIPPED_FOLDER / suite / name
    for suite, names in ({"arena": _ARENA_ONLY} | _OTHER_SUITES).items()
    for name in names
}


def is_shipped(name: str | Path) -> bool:
    """`memer` and `two-arm/memer` are shipped. `./memer`, like any `Path`, is a folder."""
    return name in SHIPPED or name in _FOLDERS


def checkpoint_folder(name: str | Path) -> Path:
    return (
        _FOLDERS[f"arena/{name}" if name in SHIPPED else str(name)]
        if is_shipped(name)
        else Path(name)
    )


def shipped_for(name: str, suites: Collection[str]) -> str:
    """A bare name stands for the weights that were trained on the tasks' suite alone, if any."""
    built_in = set(suites) & set(SUITES)
    if name not in SHIPPED or built_in <= set(ARENA_SUITES):
        return name
    if len(built_in) == 1 and (own := f"{min(built_in)}/{name}") in _FOLDERS:
        return own
    if name in GENERAL:
        return name
    raise InputError(
        f"{name} knows only the arena, and these tasks are of: {', '.join(sorted(built_in))}. "
        f"Choose one of {', '.join(GENERAL)}, or give your --memory to `base`."
    )
