"""The tasks' vector environments, in the form of an EnvHub file, which LeRobot 0.7 runs by path."""

from functools import partial
from typing import Any

from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv, VectorEnv

from robomem.bridges.lerobot_env.environment import LeRobotTask
from robomem.tasks.catalog import select_tasks
from robomem.tasks.definition import Task
from robomem.tasks.dials import parse_dials


def named_tasks(task: str | None, suite: str, dials: str | None) -> dict[str, Task]:
    """By the names in `task`, such as "4,mine.yaml", or by id if it is the whole suite."""
    select = partial(select_tasks, suite, dials=parse_dials(dials))
    names = [name.strip() for name in (task or "").split(",") if name.strip()]
    return {name: select([name])[0] for name in names} or {each.id: each for each in select()}


def make_env(
    n_envs: int,
    use_async_envs: bool,
    task: str | None,
    suite: str,
    dials: str | None,
    **options: Any,
) -> dict[str, dict[int, VectorEnv]]:
    """Each task is a group of its own, so that LeRobot reports it by name."""
    in_processes = use_async_envs and n_envs > 1
    vector = partial(AsyncVectorEnv, context="spawn") if in_processes else SyncVectorEnv
    groups: dict[str, dict[int, VectorEnv]] = {}
    for name, chosen in named_tasks(task, suite, dials).items():
        makers = [partial(LeRobotTask, chosen, **options)] * n_envs
        groups[name] = {0: vector(makers, autoreset_mode=AutoresetMode.SAME_STEP)}
    return groups
