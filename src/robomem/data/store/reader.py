"""robomem's own format: joint positions in place of images, which are drawn when asked for."""

import copy
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.core.json_files import read_json
from robomem.core.robot_spec import panda
from robomem.data.dataset import DamagedDataError, Dataset
from robomem.data.origin import Origin
from robomem.data.store.demonstration import Demonstration, load_demonstration
from robomem.data.store.description import (
    SUMMARY_FILE,
    episode_path,
    episodes_on_disk,
    read_description,
)
from robomem.data.store.scenes import Scenes
from robomem.data.store.snapshots import HeldSnapshots, Rows, Snapshots
from robomem.sim.drawing import RENDERER

if TYPE_CHECKING:  # reading arrays needs no simulator
    from robomem.sim.cameras import Cameras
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
        robot = panda(max((task.get("arms", 1) for task in tasks.values()), default=1))
        self.cameras, self.fps = robot.cameras, robot.fps
        self.suites = {str(task.get("suite")) for task in tasks.values()}
        self._keys = episodes_on_disk(root, tasks)
        self.scenes = Scenes(root, self._description)
        self._draw, self._rewords = 0, False
        self._held: dict[int, HeldSnapshots] = {}
        self._looks: Conditions | None = None  # if not those of `conditions`
        self._episode_looks: dict[int, Look] = {}
        self._one_look: Look | None = None
        if split is not None or detail is not None:
            self._choose_conditions(split, detail)
        self._warn_of_lost_episodes()

    @property
    def episode_tasks(self) -> Sequence[str]:
        return [task for task, _ in self._keys]

    @property
    def summary(self) -> dict[str, Any]:
        """The totals of the last run that finished, as in summary.json."""
        return read_json(self.root / SUMMARY_FILE)

    @cached_property
    def conditions(self) -> "Conditions":
        """The split and detail that it is drawn under."""
        return self._description.conditions

    @property
    def origin(self) -> Origin:
        """The tasks and settings that it was made with, and the split that it is drawn under."""
        conditions = self.conditions.model_dump(mode="json")
        return self._description.model_copy(update={"saved_conditions": conditions})

    def __len__(self) -> int:
        return len(self._keys)

    def episode(self, index: int) -> Demonstration:
        episode = load_demonstration(self._path(index))
        if (episode.task, episode.seed) != self._keys[index]:
            raise DamagedDataError(f"{self._path(index)} holds {episode.name}. Was it renamed?")
        self._lengths[index] = len(episode)
        return self._relabelled(self._reworded(episode) if self._rewords else episode)

    def task(self, task_id: str) -> "Task":
        """Return a task as it was defined when its episodes were made, with their dials."""
        return self._description.task(task_id)

    def redrawn(self, draw: int, split: "str | Path | Conditions | None" = None) -> Self:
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
        other._draw, other._looks = draw, self._looks_of(split)
        other._episode_looks, other._one_look = {}, None
        return other

    def under_fresh_looks(self, seed: int) -> Iterator[Self]:
        """Yield the same episodes again and again, each time all under a new look of the split."""
        for look in self._looks_of(None).pools.fresh_looks(seed):
            other = copy.copy(self)
            other._one_look = look
            yield other

    def redrawn_like(self, other: "Store") -> Self:
        """Return the same episodes under the looks that `redrawn` gave another store."""
        return self.redrawn(other._draw, other._looks) if other._looks else self

    def has_many_looks(self, split: "str | Path | Conditions | None" = None) -> bool:
        """Whether `redrawn` can give more than one look of a split, by default the present one."""
        return _varies(self._looks_of(split))

    def hold_snapshots(self, indices: Iterable[int]) -> None:
        """Read some episodes' snapshots into memory, so that any step of them is drawn at once."""
        for index in set(indices) - self._held.keys():
            self._held[index] = HeldSnapshots(Snapshots(self._path(index)))

    def repeats(self, index: int, steps: Sequence[int]) -> list[int]:
        """For each of some ascending steps, how many of them are drawn as the very same picture."""
        poses = [np.round(pose, 4).tobytes() for _, pose in self._snapshots(index, steps)]
        return [*map(Counter(poses).__getitem__, poses)]

    def posed(self, index: int, steps: Sequence[int]) -> Iterator["TaskEnv"]:
        """Yield an environment whose cameras show each of an episode's ascending steps in turn."""
        task, look = self._keys[index][0], self._look(index)
        for step, snapshot in self._snapshots(index, steps):
            env = self.scenes.env(task, self.conditions)
            if step == steps[0]:
                self.scenes.check(task, env.sim, len(snapshot))
            _show(env.sim.cameras, snapshot, look, step)
            yield env

    def warn_if_held_out(self) -> None:
        if self.conditions.is_held_out:
            message = f"The split {self.conditions.split} is for tests: do not train on it."
            warnings.warn(message, stacklevel=3)
        for suite in sorted(self.suites & {"novel", "novel-cues"}):
            warnings.warn(f"The suite {suite} is for tests: do not train on it.", stacklevel=3)

    def views(self, index: int, cameras: Sequence[str], steps: Sequence[int]) -> dict[str, Image]:
        size = self.image_size or DEFAULT_IMAGE_SIZE
        views = {name: np.empty((len(steps), size, size, 3), np.uint8) for name in cameras}
        for row, shown in enumerate(self._shown(index, self._checked_steps(index, steps))):
            for name, images in views.items():
                images[row] = shown.frame(self.camera(name), size)
        return views

    def close(self) -> None:
        self.scenes.close()

    def check_images(self, index: int, cameras: Iterable[str]) -> None:
        path = self._path(index)
        if sum(map(len, Snapshots(path).blocks())) != self._length(index):
            raise DamagedDataError(f"{path} is damaged: it lacks a snapshot for each step.")
        super().check_images(index, cameras)

    def _image_sources(self, index: int) -> Iterable[object]:
        task = self._description.tasks[self._keys[index][0]]
        return self._path(index), task, self._look(index), self.conditions.detail, RENDERER

    def _warn_of_lost_episodes(self) -> None:
        made = self.summary["episodes"] if (self.root / SUMMARY_FILE).exists() else 0
        if len(self) < made:
            warnings.warn(
                f"{self.root} holds {len(self)} of the {made} episodes that were made. The command "
                "that generated it makes the others again.",
                stacklevel=1,
            )

    def _path(self, index: int) -> Path:
        return episode_path(self.root, *self._keys[index])

    def _snapshots(self, index: int, steps: Sequence[int]) -> Iterator[tuple[int, Rows]]:
        snapshots = self._held.get(index) or Snapshots(self._path(index))
        return zip(steps, snapshots.at(steps), strict=True)

    def _frames(self, index: int, camera: str, steps: Sequence[int]) -> Iterator[Image]:
        size = self.image_size or DEFAULT_IMAGE_SIZE
        return (cameras.colour(camera, size) for cameras in self._shown(index, steps))

    def _shown(self, index: int, steps: Sequence[int]) -> Iterator["Cameras"]:
        task, look = self._keys[index][0], self._look(index)
        for step, snapshot in self._snapshots(index, steps):
            # Each time, because another stream may have changed the scene or its look since.
            cameras = self.scenes.cameras(task, self.conditions, len(snapshot))
            _show(cameras, snapshot, look, step)
            yield cameras

    def _look(self, index: int) -> "Look":
        if self._one_look is not None:
            return self._one_look
        if index not in self._episode_looks:
            self._episode_looks[index] = self._looks_of(None).look(*self._keys[index], self._draw)
        return self._episode_looks[index]

    def _looks_of(self, split: "str | Path | Conditions | None") -> "Conditions":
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


@cache
def _varies(conditions: "Conditions") -> bool:
    """Two draws could agree by chance, if all that varies is one of two colours."""
    first = conditions.look("", 0, 0)
    return any(conditions.look("", 0, draw) != first for draw in range(1, 32))


def _show(cameras: "Cameras", snapshot: NDArray[Any], look: "Look", step: int) -> None:
    cameras.look, cameras.step = look, step
    cameras.show(snapshot)
