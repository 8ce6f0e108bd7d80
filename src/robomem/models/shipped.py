"""The weights that come with the package, and their names."""

from collections.abc import Collection
from pathlib import Path

from robomem.core.conventions import SUITES

SHIPPED_FOLDER = Path(__file__).with_name("weights")
PLANNERS_FOLDER = SHIPPED_FOLDER / "planners"
SHARED_ENCODER = PLANNERS_FOLDER / "encoder.safetensors"
# These share an encoder, read the instruction, and serve every suite.
SHIPPED = (
    "predimem",
    "memer",
    "curator",
    "base",
    "no-history",
    "short-history",
    "long-history",
    "uniform",
    "whole-history",
    "recurrent",
    "retrieval",
)
# Adapters for a vision-language model from the hub, which know four tasks of the arena.
SHIPPED_ADAPTERS = ("memer-vlm", "predimem-vlm")
# These choose among the fixed subtasks of one suite, and know only its standard look.
_SPECIALISTS = {suite: ("no-history", "memer", "predimem") for suite in ("memer", "two-arm")}

_FOLDERS = {f"arena/{name}": PLANNERS_FOLDER / name for name in SHIPPED} | {
    f"{suite}/{name}": SHIPPED_FOLDER / suite / name
    for suite, names in _SPECIALISTS.items()
    for name in names
}
_FOLDERS |= {name: SHIPPED_FOLDER / "vlm" / name for name in SHIPPED_ADAPTERS}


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
    if len(built_in) == 1 and name in _SPECIALISTS.get(suite := min(built_in), ()):
        return f"{suite}/{name}"
    return name
