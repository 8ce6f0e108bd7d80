"""Writing RLDS as RoboMemArena does, with TensorFlow Datasets: each segment is one episode."""

import os
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image as Pillow

from robomem.core.conventions import ACTION_SIZE, STATE_SIZE, Image
from robomem.core.extras import require_extra
from robomem.core.files import atomic_path
from robomem.core.rotation import Rotation
from robomem.data.dataset import DamagedDataError, Dataset
from robomem.data.episode import Episode
from robomem.data.hdf5.layout import check_one_arm, scene_and_wrist, segment_path
from robomem.data.keyframes import stored_keyframes
from robomem.data.writer import Writer, encoded

NAME, VERSION = "robomem", "1.0.0"
_IMAGE_KEYS = ("image", "wrist_image")
_JPEG_QUALITY = 95


class RldsWriter(Writer):
    """Each source episode is one shard of the split `train`, so an export can resume."""

    def __init__(
        self, dataset: Dataset, out: Path, cameras: Sequence[str], rotation: Rotation | None = None
    ) -> None:
        require_extra("rlds", "--format rlds")
        views = scene_and_wrist(dataset, cameras)
        super().__init__(dataset, out, views, stored_keyframes, rotation)
        self._segment_counts: list[int] = []
        self._joint_count = 0

    def _admit(self, index: int, episode: Episode) -> None:
        check_one_arm(episode)
        if self.indices and episode.joints.shape[1] != self._joint_count:
            raise DamagedDataError(f"{episode.name} has other joints than the first episode.")
        self._joint_count = episode.joints.shape[1]
        self._segment_counts.append(len(episode.segments))

    def write(self, number: int) -> list[Path]:
        tf, _ = _libraries()
        features, path = self._features(), self._shard(number)
        with atomic_path(path) as scratch, tf.io.TFRecordWriter(str(scratch.absolute())) as file:
            for example in self._examples(number):
                file.write(features.serialize_example(example))
        return [path]

    def finish(self) -> None:
        _, tfds = _libraries()
        size = sum(self._shard(number).stat().st_size for number in range(len(self.indices)))
        tfds.folder_dataset.write_metadata(
            data_dir=str(self._shard(0).parent.absolute()),
            features=self._features(),
            split_infos=[tfds.core.SplitInfo("train", self._segment_counts, size)],
            check_data=False,
        )

    def _examples(self, number: int) -> Iterator[dict[str, Any]]:
        episode, index = self.episode(number), self.indices[number]
        streams = [encoded(self.dataset.frames(index, camera), _jpeg) for camera in self.cameras]
        for order, (label, start, stop) in enumerate(episode.segments):
            steps = []
            for step in range(start, stop):
                seen: dict[str, Any] = {"state": episode.states[step]}
                seen |= dict(zip(_IMAGE_KEYS, map(next, streams), strict=True))
                seen |= {"joint_state": episode.joints[step]} if self._joint_count else {}
                is_last = step == stop - 1
                steps.append(
                    {
                        "observation": seen,
                        "action": episode.actions[step],
                        "discount": 1.0,
                        "reward": float(is_last),
                        "is_first": step == start,
                        "is_last": is_last,
                        "is_terminal": is_last,
                        "language_instruction": label or episode.prompt_at(step),
                    }
                )
            source = segment_path(episode, order, label).as_posix()
            yield {"steps": steps, "episode_metadata": {"file_path": source}}

    def _features(self) -> Any:
        kinds = _libraries()[1].features

        def vector(size: int) -> Any:
            return kinds.Tensor(shape=(size,), dtype=np.float32)

        seen = {
            key: kinds.Image(shape=self.image_shapes[camera], encoding_format="jpeg")
            for key, camera in zip(_IMAGE_KEYS, self.cameras, strict=True)
        }
        seen["state"] = vector(STATE_SIZE)
        seen |= {"joint_state": vector(self._joint_count)} if self._joint_count else {}
        step = {
            "observation": seen,
            "action": vector(ACTION_SIZE),
            **{name: kinds.Scalar(np.float32) for name in ("discount", "reward")},
            **{name: kinds.Scalar(np.bool_) for name in ("is_first", "is_last", "is_terminal")},
            "language_instruction": kinds.Text(),
        }
        return kinds.FeaturesDict(
            {"steps": kinds.Dataset(step), "episode_metadata": {"file_path": kinds.Text()}}
        )

    def _shard(self, number: int) -> Path:
        name = f"{NAME}-train.tfrecord-{number:05d}-of-{len(self.indices):05d}"
        return self.out / NAME / VERSION / name


def _jpeg(image: Image) -> bytes:
    content = BytesIO()
    Pillow.fromarray(image).save(content, "jpeg", quality=_JPEG_QUALITY)
    return content.getvalue()


def _libraries() -> tuple[Any, Any]:
    os.environ.setdefault("NO_GCE_CHECK", "true")  # or TensorFlow may ask a cloud's metadata host
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    import tensorflow as tf
    import tensorflow_datasets as tfds

    return tf, tfds
