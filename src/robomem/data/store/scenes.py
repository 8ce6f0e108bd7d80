"""The compiled scenes that a store's frames are drawn from."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from robomem.core.errors import InputError
from robomem.data.origin import Origin

if TYPE_CHECKING:
    from robomem.sim.cameras import Cameras
    from robomem.sim.simulation import Simulation
    from robomem.tasks.conditions import Conditions
    from robomem.tasks.env import TaskEnv

_MOST_SCENES = 128


class Scenes:
    """It keeps one scene while episodes are read in order, and more once tasks come up again.

    `conditions` must be the same at every call.
    """

    def __init__(self, root: Path, origin: Origin) -> None:
        self._root, self._origin = root, origin
        self._simulations: dict[str, Simulation] = {}
        self._dropped: set[str] = set()
        self._env: TaskEnv | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A worker process compiles its own."""
        return {**self.__dict__, "_simulations": {}, "_env": None}

    def cameras(self, task_id: str, conditions: "Conditions", snapshot_size: int) -> "Cameras":
        """Those of a task's scene, which is built without running the task's script."""
        if task_id not in self._simulations:
            from robomem.tasks.scene import simulation_for_snapshots

            is_in_order = not self._dropped & {task_id, *self._simulations}
            if is_in_order or len(self._simulations) >= _MOST_SCENES:
                self._drop_oldest()
            task = self._origin.task(task_id)
            simulation = simulation_for_snapshots(task, conditions.detail, snapshot_size)
            self.check(task_id, simulation, snapshot_size)
            self._simulations[task_id] = simulation
        return self._simulations[task_id].cameras

    def env(self, task_id: str, conditions: "Conditions") -> "TaskEnv":
        """A task's whole environment. If the task has a script, the user must have named it."""
        if self._env is None or self._env.task.id != task_id:
            from robomem.tasks.env import TaskEnv

            self._close_env()
            self._env = TaskEnv(self._origin.task(task_id), cameras=False, split=conditions)
        return self._env

    def check(self, task_id: str, simulation: "Simulation", snapshot_size: int) -> None:
        """Raise unless the store's snapshots can pose this scene."""
        import mujoco

        made_with = self._origin.versions
        if made_with.get("mujoco") != mujoco.__version__:
            warnings.warn(
                f"{self._root} was made with MuJoCo {made_with.get('mujoco')}, and this is "
                f"{mujoco.__version__}: replays may drift.",
                stacklevel=1,
            )
        if len(simulation.snapshot()) != snapshot_size:
            raise InputError(
                f"The scene of task {task_id} has other joints than when {self._root} was made. "
                f"Draw it with robomem {made_with.get('robomem')}."
            )

    def close(self) -> None:
        self._close_env()
        while self._simulations:
            self._drop_oldest()
        self._dropped.clear()

    def _drop_oldest(self) -> None:
        if oldest := next(iter(self._simulations), None):
            self._simulations.pop(oldest).close()
            self._dropped.add(oldest)

    def _close_env(self) -> None:
        if self._env is not None:
            self._env.close()
            self._env = None
