"""Writing LeRobot v3 datasets. Each episode has files of its own, so an export can resume."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from robomem.core.conventions import CAMERA_PREFIX, Image
from robomem.core.errors import InputError
from robomem.core.files import write_json
from robomem.data.dataset import Dataset, reading
from robomem.data.episode import Episode
from robomem.data.keyframes import KeyframeRule
from robomem.data.lerobot import layout
from robomem.data.lerobot.stats import PixelSample, Stats, column_stats, merge_stats
from robomem.data.video import PIXEL_FORMAT, Codec, write_video
from robomem.data.writer import Writer

_SMALLEST_AV1_SIDE = 64


class LeRobotWriter(Writer):
    """Subtasks go into both the index table and the language column."""

    def __init__(
        self,
        dataset: Dataset,
        out: Path,
        cameras: Sequence[str],
        keyframes: KeyframeRule,
        codec: Codec = "av1",
        names: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        super().__init__(dataset, out, cameras, keyframes)
        for camera in self.cameras:
            if re.search(r"[/\\]", camera):
                raise InputError(f"The camera name {camera!r} cannot be a folder name.")
        self.codec = codec
        self._names = names or {}  # of the numbers in a column
        self._offsets = [0]
        self._instructions: dict[str, int] = {}
        self._subtasks: dict[str, int] = {}
        self._widths: dict[str, int] = {}
        self._video_features: dict[str, Any] = {}

    def _admit(self, index: int, episode: Episode) -> None:
        widths = {name: values.shape[1] for name, values in _vectors(episode).items()}
        if not self.indices:
            self._widths = widths
            self._video_features = {
                _video_key(camera): self._video_feature(index, camera) for camera in self.cameras
            }
        elif widths != self._widths:
            raise InputError(f"{episode.name} has {widths}, but the first has {self._widths}.")
        self._offsets.append(self._offsets[-1] + len(episode))
        for prompt in episode.prompts:
            self._instructions.setdefault(prompt, len(self._instructions))
        for label in episode.subtasks:
            self._subtasks.setdefault(label, len(self._subtasks))

    def write(self, number: int) -> list[Path]:
        episode, place = self.episode(number), _place(number)
        columns = self._columns(episode, number)
        stats = {name: column_stats(values) for name, values in columns.items()}
        row = {
            "episode_index": number,
            "tasks": episode.prompts,
            "length": len(episode),
            "dataset_from_index": self._offsets[number],
            "dataset_to_index": self._offsets[number + 1],
            **{f"{part}/{n}": place[n] for part in ("data", "meta/episodes") for n in place},
            **{column: getattr(episode, name) for name, column in layout.OWN_COLUMNS.items()},
        }
        videos = []
        for camera in self.cameras:
            key, pixels = _video_key(camera), PixelSample()
            videos.append(self.out / layout.VIDEO_PATH.format(video_key=key, **place))
            images = pixels.watch(self.dataset.frames(self.indices[number], camera))
            self._write_video(videos[-1], images, number, camera)
            stats[key] = pixels.stats()
            span = {"from_timestamp": 0.0, "to_timestamp": len(episode) / self.dataset.fps}
            row |= {f"videos/{key}/{name}": value for name, value in (place | span).items()}
        for feature, values in stats.items():
            row |= {f"stats/{feature}/{name}": value.tolist() for name, value in values.items()}

        table = {name: _arrow(values) for name, values in columns.items()}
        if self._labelled:
            table[layout.LANGUAGE] = _language(episode, columns["timestamp"])
        data_path = self.out / layout.DATA_PATH.format(**place)
        row_path = self.out / layout.EPISODES_PATH.format(**place)
        layout.write_table(data_path, pa.table(table))
        layout.write_table(row_path, pa.Table.from_pylist([row]))
        return [*videos, data_path, row_path]

    def finish(self) -> None:
        layout.write_texts(self.out, "task", list(self._instructions))
        features = self._video_features | {
            name: {
                "dtype": str(values.dtype),
                "shape": values.shape[1:] or [1],
                "names": self._names.get(name),
            }
            for name, values in self._columns(self.episode(0), 0).items()
        }
        if self._labelled:
            layout.write_texts(self.out, "subtask", list(self._subtasks))
            features[layout.LANGUAGE] = {"dtype": "language", "shape": [1], "names": None}
        write_json(self.out / "meta" / "stats.json", self._pooled_stats())
        # Last, because it is what makes the folder a dataset.
        info = {
            "codebase_version": layout.VERSION,
            "robot_type": None,
            "fps": _whole_if_possible(self.dataset.fps),
            "total_episodes": len(self.indices),
            "total_frames": self._offsets[-1],
            "total_tasks": len(self._instructions),
            "chunks_size": layout.FILES_PER_CHUNK,
            "splits": {"train": f"0:{len(self.indices)}"},
            "data_path": layout.DATA_PATH,
            "video_path": layout.VIDEO_PATH if self.cameras else None,
            "features": features,
        }
        write_json(self.out / "meta" / "info.json", info)

    def _write_video(self, path: Path, images: Iterable[Image], number: int, camera: str) -> None:
        write_video(path, images, self.dataset.fps, self.codec)

    @property
    def _labelled(self) -> bool:
        return any(self._subtasks)

    def _columns(self, episode: Episode, number: int) -> dict[str, NDArray[Any]]:
        steps = np.arange(len(episode), dtype=np.int64)
        columns = {
            # LeRobot stores a vector of one number as a scalar.
            **{n: v[:, 0] if v.shape[1] == 1 else v for n, v in _vectors(episode).items()},
            layout.KEYFRAME: np.isin(steps, episode.keyframes),
            "timestamp": (steps / self.dataset.fps).astype(np.float32),
            "frame_index": steps,
            "episode_index": np.full_like(steps, number),
            "index": steps + self._offsets[number],
            "task_index": np.array(
                [self._instructions[episode.prompt_at(at)] for at in steps.tolist()], np.int64
            ),
        }
        if self._labelled:
            numbers = [self._subtasks[label] for label in episode.subtasks]
            columns["subtask_index"] = np.array(numbers, np.int64)
        return columns

    def _video_feature(self, index: int, camera: str) -> dict[str, Any]:
        height, width, channels = next(self.dataset.frames(index, camera, [0])).shape
        if height % 2 or width % 2:
            raise InputError(
                f"Video needs even sides, but camera {camera} is {width} by {height}. "
                "Give an even --image-size."
            )
        if self.codec == "av1" and min(height, width) < _SMALLEST_AV1_SIDE:
            raise InputError(
                f"AV1 needs sides of {_SMALLEST_AV1_SIDE} or more, but camera {camera} is {width} "
                f"by {height}. Give --codec h264 or a larger --image-size."
            )
        video = {
            "height": height,
            "width": width,
            "channels": channels,
            "codec": self.codec,
            "pix_fmt": PIXEL_FORMAT,
            "fps": _whole_if_possible(self.dataset.fps),
            "is_depth_map": False,
        }
        return {
            "dtype": "video",
            "shape": [height, width, channels],
            "names": ["height", "width", "channels"],
            "info": {f"video.{name}": value for name, value in video.items()}
            | {"has_audio": False},
        }

    def _pooled_stats(self) -> dict[str, dict[str, Any]]:
        pooled: dict[str, Stats] = {}
        for number in range(len(self.indices)):
            path = self.out / layout.EPISODES_PATH.format(**_place(number))
            with reading(path, pa.ArrowException):
                (row,) = pq.ParquetFile(path).read().to_pylist()
            episode: dict[str, Stats] = {}
            for column, value in row.items():
                if column.startswith("stats/"):
                    _, feature, name = column.split("/")
                    episode.setdefault(feature, {})[name] = np.array(value)
            pooled = {f: merge_stats(pooled[f], s) if pooled else s for f, s in episode.items()}
        return {f: {n: v.tolist() for n, v in stats.items()} for f, stats in pooled.items()}


def _place(number: int) -> dict[str, int]:
    chunk, file = divmod(number, layout.FILES_PER_CHUNK)
    return {"chunk_index": chunk, "file_index": file}


def _video_key(camera: str) -> str:
    return camera if camera.startswith("observation.") else CAMERA_PREFIX + camera


def _vectors(episode: Episode) -> dict[str, NDArray[np.float32]]:
    arrays = {
        layout.STATE: episode.states,
        layout.ACTION: episode.actions,
        layout.JOINTS: episode.joints,
    }
    return {name: values for name, values in arrays.items() if values.size}


def _arrow(values: NDArray[Any]) -> pa.Array:
    flat = pa.array(values.ravel())
    return flat if values.ndim == 1 else pa.FixedSizeListArray.from_arrays(flat, values.shape[1])


def _language(episode: Episode, timestamps: NDArray[np.float32]) -> pa.Array:
    rows = [
        {"role": "assistant", "content": label, "style": "subtask", "timestamp": timestamps[start]}
        for label, start, _ in episode.segments
    ]
    return pa.array([rows] * len(episode), layout.LANGUAGE_TYPE)


def _whole_if_possible(fps: float) -> float:
    return int(fps) if fps == int(fps) else fps
