"""The names that LeRobot gives its files and columns, in both versions of its format."""

from collections.abc import Collection, Mapping
from math import prod
from typing import Any, Literal, TypeAlias

import numpy as np
import pyarrow as pa

from robomem.core.errors import InputError, unknown_choice
from robomem.data.episode import MOST_SENSOR_NUMBERS
from robomem.data.video.encoding import PIXEL_FORMAT, Codec

Version: TypeAlias = Literal["v3.0", "v2.1"]
Feature: TypeAlias = dict[str, Any]  # an entry of `features` in meta/info.json

FILES_PER_CHUNK = 1000
DATA_PATHS = {
    "v3.0": "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
    "v2.1": "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet",
}
VIDEO_PATHS = {
    "v3.0": "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4",
    "v2.1": "videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4",
}
EPISODES_PATH = "meta/episodes/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"

STATE, ACTION, JOINTS = "observation.state", "action", "observation.joint_state"
# The columns that each of an episode's arrays is looked for in. `state` and `actions` are openpi's.
ARRAY_COLUMNS = {"states": (STATE, "state"), "actions": (ACTION, "actions"), "joints": (JOINTS,)}
KEYFRAME, LANGUAGE = "is_keyframe", "language_persistent"
SUBTASK_INDEX, SUBTASK_TEXT = "subtask_index", "subtask"
SENSOR_PREFIX = "observation."
SOURCE_TIME = "source_timestamp"  # our own: the true times of rows that are written 1 / fps apart
BOOKKEEPING = ("timestamp", "frame_index", "episode_index", "index", "task_index")
# Episode columns of our own, which LeRobot carries along without reading.
OWN_COLUMNS = {
    name: f"robomem/{name}" for name in ("task", "seed", "title", "category", "labelled_by")
}

LANGUAGE_TYPE = pa.list_(
    pa.struct(
        [
            pa.field("role", pa.string(), nullable=False),
            pa.field("content", pa.string()),
            pa.field("style", pa.string()),
            pa.field("timestamp", pa.float32(), nullable=False),
            pa.field("camera", pa.string()),
            pa.field("tool_calls", pa.list_(pa.string())),
        ]
    )
)


def is_depth(key: str, feature: Feature) -> bool:
    """By any of LeRobot's three markers, or else by its name and its single channel."""
    if feature["dtype"] not in ("image", "video"):
        return False
    info = {**(feature.get("video_info") or {}), **(feature.get("info") or {})}
    shape = feature.get("shape") or ()
    has_one_channel = len(shape) == 2 or 1 in shape
    marked = info.get("is_depth_map") or info.get("video.is_depth_map")
    return bool(marked or ("depth" in key.lower() and has_one_channel))


def is_numeric(feature: Feature) -> bool:
    return bool(feature["dtype"].startswith(("float", "int", "uint", "bool")))


def is_sensor(key: str, feature: Feature) -> bool:
    is_small = prod(feature.get("shape") or ()) <= MOST_SENSOR_NUMBERS
    return key.startswith(SENSOR_PREFIX) and is_numeric(feature) and is_small


def number_names(feature: Feature) -> tuple[str, ...]:
    """The name of each number of a vector. They come as a list, in groups, or mapped to places."""
    names = feature.get("names") or ()
    if isinstance(names, dict):
        if all(isinstance(place, int) for place in names.values()):
            names = sorted(names, key=names.__getitem__)
        else:
            names = [name for group in names.values() for name in np.ravel(group)]
    names, size = tuple(map(str, np.ravel(names))), prod(feature.get("shape") or ())
    if len(names) == 1 < size:  # a name for the whole, such as "joint_positions"
        return tuple(f"{names[0]}_{place}" for place in range(size))
    return names if len(names) == size else ()


def video_feature(shape: tuple[int, ...], fps: float, codec: Codec) -> Feature:
    video = dict(zip(("height", "width", "channels"), shape, strict=True))
    info = {"codec": codec, "pix_fmt": PIXEL_FORMAT, "fps": whole_if_possible(fps)}
    info |= {**video, "is_depth_map": False}
    return {
        "dtype": "video",
        "shape": list(shape),
        "names": list(video),
        "info": {**{f"video.{name}": value for name, value in info.items()}, "has_audio": False},
    }


def whole_if_possible(fps: float) -> float:
    return int(fps) if fps == int(fps) else fps


def renamed(names: Collection[str], rename: Mapping[str, str]) -> dict[str, str]:
    """Map each of `names` to what it is called after `rename`."""
    for old, new in rename.items():
        if old not in names:
            raise unknown_choice("column", old, names)
        if old in BOOKKEEPING or new in BOOKKEEPING:
            raise InputError(f"{old}={new}: LeRobot fixes the names {', '.join(BOOKKEEPING)}.")
    result = {name: rename.get(name, name) for name in names}
    for new in rename.values():
        if list(result.values()).count(new) > 1:
            raise InputError(f"Two columns would be called {new}. Rename the other one too.")
    return result
