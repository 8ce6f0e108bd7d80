"""robomem's own format: joint positions in place of images, which are drawn when asked for."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import PositiveFloat, ValidationError

from robomem.core.conventions import CAMERAS_BY_ARMS, CONTROL_HZ, Image
from robomem.core.errors import InputError, invalid_file
from robomem.core.json_files import JsonFile, read_json
from robomem.data.dataset import Dataset
from robomem.data.store.demonstration import ARRAYS, Demonstration, load_demonstration

if TYPE_CHECKING:
    from robomem.sim.simulation import Simulation
    from robomem.tasks.definition import Task

KIND = "dataset"
FORMAT_VERSION = 1
DEFAULT_IMAGE_SIZE = 256
SUMMARY_FILE = "summary.json"
_DESCRIPTION_FILE = "settings.json"


class _Description(JsonFile):
    fps: PositiveFloat
    versions: dict[str, str]
    tasks: dict[str, dict[str, Any]]


def describe_store(tasks: Sequence["Task"]) -> dict[str, Any]:
    """What a store says of itself. It keeps its tasks, so that it outlives changes to them."""
    if len({task.arms for task in tasks}) > 1:
        raise InputError("A store holds tasks of one arm or of two. Give each kind a folder.")
    return {
        "format_version": FORMAT_VERSION,
        "fps": CONTROL_HZ,
        "versions": {name: version(name) for name in ("robomem", "mujoco")},
        "arrays": ARRAYS,
        "tasks": {task.id: task.model_dump(mode="json") for task in tasks},
    }


def episode_path(root: Path, task: str, seed: int) -> Path:
    return root / "episodes" / f"task-{task}" / f"seed-{seed:06d}.npz"


def is_store(root: Path) -> bool:
    return (root / _DESCRIPTION_FILE).exists() and any(root.glob("episodes/task-*/seed-*.npz"))


class Store(Dataset):
    """The episodes that `robomem generate` has finished so far, by task and then by seed."""

    def __init__(self, root: Path, image_size: int | None = None) -> None:
        super().__init__(root, DEFAULT_IMAGE_SIZE if image_size is None else image_size)
        self._description = _read_description(root / _DESCRIPTION_FILE)
        tasks = self._description.tasks.values()
        self.cameras = CAMERAS_BY_ARMS[2 if any(task.get("arms") == 2 for task in tasks) else 1]
        self.suites = {str(task.get("suite")) for task in tasks}
        self.fps = self._description.fps
        self._keys = [
            (task, seed) for task in self._description.tasks for seed in _seeds_on_disk(root, task)
        ]
        self._scene: tuple[str, Simulation] | None = None

    @property
    def episode_tasks(self) -> Sequence[str]:
        return [task for task, _ in self._keys]

    @property
    def summary(self) -> dict[str, Any]:
        """The totals of the last run that finished, as in summary.json."""
        return read_json(self.root / SUMMARY_FILE)

    def episode(self, index: int) -> Demonstration:
        return load_demonstration(episode_path(self.root, *self._keys[index]))

    def task(self, task_id: str) -> "Task":
        """A task as it was defined when its episodes were made."""
        from robomem.tasks.definition import Task  # reading arrays needs no simulator

        try:
            return Task.model_validate(self._description.tasks[task_id])
        except ValidationError as error:
            source = f"Task {task_id} of {self.root / _DESCRIPTION_FILE}"
            raise invalid_file(source, error) from error

    def close(self) -> None:
        if self._scene is not None:
            self._scene[1].close()
            self._scene = None

    def check_images(self, index: int, cameras: Iterable[str]) -> None:
        """If one episode of a task can be drawn, so can the others."""
        if self._scene is None or self._scene[0] != self._keys[index][0]:
            super().check_images(index, cameras)

    def __getstate__(self) -> dict[str, Any]:
        """A worker process compiles its own scene."""
        return {**self.__dict__, "_scene": None}

    def _frames(self, index: int, camera: str, steps: Sequence[int]) -> Iterator[Image]:
        episode = self.episode(index)
        size = self.image_size or DEFAULT_IMAGE_SIZE
        if len(self._simulation(episode.task).snapshot()) != episode.snapshots.shape[1]:
            raise InputError(
                f"The scene of {episode.name} has other joints than when {self.root} was made. "
                f"Draw it with robomem {self._description.versions.get('robomem')}."
            )
        for step in steps:
            # Looked up each time, because another stream may have changed the scene since.
            yield self._simulation(episode.task).render(camera, size, episode.snapshots[step])

    def _simulation(self, task_id: str) -> "Simulation":
        """One scene is kept at a time, so that memory does not grow with the number of tasks."""
        if self._scene is None or self._scene[0] != task_id:
            from robomem.tasks.env import TaskEnv

            made_with = self._description.versions.get("mujoco")
            if made_with != version("mujoco"):
                warnings.warn(
                    f"{self.root} was made with MuJoCo {made_with}, and this is "
                    f"{version('mujoco')}: colours may differ, and replays may drift.",
                    stacklevel=1,
                )
            self.close()
            self._scene = task_id, TaskEnv(self.task(task_id), cameras=False).sim
        return self._scene[1]


def _read_description(path: Path) -> _Description:
    content = read_json(path)
    if not isinstance(content, dict) or content.get("robomem") != KIND:
        raise InputError(f"{path} does not describe a dataset that `robomem generate` made.")
    if content.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{path} is of format version {content.get('format_version')}, and this robomem reads "
            f"version {FORMAT_VERSION}. Upgrade robomem."
        )
    return _Description.read(path)


def _seeds_on_disk(root: Path, task: str) -> list[int]:
    folder = episode_path(root, task, 0).parent
    numbers = (path.stem.removeprefix("seed-") for path in folder.glob("seed-*.npz"))
    return sorted(int(number) for number in numbers if number.isdecimal())
