"""Writing RoboMemArena's HDF5 segments: one file for each subtask of each episode."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import h5py
import numpy as np
from isal import isal_zlib

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.core.files import atomic_path
from robomem.core.rotation import ROBOMEMARENA_ROTATION, Rotation
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode
from robomem.data.hdf5 import layout
from robomem.data.hdf5.layout import CAMERA_ARRAYS, check_one_arm, named_views, segment_path
from robomem.data.keyframes import KeyframeRule
from robomem.data.writer import Writer, encoded
from robomem.memory.subtask_rules import Segment

_GZIP = 1


class Hdf5Writer(Writer):
    own_names = tuple(key.removeprefix("obs/") for key in (*layout.STATE_ARRAYS, layout.JOINTS))

    def __init__(
        self,
        dataset: Dataset,
        out: Path,
        cameras: Sequence[str],
        keyframes: KeyframeRule,
        rotation: Rotation | None = None,
    ) -> None:
        views, rotation = named_views(dataset, cameras), rotation or ROBOMEMARENA_ROTATION
        super().__init__(dataset, out, list(views.values()), keyframes, rotation)
        self._keys = [CAMERA_ARRAYS.get(view, f"obs/{view}_rgb") for view in views]
        self._names: set[str] = set()

    def _check(self, episode: Episode) -> None:
        check_one_arm(episode)

    def _admit(self, index: int, episode: Episode) -> None:
        name = segment_path(episode, 0, "").name
        if name in self._names:
            raise InputError(f"Two episodes would have the file names of {episode.name}.")
        self._names.add(name)

    def _caveats_of(self, index: int, episode: Episode) -> Iterator[str]:
        yield from super()._caveats_of(index, episode)
        if {step for step, _ in episode.requests} - {start for _, start, _ in episode.segments}:
            yield "A segment holds one instruction, so a change of it waits for the next segment"

    def write(self, number: int) -> list[Path]:
        episode = self.episode(number)
        index = self.indices[number]
        streams = {name: encoded(self.dataset.frames(index, name), _gzip) for name in self.cameras}
        segments = episode.segments
        paths = []
        for order, segment in enumerate(segments):
            path = self.out / segment_path(episode, order, segment.label)
            with atomic_path(path) as scratch, h5py.File(scratch, "w") as file:
                demo = file.create_group("data/demo_0")
                # Not in the published files. With these, a lost last segment can be noticed.
                demo.attrs.update(num_segments=len(segments), subtask=segment.label)
                demo.attrs.update(fps=self.dataset.fps, state_rotation=self.rotation)
                demo.attrs.update(labelled_by=episode.labelled_by)
                _write_arrays(demo, episode, segment)
                for key, camera in zip(self._keys, self.cameras, strict=True):
                    shape = segment.stop - segment.start, *self.image_shapes[camera]
                    _write_images(demo, key, streams[camera], shape)
            paths.append(path)
        return paths


def _write_arrays(demo: h5py.Group, episode: Episode, segment: Segment) -> None:
    _, start, stop = segment
    demo.attrs.update(language_instruction=episode.prompt_at(start), num_samples=stop - start)
    arrays = {f"obs/{name}": rows for name, rows in episode.sensors.items()}
    arrays |= {key: episode.states[:, part] for key, part in layout.STATE_ARRAYS.items()}
    arrays |= {"actions": episode.actions, layout.JOINTS: episode.joints}
    for key, rows in arrays.items():
        if rows.size:
            demo[key] = rows[start:stop].astype(np.float64)
    if episode.times is not None:
        demo[layout.TIMES] = episode.times[start:stop]
    keyframes = [step - start for step in episode.keyframes if start <= step < stop]
    demo["keyframe_indices"] = np.array(keyframes, np.int64)
    demo["dones"] = demo["rewards"] = (np.arange(start, stop) == stop - 1).astype(np.uint8)


def _write_images(
    demo: h5py.Group, key: str, chunks: Iterator[bytes], shape: tuple[int, ...]
) -> None:
    images = demo.create_dataset(key, shape, np.uint8, chunks=(1, *shape[1:]), compression=_GZIP)
    for row, chunk in enumerate(islice(chunks, shape[0])):
        images.id.write_direct_chunk((row, 0, 0, 0), chunk)


def _gzip(image: Image) -> bytes:
    """ISA-L writes zlib's format four times as fast as zlib, and to nearly the same size."""
    return isal_zlib.compress(image.tobytes())
