"""The compiled scenes that a store's frames are drawn from."""

import warnings
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from robomem.data.store.description import Description

if TYPE_CHECKING:
    from robomem.tasks.conditions import Conditions
    from robomem.tasks.env import TaskEnv


class Scenes:
    """The last `capacity` are kept, so that memory need not grow with the number of tasks."""

    def __init__(self, root: Path, description: Description) -> None:
        self._root, self._description = root, description
        self.capacity = 1
        self.snapshot_sizes: dict[str, int] = {}
        self._envs: dict[str, TaskEnv] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A worker process compiles its own."""
        return {**self.__dict__, "_envs": {}}

    def env(self, task_id: str, conditions: "Conditions") -> "TaskEnv":
        """`conditions` must be the same at every call."""
        if task_id not in self._envs:
            from robomem.tasks.env import TaskEnv

            made_with = self._description.versions.get("mujoco")
            if made_with != version("mujoco"):
                warnings.warn(
                    f"{self._root} was made with MuJoCo {made_with}, and this is "
                    f"{version('mujoco')}: colours may differ, and replays may drift.",
                    stacklevel=1,
                )
            if len(self._envs) >= self.capacity:
                self._envs.pop(next(iter(self._envs))).close()
            task = self._description.task(task_id, self._root)
            self._envs[task_id] = TaskEnv(task, cameras=False, split=conditions)
            self.snapshot_sizes[task_id] = len(self._envs[task_id].sim.snapshot())
        return self._envs[task_id]

    def close(self) -> None:
        while self._envs:
            self._envs.popitem()[1].close()
