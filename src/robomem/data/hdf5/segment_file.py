"""Reading the arrays and attributes of one segment's file, and naming what is wrong with it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from robomem.core.robot_spec import PANDA
from robomem.data.dataset import DamagedDataError, reading
from robomem.data.episode import MOST_SENSOR_NUMBERS
from robomem.data.hdf5.layout import CAMERA_ARRAYS, JOINTS, STATE_ARRAYS

STATE_PARTS = ("obs/ee_states", "obs/gripper_states")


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


def camera_arrays(demo: h5py.Group) -> dict[str, str]:
    """The array of each camera that a segment has, by the camera's name."""
    usual = {camera: key for camera, key in CAMERA_ARRAYS.items() if key in demo}
    return usual | {
        name.removesuffix("_rgb"): f"obs/{name}"
        for name, array in _other_observations(demo).items()
        if array.dtype == np.uint8 and array.shape[3:] == (3,)
    }


def sensor_arrays(demo: h5py.Group) -> dict[str, str]:
    """The array of each other sensor that gives a few numbers a step, by the sensor's name."""
    return {
        name: f"obs/{name}"
        for name, array in _other_observations(demo).items()
        if array.dtype.kind in "fiub"
        and array.shape[:1] == demo["actions"].shape[:1]
        and array.ndim < 4
        and array.size <= MOST_SENSOR_NUMBERS * len(array)
    }


def state_names(demo: h5py.Group) -> tuple[str, ...]:
    """The Panda's, if the state's parts are as wide as the layout says, or else the arrays' own."""
    widths = {key: prod(read_array(demo, key).shape[1:]) for key in STATE_PARTS}
    if all(width == len(PANDA.state[STATE_ARRAYS[key]]) for key, width in widths.items()):
        return PANDA.state
    return tuple(f"{key}_{place}" for key, width in widths.items() for place in range(width))


def _other_observations(demo: h5py.Group) -> dict[str, h5py.Dataset]:
    usual = {*CAMERA_ARRAYS.values(), *STATE_ARRAYS, JOINTS}
    others = {name: demo["obs"][name] for name in demo.get("obs", ()) if f"obs/{name}" not in usual}
    return {name: array for name, array in others.items() if isinstance(array, h5py.Dataset)}


def read_images(demo: h5py.Group, camera: str, key: str) -> h5py.Dataset:
    path = demo.file.filename
    if key not in demo:
        raise DamagedDataError(f"{path} lacks the {camera} camera ({key}).")
    images = read_array(demo, key)
    if images.dtype != np.uint8 or images.shape[3:] != (3,):
        raise DamagedDataError(f"{path}: {key} is not 8-bit RGB.")
    return images


def read_floats(demo: h5py.Group, *keys: str) -> NDArray[np.float32]:
    arrays = (read_array(demo, key)[:] for key in keys)
    return np.hstack([array.reshape(len(array), -1) for array in arrays]).astype(np.float32)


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
