"""Writing RLDS as RoboMemArena does, with TensorFlow Datasets: each segment is one episode."""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import msgpack
import numpy as np
from numpy.typing import NDArray

from robomem.core.errors import RobomemError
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
        path = self._shard(number)
        with atomic_path(path) as scratch:
            self._ask_tensorflow({"shard": os.fsencode(scratch.absolute())}, self._examples(number))
        return [path]

    def finish(self) -> None:
        size = sum(self._shard(number).stat().st_size for number in range(len(self.indices)))
        folder = os.fsencode(self._shard(0).parent.absolute())
        self._ask_tensorflow({"folder": folder, "counts": self._segment_counts, "size": size}, [])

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

    def _ask_tensorflow(self, job: dict[str, Any], examples: Iterable[dict[str, Any]]) -> None:
        """In a process of its own, since TensorFlow crashes or hangs beside another LLVM."""
        images = dict(zip(self._image_keys, map(self.image_shapes.get, self.cameras), strict=True))
        widths = {key: rows.shape[1] for key, rows in _vectors(self.episode(0)).items()}
        shapes = {"images": images, "vectors": widths, "action_size": PANDA.action_size}
        words = [sys.executable, "-P", str(Path(__file__).with_name("rlds_records.py"))]
        with TemporaryFile() as log:
            child = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=log, stderr=log)
            assert child.stdin
            try:
                with suppress(BrokenPipeError), child.stdin:  # its log then says why it ended
                    for message in chain([job | {"shapes": shapes}], examples):
                        child.stdin.write(msgpack.packb(message, default=np.ndarray.tolist))
            finally:
                code = child.wait()
            if code:
                log.seek(0)
                lines = log.read().decode(errors="replace").strip().splitlines()
                cause = lines[-1] if lines else f"exit code {code}"
                raise RobomemError(f"TensorFlow could not write to {self.out}: {cause}")

    def _shard(self, number: int) -> Path:
        name = f"{NAME}-train.tfrecord-{number:05d}-of-{len(self.indices):05d}"
        return self.out / NAME / VERSION / name


def _vectors(episode: Episode) -> dict[str, NDArray[Any]]:
    """What a step's observation holds beside its images."""
    arrays: dict[str, NDArray[Any]] = {"state": episode.states, "joint_state": episode.joints}
    if episode.times is not None:
        arrays["timestamp"] = episode.times[:, None]
    return {key: rows for key, rows in (dict(episode.sensors) | arrays).items() if rows.size}
