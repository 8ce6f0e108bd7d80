"""Telling a dataset's format from its folder."""

import warnings
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from robomem.core.errors import InputError
from robomem.core.json_files import read_json
from robomem.core.rotation import Rotation
from robomem.data.dataset import Dataset
from robomem.data.hdf5.listing import files_below
from robomem.data.hdf5.reader import Hdf5Dataset
from robomem.data.labels import LABELS_FILE, read_labels
from robomem.data.lerobot.reader import LeRobotDataset
from robomem.data.store import Store, is_store
from robomem.data.store.description import DESCRIPTION_FILE

STORE, LEROBOT, HDF5 = "a robomem store", "a LeRobot dataset", "RoboMemArena's HDF5"
_READERS = {STORE: Store, LEROBOT: LeRobotDataset, HDF5: Hdf5Dataset}


def open_dataset(
    folder: str | PathLike[str],
    image_size: int | None = None,
    *,
    split: str | Path | None = None,
    detail: str | None = None,
    rename: Mapping[str, str] | None = None,
    tolerance: float | None = None,
    instructions: str | Mapping[str, str] | None = None,
    rotation: Rotation | None = None,
) -> Dataset:
    """Open a robomem store, a LeRobot v2 or v3 dataset, or a tree of RoboMemArena HDF5 segments.

    The format is told from the folder. Episodes and images are read only when asked for. A folder
    that `robomem label` wrote opens as its source, with the new subtasks.

    Example:
        >>> dataset = open_dataset("datasets/few", image_size=96)
        >>> episode = dataset[0]
        >>> images = list(dataset.frames(0, "scene", episode.keyframes))

    Args:
        folder: The dataset's folder. A dataset that is open lends its options as the defaults.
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
        rotation: For HDF5, how to write the hand's rotation vector in the states. By default
            "continuous", as a policy sees it in robomem; "canonical" is RoboMemArena's evaluator's.

    Raises:
        InputError: The folder holds no dataset, or an option is not for its format.
    """
    root = _path(folder)
    owners = {
        "split": (split, STORE),
        "detail": (detail, STORE),
        "rename": (rename, LEROBOT),
        "tolerance": (tolerance, LEROBOT),
        "instructions": (instructions, HDF5),
        "rotation": (rotation, HDF5),
    }
    kind, options = format_of(root), dict[str, Any]()
    for option, (value, owner) in owners.items():
        if value is not None:
            if kind != owner:
                raise InputError(f"--{option} is for {owner}, and {root} is {kind}.")
            options[option] = value
    labels = read_labels(root) if _holds_only_labels(root) else None
    options = (labels.options if labels else {}) | options
    if isinstance(folder, Dataset):
        options = folder.options | options
        image_size = folder.image_size if image_size is None else image_size
    dataset: Dataset = _READERS[kind](source_of(root), image_size, **options)
    if isinstance(dataset, Store) and isinstance(folder, Store) and split is None:
        dataset = dataset.redrawn_like(folder)
    dataset.options = options
    dataset.labels = (root, labels) if labels else None
    _warn_if_unfinished(dataset)
    return dataset


def source_of(root: Path) -> Path:
    """The folder itself or, if it only holds labels, the dataset that they are for."""
    if not _holds_only_labels(root):
        return root
    source = (root / read_labels(root).source).resolve()
    if not source.is_dir():
        raise InputError(
            f"{root} holds labels for {source}, which is not there. If the dataset has moved, "
            f"change `source` in {root / LABELS_FILE}."
        )
    return source


def format_of(folder: str | PathLike[str]) -> str:
    if not (root := source_of(_path(folder))).is_dir():
        raise InputError(f"{root} is not a folder. Give the folder that holds the dataset.")
    if is_store(root):
        return STORE
    if (root / "meta" / "info.json").exists():
        return LEROBOT
    if _has_segments(root):
        return HDF5
    if _export_settings(root):
        raise InputError(
            f"{root} is an export that is unfinished, or of a format that is not read."
        )
    raise InputError(
        f"{root} is not a dataset. Expected the output of `robomem generate`, a LeRobot dataset "
        "(with meta/info.json), or RoboMemArena segments (*.hdf5)."
    )


def _path(folder: str | PathLike[str]) -> Path:
    if not isinstance(folder, str | PathLike):
        raise InputError(f"A dataset is given by its folder, not as {folder!r:.60}.")
    return Path(folder).expanduser()


def _holds_only_labels(root: Path) -> bool:
    """Another tool's dataset may have a file of the same name."""
    path = root / LABELS_FILE
    return path.is_file() and not (
        (root / "meta").exists() or is_store(root) or _has_segments(root)
    )


def _has_segments(root: Path) -> bool:
    return any(path.suffix == ".hdf5" for path in files_below(root))


def _export_settings(root: Path) -> dict[str, Any]:
    path = root / DESCRIPTION_FILE
    is_export = path.is_file() and b'"robomem": "export"' in path.read_bytes()
    return read_json(path) if is_export else {}


def _warn_if_unfinished(dataset: Dataset) -> None:
    if len(dataset) < (planned := _export_settings(dataset.root).get("episodes", 0)):
        warnings.warn(
            f"{dataset.root} holds {len(dataset)} of its export's {planned} episodes. Repeat the "
            "export to finish it.",
            stacklevel=3,
        )
