"""Reading RoboMemArena's HDF5 segments as whole episodes."""

import warnings
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import CONTROL_HZ, Image
from robomem.core.errors import InputError, unknown_choice
from robomem.data.dataset import DamagedDataError, Dataset
from robomem.data.episode import Episode, later_prompts
from robomem.data.hdf5.layout import (
    CAMERA_ARRAYS,
    NAME_FORM,
    SEGMENT_NAME,
    is_full_trajectory,
    title_and_category,
)
from robomem.data.hdf5.segment_file import (
    open_demo,
    read_array,
    read_floats,
    read_images,
    read_keyframes,
    read_text,
)

_KNOWN_ARRAYS = {
    *("actions", "dones", "rewards", "keyframe_indices", "obs", *CAMERA_ARRAYS.values()),
    *(
        f"obs/{name}"
        for name in ("ee_states", "ee_pos", "ee_ori", "gripper_states", "joint_states")
    ),
}


@dataclass(frozen=True)
class _SegmentFile:
    order: int | None
    primitive: str
    path: str  # a Path would take several times the memory, for each of many thousand files


class Hdf5Dataset(Dataset):
    """Every segment below a folder, grouped by task and seed and joined in order."""

    cameras = tuple(CAMERA_ARRAYS)

    def __init__(
        self,
        root: Path,
        image_size: int | None = None,
        instructions: str | Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(root, image_size)
        self._files = _find_segments(root)
        # By length first, so that task 10 comes after task 9.
        self._keys = sorted(self._files, key=lambda key: (len(key[0]), key))
        self._instructions = _by_task(instructions, list(dict.fromkeys(self.episode_tasks)))
        self.fps = float(CONTROL_HZ)
        for key in self._keys:  # a damaged file is reported with its episode
            with suppress(DamagedDataError), open_demo(Path(self._files[key][0].path)) as demo:
                self.fps = float(demo.attrs.get("fps", CONTROL_HZ))
                break

    @property
    def episode_tasks(self) -> Sequence[str]:
        return [task for task, _ in self._keys]

    def episode(self, index: int) -> Episode:
        task, seed = self._keys[index]
        files = self._segments(index)
        subtasks: list[str] = []
        keyframes: list[int] = []
        prompts: list[str] = []
        states, actions, joints = [], [], []
        for file in files:
            with open_demo(Path(file.path)) as demo:
                if (total := demo.attrs.get("num_segments", len(files))) > len(files):
                    raise self._missing(index, len(files), f"of {total}")
                if (fps := demo.attrs.get("fps", CONTROL_HZ)) != self.fps:
                    raise DamagedDataError(f"{file.path} runs at {fps:g} Hz, not {self.fps:g}.")
                is_ours = "num_segments" in demo.attrs
                length = len(read_array(demo, "actions"))
                keyframes += [len(subtasks) + step for step in read_keyframes(demo, length)]
                subtasks += [read_text(demo, "subtask", file.primitive.replace("_", " "))] * length
                prompts += [read_text(demo, "language_instruction", "")] * length
                actions.append(read_floats(demo, "actions"))
                states.append(read_floats(demo, "obs/ee_states", "obs/gripper_states"))
                has_joints = "obs/joint_states" in demo
                joints.append(read_floats(demo, "obs/joint_states") if has_joints else None)
        title, category = title_and_category(Path(files[0].path))
        if task in self._instructions:
            prompts = [self._instructions[task]]
        # In others' files, an instruction that changes with the segment describes the subtask.
        elif not prompts[0] or (len(set(prompts)) > 1 and not is_ours):
            prompts = [title]
            warnings.warn(
                f"The files of task {task} hold no instruction for the whole task, so it is "
                f"{title!r}, from their folder. Give --instruction or --instructions.",
                stacklevel=1,
            )
        return Episode(
            task=task,
            seed=seed,
            instruction=prompts[0],
            requests=later_prompts(prompts),
            subtasks=tuple(subtasks),
            states=self._joined(index, states, len(subtasks)),
            actions=self._joined(index, actions, len(subtasks)),
            joints=self._joined(index, joints, len(subtasks)),
            title=title,
            category=category,
            keyframes=tuple(keyframes),
        )

    def check_images(self, index: int, cameras: Iterable[str]) -> None:
        """Raise unless every segment has each camera's images."""
        for camera in cameras:
            for file in self._segments(index):
                with open_demo(Path(file.path)) as demo:
                    read_images(demo, self.camera(camera))

    def other_columns(self, index: int) -> list[str]:
        names: dict[str, None] = {}
        for file in self._segments(index):
            with open_demo(Path(file.path)) as demo:
                names |= dict.fromkeys([*demo, *(f"obs/{name}" for name in demo.get("obs", ()))])
        return [name for name in names if name not in _KNOWN_ARRAYS]

    def _frames(self, index: int, camera: str, steps: Sequence[int]) -> Iterator[Image]:
        start = 0
        for file in self._segments(index):
            if not steps or start > steps[-1]:
                return
            with open_demo(Path(file.path)) as demo:
                images = read_images(demo, camera)
                stop = start + len(images)
                for step in steps[bisect_left(steps, start) : bisect_left(steps, stop)]:
                    yield images[step - start]
                start = stop

    def _segments(self, index: int) -> list[_SegmentFile]:
        files = self._files[self._keys[index]]
        for order, file in enumerate(files):
            if file.order is None:
                raise DamagedDataError(
                    f"{file.path} has no order number, so its place in {self._name(index)} is not "
                    f"known. Name it {NAME_FORM}."
                )
            if file.order < order:
                raise DamagedDataError(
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
            raise DamagedDataError(
                f"The segments of {self._name(index)} have arrays of unequal widths."
            )
        return np.concatenate(parts)

    def _missing(self, index: int, order: int, where: str) -> DamagedDataError:
        folder = Path(self._files[self._keys[index]][0].path).parent
        return DamagedDataError(
            f"Segment {order} ({where}) of {self._name(index)} is not in {folder}."
        )

    def _name(self, index: int) -> str:
        return "task {}, seed {}".format(*self._keys[index])


def _find_segments(root: Path) -> dict[tuple[str, int], list[_SegmentFile]]:
    """Each episode's files, by task and seed: those with no order number first, then in order."""
    found: dict[tuple[str, int], list[_SegmentFile]] = defaultdict(list)
    strangers = []
    for path in root.rglob("[!.]*.hdf5"):
        name = SEGMENT_NAME.fullmatch(path.name)
        if name and (name["order"] or not is_full_trajectory(path)):
            order = None if name["order"] is None else int(name["order"])
            file = _SegmentFile(order, name["primitive"], str(path))
            found[name["task"], int(name["seed"])].append(file)
        elif not is_full_trajectory(path):
            strangers.append(path)
    if not found:
        raise InputError(f"No file under {root} is named {NAME_FORM}.")
    for path in sorted(strangers):
        warnings.warn(f"Ignoring {path}, which is not named {NAME_FORM}.", stacklevel=1)
    for files in found.values():
        files.sort(key=lambda file: (-1 if file.order is None else file.order, file.path))
    return dict(found)


def _by_task(instructions: str | Mapping[str, str] | None, tasks: list[str]) -> dict[str, str]:
    if isinstance(instructions, str):
        instructions = dict.fromkeys(tasks, instructions)
    by_task = {str(task): text for task, text in (instructions or {}).items()}
    for task, text in by_task.items():
        if task not in tasks:
            raise unknown_choice("task", task, tasks)
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"The instruction of task {task} must be some text, not {text!r}.")
    return by_task
