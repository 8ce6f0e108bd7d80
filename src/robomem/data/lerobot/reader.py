"""Reading LeRobot datasets of format v2 or v3, with pyarrow and PyAV alone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from PIL import Image as Pillow

from robomem.core.conventions import CAMERA_PREFIX, Image
from robomem.core.errors import InputError
from robomem.data.dataset import DamagedDataError, Dataset, reading
from robomem.data.episode import Episode, later_prompts
from robomem.data.lerobot import layout
from robomem.data.lerobot.files import DEFAULT_TOLERANCE, EpisodeFiles
from robomem.data.lerobot.metadata import read_texts, texts_path
from robomem.data.video.decoding import check_times, images_at, unmarked_depth


class LeRobotDataset(Dataset):
    """Its cameras are the image and video features but depth, without `observation.images.`."""

    def __init__(
        self,
        root: Path,
        image_size: int | None = None,
        rename: Mapping[str, str] | None = None,
        tolerance: float = DEFAULT_TOLERANCE,
    ) -> None:
        super().__init__(root, image_size)
        if not 0 < tolerance < np.inf:
            raise InputError(f"--tolerance must be more than 0 seconds, not {tolerance}.")
        self.tolerance = tolerance
        self.files = EpisodeFiles(root, rename or {})
        features, version = self.files.features, self.files.info.version
        self.depth_keys = [key for key, one in features.items() if layout.is_depth(key, one)]
        self.camera_keys = {
            key.removeprefix(CAMERA_PREFIX): key
            for key, feature in features.items()
            if feature["dtype"] in ("image", "video") and key not in self.depth_keys
        }
        self.cameras, self.fps = tuple(self.camera_keys), self.files.info.fps
        self.array_keys = {
            array: next((name for name in names if name in features), None)
            for array, names in layout.ARRAY_COLUMNS.items()
        }
        self._instructions = read_texts(root, "task", version)
        self._subtasks: dict[int | None, str] = {None: "", -1: ""}  # as annotation tools mark gaps
        self.label_key: str | None = None
        if layout.SUBTASK_INDEX in features and texts_path(root, "subtask", version).exists():
            self._subtasks.update(read_texts(root, "subtask", version).items())
            self.label_key = layout.SUBTASK_INDEX
        elif features.get(layout.SUBTASK_TEXT, {}).get("dtype") == "string":
            self.label_key = layout.SUBTASK_TEXT

    @property
    def episode_tasks(self) -> Sequence[str]:
        """robomem's task ids if it wrote the dataset, or else LeRobot's task indices."""
        numbers = {text: str(number) for number, text in self._instructions.items()}
        return [
            row.get(layout.OWN_COLUMNS["task"]) or numbers.get(next(iter(row["tasks"]), ""), "0")
            for row in self.files.rows
        ]

    def __len__(self) -> int:
        return len(self.files.rows)

    def episode(self, index: int) -> Episode:
        files, row = self.files, self.files.rows[index]
        optional = [*self.array_keys.values(), layout.KEYFRAME, "frame_index", self.label_key]
        columns = [name for name in optional if name and name in files.features]
        table = files.table(index, ["timestamp", "task_index", *columns])
        if (np.diff(files.floats(index, table, "frame_index").ravel()) <= 0).any():
            raise DamagedDataError(
                f"{files.data_path(index)} has the rows of episode {index} out of order."
            )
        numbers = np.ravel(table["task_index"].to_pylist()).tolist()
        prompts = self._texts(index, "task", self._instructions, numbers)
        own = {name: row.get(column) for name, column in layout.OWN_COLUMNS.items()}
        return Episode(
            task=own["task"] or str(numbers[0]),
            seed=row["episode_index"] if own["seed"] is None else own["seed"],
            instruction=prompts[0],
            requests=later_prompts(prompts),
            subtasks=self._labels(index, table),
            states=files.floats(index, table, self.array_keys["states"]),
            actions=files.floats(index, table, self.array_keys["actions"]),
            joints=files.floats(index, table, self.array_keys["joints"]),
            title=own["title"] or "",
            category=own["category"] or "",
            keyframes=tuple(np.flatnonzero(files.floats(index, table, layout.KEYFRAME)).tolist()),
        )

    def check_images(self, index: int, cameras: Iterable[str]) -> None:
        """Raise unless each row has an image, at its own timestamp."""
        cameras = [self.camera(name) for name in cameras]
        for camera in cameras:
            self.check_video(index, self.camera_keys[camera])
        super().check_images(index, cameras)

    def check_video(self, index: int, key: str) -> None:
        if self.files.features[key]["dtype"] == "video":
            check_times(*self.files.video(index, key), self.tolerance)

    def image_key(self, index: int) -> str:
        stored = self.files.stored_names
        return "".join(
            f"{stored[key]}={key}," for key in self.camera_keys.values() if stored[key] != key
        )

    def other_columns(self, index: int) -> list[str]:
        read = {*layout.BOOKKEEPING, layout.KEYFRAME, layout.LANGUAGE, self.label_key}
        read |= {*self.array_keys.values(), *self.camera_keys.values()}
        styles = {row["style"] for row in self.language(index)} - {"subtask"}
        return [
            *(name for name in self.files.features if name not in read),
            *self.files.undeclared_columns(index),
            *([layout.LANGUAGE] if styles else []),
        ]

    def is_evenly_timed(self, index: int) -> bool:
        return self.files.uneven_times(index) is None

    def language(self, index: int) -> list[dict[str, Any]]:
        """The episode's persistent annotations, by timestamp."""
        if layout.LANGUAGE not in self.files.features:
            return []
        # Every frame repeats the whole episode's list, so the first is enough.
        first = next(self.files.batches(index, [layout.LANGUAGE], rows=256))[layout.LANGUAGE][0]
        return sorted(first.as_py() or (), key=lambda row: row["timestamp"])

    def _length(self, index: int) -> int:
        return self.files.rows[index]["length"]

    def _frames(self, index: int, camera: str, steps: Sequence[int]) -> Iterator[Image]:
        key = self.camera_keys[camera]
        if self.files.features[key]["dtype"] == "image":
            return islice(self._embedded_images(index, key, set(steps)), len(steps))
        path, times = self.files.video(index, key)
        return images_at(path, times[list(steps)], self.tolerance)

    def _embedded_images(self, index: int, key: str, steps: set[int]) -> Iterator[Image]:
        path = self.files.data_path(index)
        cells = (cell for batch in self.files.batches(index, [key], rows=4) for cell in batch[key])
        for step, cell in enumerate(cells):
            if step in steps:
                if not (content := (cell.as_py() or {}).get("bytes")):
                    raise DamagedDataError(f"{path} lacks {key} in episode {index}.")
                with reading(path):
                    image = Pillow.open(BytesIO(content))
                    if image.mode.startswith(("I", "F")):
                        raise unmarked_depth(path, image.mode)
                    colour = image.convert("RGB")
                yield np.asarray(colour)

    def _labels(self, index: int, table: pa.Table) -> tuple[str, ...]:
        if self.label_key == layout.SUBTASK_TEXT:
            return tuple(text or "" for text in table[self.label_key].to_pylist())
        if self.label_key:
            numbers = np.ravel(table[self.label_key].to_pylist()).tolist()
            return self._texts(index, "subtask", self._subtasks, numbers)
        rows = [row for row in self.language(index) if row["style"] == "subtask"]
        starts = np.array([row["timestamp"] for row in rows], np.float32)
        times = self.files.floats(index, table, "timestamp").ravel()
        labels = ["", *(row["content"] or "" for row in rows)]
        return tuple(labels[count] for count in np.searchsorted(starts, times, side="right"))

    def _texts(
        self, index: int, kind: str, texts: Mapping[Any, str], numbers: list[int]
    ) -> tuple[str, ...]:
        for unknown in set(numbers) - texts.keys():
            path = texts_path(self.root, kind, self.files.info.version)
            raise DamagedDataError(f"{path} has no {kind} {unknown}, used in episode {index}.")
        return tuple(texts[number] for number in numbers)
