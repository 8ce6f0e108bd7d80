"""Reading the arrays and attributes of one segment's file, and naming what is wrong with it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from robomem.data.dataset import DamagedDataError, reading
from robomem.data.hdf5.layout import (
    CAMERA_ARRAYS,
)


@contextmanager
def open_demo(path: Path) -> Iterator[h5py.Group]:
    with reading(path), h5py.File(path, "r") as file:
        names = [name for name in file.get("data", ()) if name.startswith("demo_")]
        if len(names) != 1:
            raise DamagedDataError(f"{path} should hold one data/demo_<n> group, not {len(names)}.")
        yield file["data"][names[0]]


def read_array(demo: h5py.Group, key: str) -> h5py.Dataset:
    if key not in demo:
        raise DamagedDataError(f"{demo.file.filename} has no {key}.")
    rows, steps = len(demo[key]), len(demo["actions"])
    if rows != steps or not steps:
        raise DamagedDataError(
            f"{demo.file.filename} has {rows} rows of {key} for {steps} actions."
        )
    return demo[key]


def read_images(demo: h5py.Group, camera: str) -> h5py.Dataset:
    key, path = CAMERA_ARRAYS[camera], demo.file.filename
    if key not in demo:
        raise DamagedDataError(f"{path} lacks the {camera} camera ({key}).")
    images = read_array(demo, key)
    if images.dtype != np.uint8 or images.shape[3:] != (3,):
        raise DamagedDataError(f"{path}: {key} is not 8-bit RGB.")
    return images


def read_floats(demo: h5py.Group, *keys: str) -> NDArray[np.float32]:
    return np.column_stack([read_array(demo, key)[:] for key in keys]).astype(np.float32)


def read_text(demo: h5py.Group, key: str, default: str) -> str:
    value = demo.attrs.get(key, default)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def read_keyframes(demo: h5py.Group, length: int) -> list[int]:
    steps = sorted({int(step) for step in np.ravel(demo.get("keyframe_indices", []))})
    if steps and not 0 <= steps[0] <= steps[-1] < length:
        # The publishers do not document this array, so it should not make their data unreadable.
        warnings.warn(
            f"Ignoring keyframe_indices of {demo.file.filename}: not within its {length} steps.",
            stacklevel=2,
        )
        return []
    return steps
