"""The weights that come with the package, and their names."""

from pathlib import Path

from robomem.core.conventions import SUITES

SHIPPED_FOLDER = Path(__file__).with_name("weights")
PLANNERS_FOLDER = SHIPPED_FOLDER / "planners"
SHARED_ENCODER = PLANNERS_FOLDER / "encoder.safetensors"
SHIPPED = (
    *("no-history", "short-history", "long-history", "uniform", "memer", "predimem"),
    *("curator", "curator-from-labels"),
    *("whole-history", "recurrent", "retrieval", "short-history-text"),
)


def is_shipped(name: str | Path) -> bool:
    """One model serves every suite, so `two-arm/memer` is `memer` too. `./memer` is a folder."""
    suite, _, planner = name.rpartition("/") if isinstance(name, str) else ("", "", "")
    return planner in SHIPPED and suite in ("", *SUITES)


def checkpoint_folder(name: str | Path) -> Path:
    return PLANNERS_FOLDER / str(name).rpartition("/")[2] if is_shipped(name) else Path(name)
