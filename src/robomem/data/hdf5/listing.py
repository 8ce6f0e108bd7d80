"""Finding the segment files below a folder, and saying what else is there."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from robomem.core.errors import InputError
from robomem.data.dataset import warn_of_ignored
from robomem.data.hdf5.layout import NAME_FORM, SEGMENT_NAME

EpisodeKey: TypeAlias = tuple[str, int]  # a task and a seed

_OTHER_DATA = (".hdf5", ".h5", ".hdf", ".npz", ".parquet")


@dataclass(frozen=True)
class SegmentFile:
    order: int | None
    primitive: str
    path: str  # a Path would take several times the memory, for each of many thousand files


def files_below(root: Path) -> Iterator[Path]:
    """Every file but the hidden ones. Links to folders are followed, each once."""
    seen = set()
    for folder, folders, names in os.walk(root, onerror=_refuse, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(folder, name) for name in names if not name.startswith("."))


def find_segments(root: Path) -> dict[EpisodeKey, list[SegmentFile]]:
    """Each episode's files: those with no order number first, and then in order."""
    found: dict[EpisodeKey, list[SegmentFile]] = defaultdict(list)
    whole: dict[Path, EpisodeKey] = {}  # files that repeat an episode beside its segments
    strangers = []
    for path in files_below(root):
        if name := SEGMENT_NAME.fullmatch(path.name):
            key, order = (name["task"], int(name["seed"])), name["order"]
            if path.parent.name == "full_trajectory" or (not order and "_full_seed" in path.name):
                whole[path] = key
            else:
                number = None if order is None else int(order)
                found[key].append(SegmentFile(number, name["primitive"], str(path)))
        elif path.suffix.lower() in _OTHER_DATA:
            strangers.append(path)
    if not found:
        raise InputError(f"No segment under {root} is named {NAME_FORM}.")
    warn_of_ignored(strangers, f"a segment is named {NAME_FORM}")
    alone = (path for path, key in whole.items() if key not in found)
    warn_of_ignored(alone, "an episode is read from its segments, and none is there")
    for files in found.values():
        files.sort(key=lambda file: (-1 if file.order is None else file.order, file.path))
    return dict(found)


def _refuse(error: OSError) -> None:
    raise InputError(f"Cannot list {error.filename}: {error.strerror}.") from error
