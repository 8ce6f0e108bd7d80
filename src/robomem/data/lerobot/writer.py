"""Writing LeRobot datasets. Each episode has files of its own, so an export can resume."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import CAMERA_PREFIX, Image
from robomem.core.errors import InputError
from robomem.core.rotation import Rotation
from robomem.data.dataset import DamagedDataError, Dataset
from robomem.data.episode import Episode, later_prompts
from robomem.data.keyframes import KeyframeRule
from robomem.data.lerobot import layout
from robomem.data.lerobot.carried import Carried
from robomem.data.lerobot.catalog import Catalog
from robomem.data.lerobot.layout import Feature, Version
from robomem.data.lerobot.reader import LeRobotDataset
from robomem.data.lerobot.rows import column_feature, language_list, write_rows
from robomem.data.video import Codec, write_video
from robomem.data.video.encoding import check_sides
from robomem.data.writer import Writer

SOURCE_TIME = "source_timestamp"
_LONGEST_EXACT_SECONDS = 2048  # after which float32 is coarser than LeRobot's tolerance


class LeRobotWriter(Writer):
    """Subtasks go into an index table, and in version 3 also into the language column.

    `names` are those of the numbers in a column. `rename` is for a source of another format: a
    LeRobot source keeps its own names. With `subtask_prompts`, a row's task is its subtask.
    """

    def __init__(
        self,
        dataset: Dataset,
        out: Path,
        cameras: Sequence[str],
        keyframes: KeyframeRule,
        codec: Codec = "av1",
        names: Mapping[str, Sequence[str]] | None = None,
        *,
        version: Version = "v3.0",
        rename: Mapping[str, str] | None = None,
        rotation: Rotation | None = None,
        subtask_prompts: bool = False,
    ) -> None:
        super().__init__(dataset, out, cameras, keyframes, rotation)
        self.codec, self._names, self._subtask_prompts = codec, names or {}, subtask_prompts
        self._catalog = Catalog(out, version, dataset.fps)
        self._widths: dict[str, int] = {}
        self._keeps_source_time = self._has_annotations = False
        self._carried: Carried | None = None
        self._array_keys: dict[str, str]
        if isinstance(dataset, LeRobotDataset):
            self._carried = Carried(dataset, version)
            self._catalog.robot_type = dataset.files.info.robot_type
            self._video_keys = {camera: dataset.camera_keys[camera] for camera in self.cameras}
            # The source's arrays are carried, in their own types, unless they are changed.
            self._array_keys = {"states": dataset.array_keys["states"] or ""} if rotation else {}
        else:
            arrays = {array: columns[0] for array, columns in layout.ARRAY_COLUMNS.items()}
            videos = {camera: _video_key(camera) for camera in self.cameras}
            new = layout.renamed([*arrays.values(), *videos.values()], rename or {})
            self._array_keys = {array: new[key] for array, key in arrays.items()}
            self._video_keys = {camera: new[key] for camera, key in videos.items()}
        for key in self._videos:
            if re.search(r"[/\\]|^\.*$", key):
                raise InputError(f"The camera name {key!r} cannot be a folder name.")

    def write(self, number: int) -> list[Path]:
        episode, index, catalog = self.episode(number), self.indices[number], self._catalog
        for camera, key in self._video_keys.items():
            images = self.dataset.frames(index, camera)
            self._write_video(catalog.video_path(number, key), images, number, camera)
        carried = self._carried
        if carried:
            for key in carried.depth_videos:
                carried.write_depth(catalog.video_path(number, key), index, key)
        language = None
        if self._has_language:
            subtasks = [
                (start, {"role": "assistant", "content": label, "style": "subtask"})
                for label, start, _ in (episode.segments if self._labelled else ())
            ]
            others = carried.annotations(index) if carried else []
            language = language_list([*subtasks, *others], self.dataset.fps)
        batches = carried.batches(index) if carried else None
        write_rows(catalog.data_path(number), self._columns(episode, number), language, batches)
        return [
            *(catalog.video_path(number, key) for key in self._videos),
            catalog.data_path(number),
        ]

    def finish(self) -> None:
        features: dict[str, Feature] = {
            key: layout.video_feature(self.image_shapes[camera], self.dataset.fps, self.codec)
            for camera, key in self._video_keys.items()
        }
        features |= self._carried.features if self._carried else {}
        for key, values in self._columns(self.episode(0), 0).items():
            names = self._names.get(key) or features.get(key, {}).get("names")
            features[key] = column_feature(values, names)
        if self._has_language:
            features[layout.LANGUAGE] = {"dtype": "language", "shape": [1], "names": None}
        self._catalog.write(features, self._carried.depth_stats() if self._carried else {})

    def _admit(self, index: int, episode: Episode) -> None:
        widths = {array: getattr(episode, array).shape[1] for array in layout.ARRAY_COLUMNS}
        if self.indices and widths != self._widths:
            raise DamagedDataError(
                f"{episode.name} has {widths}, but the first has {self._widths}."
            )
        for camera, shape in self.image_shapes.items():
            check_sides(camera, shape, self.codec)
        if self._carried:
            self._carried.check(index)
            self._keeps_source_time |= not self.dataset.is_evenly_timed(index)
            self._has_annotations |= bool(self._carried.annotations(index))
        self._widths = widths
        self._catalog.add(episode, self._carried.episode_fields(index) if self._carried else {})

    def _left_out(self, index: int) -> list[str]:
        kept = set(self._carried.features if self._carried else ())
        if self._carried and self._has_language:
            kept.add(layout.LANGUAGE)
        if self._labelled:
            kept.discard(layout.SUBTASK_INDEX)  # one with no table, whose place ours takes
        return [name for name in super()._left_out(index) if name not in kept]

    def _caveats_of(self, index: int, episode: Episode) -> Iterator[str]:
        yield from super()._caveats_of(index, episode)
        if len(episode) / self.dataset.fps > _LONGEST_EXACT_SECONDS:
            yield "LeRobot needs tolerance_s=1e-3 for the timestamps of so long an episode"
        if self._carried:
            yield from self._carried.caveats()

    def _prepared(self, index: int) -> Episode:
        episode = super()._prepared(index)
        if not self._subtask_prompts:
            return episode
        if not all(episode.subtasks):
            raise DamagedDataError(
                f"--prompts subtask needs labels, and {episode.name} lacks some."
            )
        requests = later_prompts(episode.subtasks)
        return replace(episode, instruction=episode.subtasks[0], requests=requests)

    def _write_video(self, path: Path, images: Iterable[Image], number: int, camera: str) -> None:
        write_video(path, images, self.dataset.fps, self.codec)

    @property
    def _videos(self) -> list[str]:
        return [*self._video_keys.values(), *(self._carried.depth_videos if self._carried else ())]

    @property
    def _labelled(self) -> bool:
        return any(self._catalog.subtasks)

    @property
    def _has_language(self) -> bool:
        return self._catalog.version == "v3.0" and (self._labelled or self._has_annotations)

    def _columns(self, episode: Episode, number: int) -> dict[str, NDArray[Any]]:
        catalog, steps = self._catalog, np.arange(len(episode), dtype=np.int64)
        arrays = {key: getattr(episode, array) for array, key in self._array_keys.items()}
        tasks = np.full_like(steps, catalog.prompts[episode.instruction])
        for start, prompt in episode.requests:
            tasks[start:] = catalog.prompts[prompt]
        columns = {
            **{key: values for key, values in arrays.items() if values.size},
            layout.KEYFRAME: np.isin(steps, episode.keyframes),
            "timestamp": (steps / self.dataset.fps).astype(np.float32),
            "frame_index": steps,
            "episode_index": np.full_like(steps, number),
            "index": steps + catalog.offsets[number],
            "task_index": tasks,
        }
        if self._labelled:
            numbers = [catalog.subtasks[label] for label in episode.subtasks]
            columns[layout.SUBTASK_INDEX] = np.array(numbers, np.int64)
        if self._keeps_source_time and isinstance(self.dataset, LeRobotDataset):
            columns[SOURCE_TIME] = self.dataset.files.times(self.indices[number])
        return columns


def _video_key(camera: str) -> str:
    return camera if camera.startswith("observation.") else CAMERA_PREFIX + camera
