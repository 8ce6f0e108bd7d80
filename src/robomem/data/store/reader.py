"""robomem's own format: joint positions in place of images, which are drawn when asked for."""

import copy
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from robomem.core.conventions import CAMERAS_BY_ARMS, Image
from robomem.core.errors import InputError, unknown_choice
from robomem.core.json_files import read_json
from robomem.data.dataset import DamagedDataError, Dataset
from robomem.data.store.demonstration import Demonstration, load_demonstration
from robomem.data.store.description import (
    SUMMARY_FILE,
    episode_path,
    read_description,
    seeds_on_disk,
)
from robomem.data.store.scenes import Scenes
from robomem.data.store.snapshots import SnapshotFiles, Snapshots

if TYPE_CHECKING:  # reading arrays needs no simulator
    from robomem.sim.looks.look import Look
    from robomem.tasks.conditions import Conditions
    from robomem.tasks.definition import Task
    from robomem.tasks.env import TaskEnv

DEFAULT_IMAGE_SIZE = 256


class Store(Dataset):
    """The episodes that `robomem generate` has finished so far, by task and then by seed.

    Its episodes are `Demonstration`s. Their frames are drawn when asked for, under the split and
    detail that the store was made with, unless `open_dataset` was given others.
    """

    def __init__(
        self,
        root: Path,
        image_size: int | None = None,
        split: "str | Path | Conditions | None" = None,
        detail: str | None = None,
    ) -> None:
        super().__init__(root, DEFAULT_IMAGE_SIZE if image_size is None else image_size)
        self._description = read_description(root)
        tasks = self._description.tasks
        has_two_arms = any(task.get("arms") == 2 for task in tasks.values())
        self.cameras = CAMERAS_BY_ARMS[2 if has_two_arms else 1]
        self.suites = {str(task.get("suite")) for task in tasks.values()}
        self.fps = self._description.fps
        self._keys = [(task, seed) for task in tasks for seed in seeds_on_disk(root, task)]
        self.scenes = Scenes(root, self._description)
        self._paths: dict[int, Path] = {}
        self._draw, self._rewords = 0, False
        self._snapshots = SnapshotFiles()
        self._looks: Conditions | None = None  # if not those of `conditions`
        self._last_look: tuple[int, Look] | None = None
        if split is not None or detail is not None:
            self._choose_conditions(split, detail)

    @property
    def episode_tasks(self) -> Sequence[str]:
        return [task for task, _ in self._keys]

    @property
    def episode_seeds(self) -> Sequence[int]:
        """The seed of each episode, without reading it."""
        return [seed for _, seed in self._keys]

    @property
    def summary(self) -> dict[str, Any]:
        """The totals of the last run that finished, as in summary.json."""
        return read_json(self.root / SUMMARY_FILE)

    @cached_property
    def conditions(self) -> "Conditions":
        """The split and detail that it is drawn under."""
        return self._description.recorded_conditions(self.root)

    def __len__(self) -> int:
        return len(self._keys)

    def episode(self, index: int) -> Demonstration:
        episode = load_demonstration(self._path(index))
        self._lengths[index] = len(episode)
        return self._reworded(episode) if self._rewords else episode

    def task(self, task_id: str) -> "Task":
        """Return a task as it was defined when its episodes were made, with their dials."""
        if task_id not in self._description.tasks:
            raise unknown_choice("task", task_id, self._description.tasks)
        return self._description.task(task_id, self.root)

    def redrawn(self, draw: int, split: str | Path | None = None) -> Self:
        """Return the same episodes and prompts, each under another look.

        Args:
            draw: Which look. 0 is the one that the episode's seed drew.
            split: The split to draw it from. By default, the present one.
        """
        if draw and not self.has_many_looks(split):
            raise InputError(
                f"The split {self._looks_of(split).split} has only one look. Open {self.root} with "
                "another, such as split='varied'."
            )
        other = copy.copy(self)
        other._draw, other._looks, other._last_look = draw, self._looks_of(split), None
        return other

    def has_many_looks(self, split: str | Path | None = None) -> bool:
        """Whether `redrawn` can give more than one look of a split, by default the present one."""
        looks = self._looks_of(split)
        return looks.look("", 0, 0) != looks.look("", 0, 1)

    def posed(self, index: int, steps: Sequence[int]) -> Iterator["TaskEnv"]:
        """Yield an environment whose cameras show each of an episode's ascending steps in turn."""
        task, seed = self._keys[index]
        if self._last_look is None or self._last_look[0] != index:
            self._last_look = index, self._looks_of(None).look(task, seed, self._draw)
        look = self._last_look[1]
        for snapshot in self._snapshots[self._path(index)].at(steps):
            # Each time, because another stream may have changed the scene or its look since.
            env = self.scenes.env(task, self.conditions)
            if len(snapshot) != self.scenes.snapshot_sizes[task]:
                raise InputError(
                    f"The scene of task {task} has other joints than when {self.root} was made. "
                    f"Draw it with robomem {self._description.versions.get('robomem')}."
                )
            if env.sim.cameras.look != look:
                env.sim.cameras.look = look
            env.sim.cameras.show(snapshot.astype(float))
            yield env

    def warn_if_held_out(self) -> None:
        if self.conditions.is_held_out:
            message = f"The split {self.conditions.split} is for tests: do not train on it."
            warnings.warn(message, stacklevel=3)
        if "novel" in self.suites:
            warnings.warn("The suite novel is for tests: do not train on it.", stacklevel=3)

    def views(self, index: int, cameras: Sequence[str], steps: Sequence[int]) -> dict[str, Image]:
        from robomem.sim.drawing.opengl import drawing

        size = self.image_size or DEFAULT_IMAGE_SIZE
        views = {name: np.empty((len(steps), size, size, 3), np.uint8) for name in cameras}
        with drawing():  # once, since taking the context up costs a tenth of a small frame
            for row, env in enumerate(self.posed(index, self._checked_steps(index, steps))):
                for name, images in views.items():
                    images[row] = env.sim.cameras.draw(self.camera(name), size)
        return views

    def image_key(self, index: int) -> str:
        dials = self._description.tasks[self._keys[index][0]].get("dials")
        looks = self._looks_of(None)
        look = "" if looks.is_default else looks.model_dump_json()
        return repr((look, self._draw, dials)) if look or dials else ""

    def close(self) -> None:
        self.scenes.close()
        self._snapshots = SnapshotFiles()

    def check_images(self, index: int, cameras: Iterable[str]) -> None:
        path = self._path(index)
        if sum(map(len, Snapshots(path).blocks())) != self._length(index):
            raise DamagedDataError(f"{path} is damaged: it lacks a snapshot for each step.")
        super().check_images(index, cameras)

    def _path(self, index: int) -> Path:
        if index not in self._paths:
            self._paths[index] = episode_path(self.root, *self._keys[index])
        return self._paths[index]

    def _frames(self, index: int, camera: str, steps: Sequence[int]) -> Iterator[Image]:
        size = self.image_size or DEFAULT_IMAGE_SIZE
        return (env.sim.cameras.colour(camera, size) for env in self.posed(index, steps))

    def _looks_of(self, split: str | Path | None) -> "Conditions":
        if split is None:
            return self._looks or self.conditions
        return self.conditions.parse(split, self.conditions.detail)

    def _choose_conditions(
        self, split: "str | Path | Conditions | None", detail: str | None
    ) -> None:
        recorded = self.conditions
        keeps_detail = detail is None and not isinstance(split, type(recorded))
        self.conditions = recorded.parse(
            recorded if split is None else split, recorded.detail if keeps_detail else detail
        )
        self._rewords = self.conditions.pools.wording != recorded.pools.wording
        for task_id in self._description.tasks:
            self.conditions.worded(self.task(task_id))

    def _reworded(self, episode: Demonstration) -> Demonstration:
        """With the prompts that its seed gives under the split that it is drawn under."""
        env = self.scenes.env(episode.task, self.conditions)
        env.reset(seed=episode.seed)
        instruction, *later = env.episode.prompts
        (start,) = episode.scene.at([0])
        if (
            len(later) != len(episode.requests)
            or dict(env.episode.hidden) != episode.hidden
            or not np.allclose(env.sim.snapshot(), start, atol=1e-3)
        ):
            raise InputError(
                f"This robomem does not stage {episode.name} as the one that made {self.root} did, "
                "so it cannot be worded anew. Give a look of your own that keeps its wording."
            )
        steps = (step for step, _ in episode.requests)
        requests = tuple(zip(steps, later, strict=True))
        return replace(episode, instruction=instruction, requests=requests)
