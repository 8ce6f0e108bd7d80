"""The weights that come with the package, and their names."""

from pathlib import Path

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
# Adapters for a vision-language model from the hub, which know the arena in its standard look.
SHIPPED_ADAPTERS = ("memer-vlm", "predimem-vlm")

_FOLDERS: dict[str | Path, Path] = {
    **{name: PLANNERS_FOLDER / name for name in SHIPPED},
    **{name: SHIPPED_FOLDER / "vlm" / name for name in SHIPPED_ADAPTERS},
}


def is_shipped(name: str | Path) -> bool:
    """`memer` is shipped. `./memer`, like any `Path`, is a folder."""
    return name in _FOLDERS


def checkpoint_folder(name: str | Path) -> Path:
    return _FOLDERS.get(name, Path(name))
