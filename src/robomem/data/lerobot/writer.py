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

_LONGEST_EXACT_SECONDS = 2048  # after which float32 is coarser than LeRobot's tolerance


class LeRobotWriter(Writer):
    """Subtasks go into an index table, and with `language` also into the language column.

    LeRobot before 0.6 cannot open a dataset that has that column. `rename` is for a source of
    another format: a LeRobot source keeps its own names. With `subtask_prompts`, a row's task is
    its subtask.
    """

    own_names = ("state", "joint_state")

    def __init__(
        self,
        dataset: Dataset,
        out: Path,
        cameras: Sequence[str],
        keyframes: KeyframeRule,
        codec: Codec = "h264",
        *,
        version: Version = "v3.0",
        rename: Mapping[str, str] | None = None,
        rotation: Rotation | None = None,
        subtask_prompts: bool = False,
        language: bool = False,
    ) -> None:
        super().__init__(dataset, out, cameras, keyframes, rotation)
        self.codec, self._subtask_prompts = codec, subtask_prompts
        self._language, self._rename = language, rename or {}
        self._is_uneven = self._is_labelled = self._has_annotations = False
        self._carried: Carried | None = None
        if isinstance(dataset, LeRobotDataset):
            self._carried = Carried(dataset, version)
            self._video_keys = {camera: dataset.camera_keys[camera] for camera in self.cameras}
        else:
            keys = {camera: _video_key(camera) for camera in self.cameras}
            self._video_keys = {name: self._rename.get(key, key) for name, key in keys.items()}
        self._catalog = Catalog(out, version, dataset.fps, self._carried)
        for key in self._videos:
            if re.search(r"[/\\]|^\.*$", key):
                raise InputError(f"The camera name {key!r} cannot be a folder name.")

    @property
    def caveats(self) -> list[str]:
        has_all_cameras = len(self.cameras) == len(self.dataset.cameras)
        carried = self._carried.caveats(self.indices, has_all_cameras) if self._carried else ()
        return [*super().caveats, *(f"{caveat}." for caveat in carried)]

    def begin(self) -> None:
        (self.out / "meta" / "info.json").unlink(missing_ok=True)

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
                for label, start, _ in (episode.segments if self._is_labelled else ())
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
        first = self.episode(0)
        names = {layout.STATE: first.state_names, layout.ACTION: first.action_names}
        names = {self._rename.get(key, key): one for key, one in names.items()}
        for key, values in self._columns(first, 0).items():
            own = features[key].get("names") if key in features else names.get(key)
            features[key] = column_feature(values, own or None)
        if self._has_language:
            features[layout.LANGUAGE] = {"dtype": "language", "shape": [1], "names": None}
        self._catalog.write(features)

    def _admit(self, index: int, episode: Episode) -> None:
        arrays = _arrays(episode)
        layout.renamed([*arrays, *map(_video_key, self.cameras)], self._rename)  # which may raise
        self._check_widths(episode, arrays)
        for camera, shape in self.image_shapes.items():
            check_sides(camera, shape, self.codec)
        if self._carried:
            self._carried.check(index)
            self._has_annotations |= bool(self._carried.annotations(index))
        self._is_uneven |= episode.times is not None
        self._is_labelled |= any(episode.subtasks)
        self._catalog.add(index, episode)

    def _left_out(self, index: int) -> list[str]:
        if not isinstance(source := self.dataset, LeRobotDataset) or not self._carried:
            return super()._left_out(index)
        kept = {*self._carried.features, *source.other_files}
        if self._has_language:
            kept.add(layout.LANGUAGE)
        if self._is_labelled:
            kept.discard(layout.SUBTASK_INDEX)  # one with no table, whose place ours takes
        return [name for name in super()._left_out(index) if name not in kept]

    def _caveats_of(self, index: int, episode: Episode) -> Iterator[str]:
        yield from super()._caveats_of(index, episode)
        if len(episode) / self.dataset.fps > _LONGEST_EXACT_SECONDS:
            yield "LeRobot needs tolerance_s=1e-3 for the timestamps of so long an episode"
        source = self.dataset
        could_keep = self._catalog.version == "v3.0" and not self._has_language
        if could_keep and isinstance(source, LeRobotDataset) and source.language(index):
            yield f"Subtasks go into {layout.SUBTASK_INDEX}: --language keeps {layout.LANGUAGE} too"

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
    def _has_language(self) -> bool:
        is_wanted = (self._language and self._is_labelled) or self._has_annotations
        return self._catalog.version == "v3.0" and is_wanted

    def _columns(self, episode: Episode, number: int) -> dict[str, NDArray[Any]]:
        catalog, steps = self._catalog, np.arange(len(episode), dtype=np.int64)
        arrays = {self._rename.get(key, key): rows for key, rows in _arrays(episode).items()}
        if isinstance(self.dataset, LeRobotDataset):
            # Its arrays are carried, in their own types, unless they are changed.
            key = self.dataset.array_keys["states"]
            arrays = {key: episode.states} if self.rotation and key else {}
        tasks = np.full_like(steps, catalog.prompts.index(episode.instruction))
        for start, prompt in episode.requests:
            tasks[start:] = catalog.prompts.index(prompt)
        columns = {
            **{key: values for key, values in arrays.items() if values.size},
            layout.KEYFRAME: np.isin(steps, episode.keyframes),
            "timestamp": (steps / self.dataset.fps).astype(np.float32),
            "frame_index": steps,
            "episode_index": np.full_like(steps, number),
            "index": steps + catalog.offsets[number],
            "task_index": tasks,
        }
        if self._is_labelled:
            numbers = map(catalog.subtasks.index, episode.subtasks)
            columns[layout.SUBTASK_INDEX] = np.fromiter(numbers, np.int64)
        if self._is_uneven:
            columns[layout.SOURCE_TIME] = episode.seconds(self.dataset.fps)
        return columns


def _arrays(episode: Episode) -> dict[str, NDArray[np.float32]]:
    """An episode's arrays under LeRobot's names."""
    sensors = {layout.SENSOR_PREFIX + name: rows for name, rows in episode.sensors.items()}
    arrays = {keys[0]: getattr(episode, array) for array, keys in layout.ARRAY_COLUMNS.items()}
    return sensors | arrays


def _video_key(camera: str) -> str:
    return camera if camera.startswith("observation.") else CAMERA_PREFIX + camera
