"""Writing RLDS as RoboMemArena does, with TensorFlow Datasets: each segment is one episode."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robomem.core.extras import require_extra
from robomem.core.files import atomic_path
from robomem.core.robot_spec import PANDA
from robomem.core.rotation import ROBOMEMARENA_ROTATION, Rotation
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode
from robomem.data.hdf5.layout import check_one_arm, named_views, segment_path
from robomem.data.keyframes import stored_keyframes
from robomem.data.writer import Writer, jpegs

NAME, VERSION = "robomem", "1.0.0"
_JPEG_QUALITY = 95


class RldsWriter(Writer):
    """Each source episode is one shard of the split `train`, so an export can resume."""

    needs_own_process = True  # TensorFlow can crash beside another LLVM, such as Triton's
    own_names = ("state", "joint_state", "timestamp")

    def __init__(
        self, dataset: Dataset, out: Path, cameras: Sequence[str], rotation: Rotation | None = None
    ) -> None:
        require_extra("rlds", "--format rlds")
        views, rotation = named_views(dataset, cameras), rotation or ROBOMEMARENA_ROTATION
        super().__init__(dataset, out, list(views.values()), stored_keyframes, rotation)
        self._image_keys = ["image" if view == "scene" else f"{view}_image" for view in views]
        self._segment_counts: list[int] = []

    def _check(self, episode: Episode) -> None:
        check_one_arm(episode)

    def _admit(self, index: int, episode: Episode) -> None:
        self._check_widths(episode, _vectors(episode))
        self._segment_counts.append(len(episode.segments))

    def write(self, number: int) -> list[Path]:
        path, features = self._shard(number), self._features()
        with atomic_path(path) as scratch, _tensorflow()[0].io.TFRecordWriter(str(scratch)) as file:
            for example in self._examples(number):
                file.write(features.serialize_example(example))
        return [path]

    def finish(self) -> None:
        _, tfds = _tensorflow()
        size = sum(self._shard(number).stat().st_size for number in range(len(self.indices)))
        tfds.folder_dataset.write_metadata(
            data_dir=str(self._shard(0).parent.absolute()),
            features=self._features(),
            split_infos=[tfds.core.SplitInfo("train", self._segment_counts, size)],
            check_data=False,
        )

    def _examples(self, number: int) -> Iterator[dict[str, Any]]:
        episode, index = self.episode(number), self.indices[number]
        streams = [jpegs(self.dataset.frames(index, one), _JPEG_QUALITY) for one in self.cameras]
        vectors = _vectors(episode)
        for order, (label, start, stop) in enumerate(episode.segments):
            steps = []
            for step in range(start, stop):
                seen: dict[str, Any] = {key: rows[step] for key, rows in vectors.items()}
                seen |= dict(zip(self._image_keys, map(next, streams), strict=True))
                is_last = bool(step == stop - 1)
                steps.append(
                    {
                        "observation": seen,
                        "action": episode.actions[step],
                        "discount": 1.0,
                        "reward": float(is_last),
                        "is_first": bool(step == start),
                        "is_last": is_last,
                        "is_terminal": is_last,
                        "language_instruction": label or episode.prompt_at(step),
                    }
                )
            source = segment_path(episode, order, label).as_posix()
            yield {"steps": steps, "episode_metadata": {"file_path": source}}

    def _features(self) -> Any:
        kinds = _tensorflow()[1].features
        seen = {
            key: kinds.Image(shape=self.image_shapes[camera], encoding_format="jpeg")
            for key, camera in zip(self._image_keys, self.cameras, strict=True)
        }
        seen |= {key: kinds.Tensor(shape=(n,), dtype=np.float32) for key, n in self._widths.items()}
        step = {
            "observation": seen,
            "action": kinds.Tensor(shape=(PANDA.action_size,), dtype=np.float32),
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


def _tensorflow() -> tuple[Any, Any]:
    os.environ.setdefault("NO_GCE_CHECK", "true")  # or TensorFlow may ask a cloud's metadata host
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    import tensorflow
    import tensorflow_datasets

    return tensorflow, tensorflow_datasets


def _vectors(episode: Episode) -> dict[str, NDArray[Any]]:
    """What a step's observation holds beside its images."""
    arrays: dict[str, NDArray[Any]] = {"state": episode.states, "joint_state": episode.joints}
    if episode.times is not None:
        arrays["timestamp"] = (episode.times - episode.times[0]).astype(np.float32)[:, None]
    return {key: rows for key, rows in (dict(episode.sensors) | arrays).items() if rows.size}
