"""Reading RoboMemArena's HDF5 segments as whole episodes."""

import warnings
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import CONTROL_HZ, Image
from robomem.core.errors import InputError
from robomem.data.dataset import Dataset, reading
from robomem.data.episode import Episode
from robomem.data.hdf5.layout import CAMERA_ARRAYS, SEGMENT_NAME, title_and_category


@dataclass(frozen=True)
class _SegmentFile:
    order: int
    primitive: str
    path: str  # a Path would take several times the memory, for each of many thousand files


class Hdf5Dataset(Dataset):
    """Every segment below a folder, grouped by task and seed and joined in order."""

    cameras = tuple(CAMERA_ARRAYS)

    def __init__(self, root: Path, image_size: int | None = None) -> None:
        super().__init__(root, image_size)
        self._files: dict[tuple[str, int], list[_SegmentFile]] = defaultdict(list)
        for path in root.rglob("*.hdf5"):
            if name := SEGMENT_NAME.fullmatch(path.name):
                file = _SegmentFile(int(name["order"]), name["primitive"], str(path))
                self._files[name["task"], int(name["seed"])].append(file)
        if not self._files:
            raise InputError(
                f"No file under {root} is named <primitive>_<order>_seed<seed>_task<id>.hdf5."
            )
        # By length first, so that task 10 comes after task 9.
        self._keys = sorted(self._files, key=lambda key: (len(key[0]), key))
        with _open_demo(Path(self._files[self._keys[0]][0].path)) as demo:
            self.fps = float(demo.attrs.get("fps", CONTROL_HZ))

    @property
    def episode_tasks(self) -> Sequence[str]:
        return [task for task, _ in self._keys]

    def episode(self, index: int) -> Episode:
        task, seed = self._keys[index]
        files = self._segments(index)
        subtasks: list[str] = []
        keyframes: list[int] = []
        instructions, states, actions, joints = set(), [], [], []
        for file in files:
            with _open_demo(Path(file.path)) as demo:
                if (total := demo.attrs.get("num_segments", len(files))) > len(files):
                    raise self._missing(index, len(files), f"of {total}")
                length = len(_array(demo, "actions"))
                keyframes += [len(subtasks) + step for step in _keyframes(demo, length)]
                subtasks += [_text(demo, "subtask", file.primitive.replace("_", " "))] * length
                instructions.add(_text(demo, "language_instruction", ""))
                actions.append(_floats(demo, "actions"))
                states.append(_floats(demo, "obs/ee_states", "obs/gripper_states"))
                has_joints = "obs/joint_states" in demo
                joints.append(_floats(demo, "obs/joint_states") if has_joints else None)
        title, category = title_and_category(Path(files[0].path))
        # An instruction that changes with the segment describes the subtask, not the task.
        instruction = instructions.pop() if len(instructions) == 1 else ""
        return Episode(
            task=task,
            seed=seed,
            instruction=instruction or title,
            subtasks=tuple(subtasks),
            states=self._joined(index, states, len(subtasks)),
            actions=self._joined(index, actions, len(subtasks)),
            joints=self._joined(index, joints, len(subtasks)),
            title=title,
            category=category,
            keyframes=tuple(keyframes),
        )

    def _frames(self, index: int, camera: str, steps: Sequence[int]) -> Iterator[Image]:
        start = 0
        for file in self._segments(index):
            with _open_demo(Path(file.path)) as demo:
                if CAMERA_ARRAYS[camera] not in demo:
                    raise InputError(
                        f"{file.path} lacks the {camera} camera ({CAMERA_ARRAYS[camera]})."
                    )
                images = _array(demo, CAMERA_ARRAYS[camera])
                if images.dtype != np.uint8 or images.shape[3:] != (3,):
                    raise InputError(f"{file.path}: {CAMERA_ARRAYS[camera]} is not 8-bit RGB.")
                stop = start + len(images)
                for step in steps[bisect_left(steps, start) : bisect_left(steps, stop)]:
                    yield images[step - start]
                start = stop

    def _segments(self, index: int) -> list[_SegmentFile]:
        files = sorted(self._files[self._keys[index]], key=lambda file: (file.order, file.path))
        for order, file in enumerate(files):
            if file.order < order:
                raise InputError(
                    f"Segment {file.order} of {self._name(index)} is there twice: "
                    f"{files[order - 1].path} and {file.path}."
                )
            if file.order > order:
                raise self._missing(index, order, f"before {Path(file.path).name}")
        return files

    def _joined(self, index: int, parts: Sequence[Any], length: int) -> NDArray[np.float32]:
        if any(part is None for part in parts):
            return np.zeros((length, 0), np.float32)
        if len({part.shape[1:] for part in parts}) > 1:
            raise InputError(f"The segments of {self._name(index)} have arrays of unequal widths.")
        return np.concatenate(parts)

    def _missing(self, index: int, order: int, where: str) -> InputError:
        folder = Path(self._files[self._keys[index]][0].path).parent
        return InputError(f"Segment {order} ({where}) of {self._name(index)} is not in {folder}.")

    def _name(self, index: int) -> str:
        return "task {}, seed {}".format(*self._keys[index])


@contextmanager
def _open_demo(path: Path) -> Iterator[h5py.Group]:
    with reading(path), h5py.File(path, "r") as file:
        names = [name for name in file.get("data", ()) if name.startswith("demo_")]
        if len(names) != 1:
            raise InputError(f"{path} should hold one data/demo_<n> group, not {len(names)}.")
        yield file["data"][names[0]]


def _array(demo: h5py.Group, key: str) -> h5py.Dataset:
    if key not in demo:
        raise InputError(f"{demo.file.filename} has no {key}.")
    rows, steps = len(demo[key]), len(demo["actions"])
    if rows != steps or not steps:
        raise InputError(f"{demo.file.filename} has {rows} rows of {key} for {steps} actions.")
    return demo[key]


def _floats(demo: h5py.Group, *keys: str) -> NDArray[np.float32]:
    return np.column_stack([_array(demo, key)[:] for key in keys]).astype(np.float32)


def _text(demo: h5py.Group, key: str, default: str) -> str:
    value = demo.attrs.get(key, default)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _keyframes(demo: h5py.Group, length: int) -> list[int]:
    steps = sorted({int(step) for step in np.ravel(demo.get("keyframe_indices", []))})
    if steps and not 0 <= steps[0] <= steps[-1] < length:
        # The publishers do not document this array, so it should not make their data unreadable.
        warnings.warn(
            f"Ignoring keyframe_indices of {demo.file.filename}: not within its {length} steps.",
            stacklevel=2,
        )
        return []
    return steps
