"""Telling a dataset's format from its folder."""

from pathlib import Path

from robomem.core.errors import InputError
from robomem.data.dataset import Dataset
from robomem.data.hdf5.reader import Hdf5Dataset
from robomem.data.lerobot.reader import LeRobotDataset
from robomem.data.store import Store, is_store


def open_dataset(folder: str | Path, image_size: int | None = None) -> Dataset:
    """Open a robomem store, a LeRobot v3 dataset, or a tree of RoboMemArena HDF5 segments."""
    root = Path(folder)
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Give the folder that holds the dataset.")
    if is_store(root):
        return Store(root, image_size)
    if (root / "meta" / "info.json").exists():
        return LeRobotDataset(root, image_size)
    if any(root.rglob("*.hdf5")):
        return Hdf5Dataset(root, image_size)
    raise InputError(
        f"{root} is not a dataset. Expected the output of `robomem generate`, a LeRobot v3 "
        "dataset (with meta/info.json), or RoboMemArena segments (*.hdf5)."
    )
