"""Reading LeRobot v3 datasets, with pyarrow and PyAV alone."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray
from PIL import Image as Pillow
from pydantic import BaseModel, PositiveFloat

from robomem.core.conventions import CAMERA_PREFIX, Image
from robomem.core.errors import InputError
from robomem.core.json_files import JsonFile, read_json
from robomem.data.dataset import Dataset, reading
from robomem.data.episode import Episode, later_prompts
from robomem.data.lerobot import layout
from robomem.data.video import read_video

_READ_BUFFER_BYTES = 1 << 16


class _Feature(BaseModel):
    dtype: str


class _Info(JsonFile):
    fps: PositiveFloat
    features: dict[str, _Feature]
    total_episodes: int = 0
    data_path: str = layout.DATA_PATH
    video_path: str | None = layout.VIDEO_PATH


class LeRobotDataset(Dataset):
    """Its cameras are the image and video features, without `observation.images.`."""

    def __init__(self, root: Path, image_size: int | None = None) -> None:
        super().__init__(root, image_size)
        self._info = _read_info(root / "meta" / "info.json")
        self._camera_keys = {
            key.removeprefix(CAMERA_PREFIX): key
            for key, feature in self._info.features.items()
            if feature.dtype in ("image", "video")
        }
        self.cameras = tuple(self._camera_keys)
        self.fps = self._info.fps
        self._instructions = layout.read_texts(root, "task")
        has_table = (root / "meta" / "subtasks.parquet").exists()
        self._subtasks = layout.read_texts(root, "subtask") if has_table else None
        self._rows = self._read_episode_rows()

    @property
    def episode_tasks(self) -> Sequence[str]:
        """robomem's task ids if it wrote the dataset, or else LeRobot's task indices."""
        numbers = {text: str(number) for number, text in self._instructions.items()}
        return [
            row.get(layout.OWN_COLUMNS["task"]) or numbers.get(next(iter(row["tasks"]), ""), "0")
            for row in self._rows
        ]

    def __len__(self) -> int:
        return len(self._rows)

    def episode(self, index: int) -> Episode:
        row = self._rows[index]
        optional = (layout.STATE, layout.ACTION, layout.JOINTS, layout.KEYFRAME, "subtask_index")
        columns = ["timestamp", "task_index", *(n for n in optional if n in self._info.features)]
        table = pa.Table.from_batches(list(self._batches(index, columns, rows=1024)))
        own = {name: row.get(column) for name, column in layout.OWN_COLUMNS.items()}
        numbers = table["task_index"].to_pylist()
        for unknown in set(numbers) - self._instructions.keys():
            raise InputError(f"{self.root / 'meta/tasks.parquet'} has no task {unknown}.")
        prompts = [self._instructions[number] for number in numbers]
        return Episode(
            task=own["task"] or str(numbers[0]),
            seed=row["episode_index"] if own["seed"] is None else own["seed"],
            instruction=prompts[0],
            requests=later_prompts(prompts),
            subtasks=self._labels(index, table),
            states=self._floats(index, table, layout.STATE),
            actions=self._floats(index, table, layout.ACTION),
            joints=self._floats(index, table, layout.JOINTS),
            title=own["title"] or "",
            category=own["category"] or "",
            keyframes=tuple(np.flatnonzero(self._floats(index, table, layout.KEYFRAME)).tolist()),
        )

    def _length(self, index: int) -> int:
        return self._rows[index]["length"]

    def _frames(self, index: int, camera: str, steps: Sequence[int]) -> Iterator[Image]:
        key = self._camera_keys[camera]
        if self._info.features[key].dtype == "image":
            return self._embedded_images(index, key, set(steps))
        start = self._rows[index].get(f"videos/{key}/from_timestamp")
        if start is None:
            raise InputError(f"Episode {index} of {self.root} lacks the camera {key}.")
        path = self._path(self._info.video_path or layout.VIDEO_PATH, index, f"videos/{key}", key)
        return read_video(path, start, self.fps, steps)

    def _embedded_images(self, index: int, key: str, steps: set[int]) -> Iterator[Image]:
        cells = (cell for batch in self._batches(index, [key], rows=4) for cell in batch[key])
        for step, cell in enumerate(cells):
            if step in steps:
                if not (content := (cell.as_py() or {}).get("bytes")):
                    raise InputError(f"{self._data_path(index)} lacks {key} in episode {index}.")
                with reading(self._data_path(index)):
                    image = Pillow.open(BytesIO(content)).convert("RGB")
                yield np.asarray(image)

    def _labels(self, index: int, table: pa.Table) -> tuple[str, ...]:
        if self._subtasks is not None and "subtask_index" in table.column_names:
            # Annotation tools mark a frame that has no subtask with -1.
            texts: dict[int | None, str] = {None: "", -1: ""}
            texts.update(self._subtasks.items())
            numbers = np.ravel(table["subtask_index"].to_pylist()).tolist()
            if unknown := set(numbers) - texts.keys():
                path = self.root / "meta" / "subtasks.parquet"
                raise InputError(f"{path} has no subtask {min(unknown)}, used in episode {index}.")
            return tuple(texts[number] for number in numbers)
        if layout.LANGUAGE not in self._info.features:
            return ("",) * len(table)
        # Every frame repeats the whole episode's list, so the first is enough.
        first = next(self._batches(index, [layout.LANGUAGE], rows=256))[layout.LANGUAGE][0]
        rows = [row for row in first.as_py() or () if row["style"] == "subtask"]
        rows.sort(key=lambda row: row["timestamp"])
        starts = np.array([row["timestamp"] for row in rows], np.float32)
        times = self._floats(index, table, "timestamp").ravel()
        labels = ["", *(row["content"] or "" for row in rows)]
        return tuple(labels[count] for count in np.searchsorted(starts, times, side="right"))

    def _batches(self, index: int, columns: list[str], rows: int) -> Iterator[pa.RecordBatch]:
        """Stream one episode's rows out of a file that may hold many episodes."""
        path, number = self._data_path(index), self._rows[index]["episode_index"]
        columns, found = ["episode_index", *columns], 0
        with (
            reading(path, pa.ArrowException),
            pq.ParquetFile(path, buffer_size=_READ_BUFFER_BYTES, pre_buffer=False) as file,
        ):
            if missing := set(columns) - set(file.schema_arrow.names):
                raise InputError(f"{path} lacks {min(missing)}, which meta/info.json declares.")
            groups = _row_groups_with(file.metadata, number)
            for batch in file.iter_batches(rows, groups, columns, use_threads=False):
                if own := batch.filter(pc.equal(batch["episode_index"], number)):
                    found += len(own)
                    yield own
                elif found:
                    break  # an episode's rows lie together
        if found != self._length(index) or not found:
            raise InputError(
                f"{path} holds {found} frames of episode {number}, not {self._length(index)}."
            )

    def _floats(self, index: int, table: pa.Table, column: str) -> NDArray[np.float32]:
        if column not in table.column_names:
            return np.zeros((len(table), 0), np.float32)
        with reading(self._data_path(index), ValueError, TypeError):
            return np.array(table[column].to_pylist(), np.float32).reshape(len(table), -1)

    def _data_path(self, index: int) -> Path:
        return self._path(self._info.data_path, index, "data")

    def _path(self, template: str, index: int, columns: str, video_key: str = "") -> Path:
        place = {n: self._rows[index][f"{columns}/{n}"] for n in ("chunk_index", "file_index")}
        with reading(self.root / "meta" / "info.json", LookupError, ValueError):
            return self.root / template.format(video_key=video_key, **place)

    def _read_episode_rows(self) -> list[dict[str, Any]]:
        folder = self.root / "meta" / "episodes"
        required = {"episode_index", "tasks", "length", "data/chunk_index", "data/file_index"}
        rows: list[dict[str, Any]] = []
        for path in folder.glob("*/[!.]*.parquet"):
            with reading(path, pa.ArrowException), pq.ParquetFile(path) as file:
                names = [name for name in file.schema_arrow.names if not name.startswith("stats/")]
                if missing := required - set(names):
                    raise InputError(f"{path} lacks the column {min(missing)}.")
                rows += file.read(names, use_threads=False).to_pylist()
        rows.sort(key=lambda row: row["episode_index"])
        if len(rows) < self._info.total_episodes:
            lost = set(range(len(rows) + 1)) - {row["episode_index"] for row in rows}
            raise InputError(f"{folder} has no row for episode {min(lost)}.")
        return rows


def _read_info(path: Path) -> _Info:
    content = read_json(path)
    version = content.get("codebase_version") if isinstance(content, dict) else None
    if not str(version).startswith("v3."):
        raise InputError(
            f"{path} is of LeRobot format {version}, and robomem reads v3. "
            "LeRobot's convert_dataset_v21_to_v30 script converts v2.1."
        )
    return _Info.read(path)


def _row_groups_with(metadata: pq.FileMetaData, episode_index: int) -> list[int]:
    paths = [metadata.schema.column(number).path for number in range(metadata.num_columns)]
    column = paths.index("episode_index")
    groups = []
    for group in range(metadata.num_row_groups):
        span = metadata.row_group(group).column(column).statistics
        if span is None or not span.has_min_max or span.min <= episode_index <= span.max:
            groups.append(group)
    return groups
