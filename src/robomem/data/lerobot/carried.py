"""What an export from LeRobot to LeRobot keeps as it is, without knowing what it means."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from robomem.core.json_files import read_json
from robomem.data.lerobot import layout
from robomem.data.lerobot.layout import Feature, Version
from robomem.data.lerobot.reader import LeRobotDataset
from robomem.data.video.decoding import frames_at
from robomem.data.video.encoding import DEPTH_CODEC, DEPTH_FORMAT, write_depth

# Version 2 of the format has none of these.
_NEWER_TYPES = ("language", "image", "video")
_IMAGE_ROWS, _ROWS = 32, 1024
_LOCATORS = ("data/", "videos/", "meta/", "dataset_", "robomem/")


class Carried:
    """A source's other columns, its depth cameras, and its own notes on each episode."""

    def __init__(self, source: LeRobotDataset, version: Version) -> None:
        self._source, self._files = source, source.files
        rewritten = {*layout.BOOKKEEPING, layout.KEYFRAME, layout.LANGUAGE}
        rewritten |= set(source.camera_keys.values())
        if source.label_key == layout.SUBTASK_INDEX:
            rewritten.add(layout.SUBTASK_INDEX)
        self.features = {
            key: self._described(key, feature)
            for key, feature in self._files.features.items()
            if key not in rewritten
            and feature["dtype"] != "audio"
            and (version == "v3.0" or feature["dtype"] not in _NEWER_TYPES)
        }

    @property
    def depth_videos(self) -> list[str]:
        return [key for key, feature in self.features.items() if feature["dtype"] == "video"]

    def check(self, index: int) -> None:
        """Raise unless the episode's files hold all that is to be carried."""
        next(self.batches(index))
        for key in self.depth_videos:
            self._source.check_video(index, key)

    def caveats(self) -> Iterator[str]:
        depth = [key for key in self._source.depth_keys if key in self.features]
        if depth and self._source.image_size:
            yield f"--image-size is for colour: the depth of {', '.join(depth)} keeps its size"
        if len(splits := self._files.info.splits or {}) > 1:
            yield f"The source's splits {', '.join(splits)} all become train"

    def batches(self, index: int) -> Iterator[pa.RecordBatch]:
        columns = [key for key in self.features if key not in self.depth_videos]
        has_images = any(self.features[key]["dtype"] == "image" for key in columns)
        # With the timestamp, so that the rows are counted even if there is no other column.
        return self._files.batches(
            index, ["timestamp", *columns], _IMAGE_ROWS if has_images else _ROWS
        )

    def write_depth(self, path: Path, index: int, key: str) -> None:
        frames = frames_at(*self._files.video(index, key), self._source.tolerance)
        write_depth(path, frames, self._source.fps)

    def annotations(self, index: int) -> list[tuple[int, dict[str, Any]]]:
        """The persistent language other than subtasks, each with the step that it starts at."""
        times = self._files.times(index).astype(np.float32)
        return [
            (int(np.searchsorted(times, np.float32(row["timestamp"]))), row)
            for row in self._source.language(index)
            if row["style"] != "subtask"
        ]

    def episode_fields(self, index: int) -> dict[str, Any]:
        row = self._files.rows[index]
        return {name: value for name, value in row.items() if not name.startswith(_LOCATORS)}

    def depth_stats(self) -> dict[str, Any]:
        """The source's own, since they are in units that its depth levels do not show."""
        path, stored = self._source.root / "meta" / "stats.json", self._files.stored_names
        keys = [key for key in self._source.depth_keys if key in self.features]
        stats = read_json(path) if keys and path.exists() else {}
        return {key: stats[stored[key]] for key in keys if stored[key] in stats}

    def _described(self, key: str, feature: Feature) -> Feature:
        if key not in self._source.depth_keys:
            return feature
        info = {**(feature.get("info") or {}), "is_depth_map": True}
        if feature["dtype"] == "video":
            info |= {"video.codec": DEPTH_CODEC, "video.pix_fmt": DEPTH_FORMAT}
        return {**feature, "info": info}
