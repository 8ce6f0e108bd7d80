"""Telling a dataset's format from its folder."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from robomem.core.errors import InputError
from robomem.data.dataset import Dataset
from robomem.data.hdf5.reader import Hdf5Dataset
from robomem.data.lerobot.files import DEFAULT_TOLERANCE
from robomem.data.lerobot.reader import LeRobotDataset
from robomem.data.store import Store, is_store

STORE, LEROBOT, HDF5 = "a robomem store", "a LeRobot dataset", "RoboMemArena's HDF5"


def open_dataset(
    folder: str | PathLike[str],
    image_size: int | None = None,
    *,
    split: str | Path | None = None,
    detail: str | None = None,
    rename: Mapping[str, str] | None = None,
    tolerance: float | None = None,
    instructions: str | Mapping[str, str] | None = None,
) -> Dataset:
    """Open a robomem store, a LeRobot v2 or v3 dataset, or a tree of RoboMemArena HDF5 segments.

    The format is told from the folder. Episodes and images are read only when asked for.

    Example:
        >>> dataset = open_dataset("datasets/few", image_size=96)
        >>> episode = dataset[0]
        >>> images = list(dataset.frames(0, "scene", episode.keyframes))

    Args:
        folder: The dataset's folder.
        image_size: The side in pixels of the square images to give. By default 256 from a store,
            and otherwise the size at which they were recorded.
        split: For a store, a split or a look's YAML file to draw and word its episodes under. By
            default, the one that it was made with.
        detail: For a store, "fast" or "full". By default, the one that it was made with.
        rename: For LeRobot, new names for columns, such as `{"qpos": "observation.state"}`. States
            are read from `observation.state` or `state`, and actions from `action` or `actions`.
        tolerance: For LeRobot, the most seconds between a row's timestamp and its video frame. By
            default 0.001.
        instructions: For HDF5, the instruction of every episode, or one for each of some task ids.

    Raises:
        InputError: The folder holds no dataset, or an option is not for its format.
    """
    root = Path(folder).expanduser()
    kind = format_of(root)
    options = {
        "split": (split, STORE),
        "detail": (detail, STORE),
        "rename": (rename, LEROBOT),
        "tolerance": (tolerance, LEROBOT),
        "instructions": (instructions, HDF5),
    }
    for option, (value, owner) in options.items():
        if value is not None and kind != owner:
            raise InputError(f"--{option} is for {owner}, and {root} is {kind}.")
    if kind == STORE:
        return Store(root, image_size, split, detail)
    if kind == HDF5:
        return Hdf5Dataset(root, image_size, instructions)
    return LeRobotDataset(
        root, image_size, rename, DEFAULT_TOLERANCE if tolerance is None else tolerance
    )


def format_of(root: Path) -> str:
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Give the folder that holds the dataset.")
    if is_store(root):
        return STORE
    if (root / "meta" / "info.json").exists():
        return LEROBOT
    if any(root.rglob("*.hdf5")):
        return HDF5
    raise InputError(
        f"{root} is not a dataset. Expected the output of `robomem generate`, a LeRobot dataset "
        "(with meta/info.json), or RoboMemArena segments (*.hdf5)."
    )
