"""What an episode runner drives."""

from typing import Protocol

from numpy.typing import ArrayLike

from robomem.tasks.env import TaskEnv


class Controller(Protocol):
    """A policy bound to an environment. It draws only the frames that it needs."""

    @property
    def subtask(self) -> str:
        """What it is doing now, for captions and labels; empty if it does not say."""

    def reset(self, env: TaskEnv, seed: int) -> None:
        """Forget the last episode. `env` has just been reset."""

    def act(self) -> ArrayLike:
        """The action for the environment's present state."""

    def close(self) -> None: ...
