"""A planner that says what to do, over an executor that moves the arm."""

from robomem.core.conventions import Array
from robomem.policies.planners import Planner
from robomem.policies.user_policy import UserPolicy
from robomem.skills.executor import SkillsExecutor
from robomem.tasks.env import TaskEnv


class DualSystem:
    """Only the subtask's text passes from the planner to the executor."""

    def __init__(self, planner: Planner, executor: SkillsExecutor) -> None:
        self.planner, self.executor = planner, executor
        self.subtask = ""

    def reset(self, env: TaskEnv, seed: int) -> None:
        self.planner.reset(env, seed)
        self.executor.reset(env.sim, seed)
        self.subtask = ""

    def act(self) -> Array:
        self.subtask = self.planner.subtask()
        return self.executor.act(self.subtask)

    def close(self) -> None:
        """Nothing is held open."""


class PromptedPolicy:
    """A planner over a policy whose prompt is the subtask. A change waits for the next chunk."""

    def __init__(self, planner: Planner, executor: UserPolicy) -> None:
        self.planner, self._executor = planner, executor
        self.subtask = ""

    def reset(self, env: TaskEnv, seed: int) -> None:
        self.planner.reset(env, seed)
        self._executor.reset(env, seed)
        self.subtask = ""

    def act(self) -> Array:
        self.subtask = self._executor.told = self.planner.subtask()
        return self._executor.act()

    def close(self) -> None:
        self._executor.close()
