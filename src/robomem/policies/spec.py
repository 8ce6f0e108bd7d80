"""Which policy to run, as plain data that can be saved, compared and sent to a worker."""

import hashlib
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from robomem.clients.openpi_client import check_address, is_address
from robomem.core.conventions import ACTION_SIZE, CAMERAS_BY_ARMS, STATE_SIZE, SUITES
from robomem.core.errors import InputError, unknown_choice
from robomem.core.extras import require_extra
from robomem.models.checkpoint import SHIPPED, shipped_for
from robomem.models.flow.checkpoint import FLOW, executor_digest, read_executor
from robomem.policies.factories import (
    names_an_executor,
    search_working_directory,
    source_and_factory,
)
from robomem.policies.loop import check_timing
from robomem.policies.planner_sources import describe_planner, names_a_planner, planner_digest
from robomem.policies.remote_policy import RemoteOptions
from robomem.tasks.definition import Task

PLANNERS = ("oracle", "blind")
_BASELINES = ("idle", "random")
BUILT_IN = (*PLANNERS, *_BASELINES, *SHIPPED)
SKILLS = "skills"
_MOVERS = ("FILE.py:FACTORY", "MODULE:FACTORY", "ws://HOST:PORT")
PLANNER_HZ, PLANNER_DELAY = 1.0, 0.5


class PolicySpec(BaseModel):
    """Build one with `policy_spec`, which checks it."""

    model_config = ConfigDict(frozen=True)

    name: str
    executor: str | None = None  # None when the policy gives actions itself
    kwargs: dict[str, Any] = {}  # a factory's; or a planner's loop's, and under "executor" its own
    replan: int | None = None
    grasp_noise: tuple[float, float] = (0.0, 0.0)  # millimetres, degrees
    stalls: float = 0.0  # seconds
    file_sha256: str | None = None

    @property
    def is_checkpoint(self) -> bool:
        return self.executor is not None and self.name not in PLANNERS

    @property
    def loop_options(self) -> dict[str, Any]:
        return {name: value for name, value in self.kwargs.items() if name != "executor"}

    @property
    def mover(self) -> tuple[str, dict[str, Any]]:
        """The name and arguments of the part that gives actions."""
        if self.executor is None:
            return self.name, self.kwargs
        return self.executor, self.kwargs.get("executor", {})

    @property
    def executor_label(self) -> str:
        if self.executor is None:
            return "none (the policy gives actions)"
        parts = [self.executor]
        if any(self.grasp_noise):
            parts.append("grasps off by {:g} mm and {:g}°".format(*self.grasp_noise))
        if self.stalls:
            parts.append(f"stalls of up to {self.stalls:g} s")
        return ", ".join(parts)


def policy_spec(
    name: str,
    executor: str = SKILLS,
    kwargs: dict[str, Any] | None = None,
    replan: int | None = None,
    grasp_noise: tuple[float, float] = (0.0, 0.0),
    planner_hz: float | None = None,
    planner_delay: float | None = None,
    stalls: float = 0.0,
    memory: dict[str, Any] | None = None,
    tasks: Sequence[Task] = (),
) -> PolicySpec:
    """Check all that can be checked without running the policy's own code."""
    if replan is not None and replan < 1:
        raise InputError(f"--replan must be at least 1, not {replan}.")
    if not all(0 <= noise < float("inf") for noise in grasp_noise):
        raise InputError(f"--grasp-noise takes two numbers of at least 0, not {grasp_noise}.")
    if not 0 <= stalls < float("inf"):
        raise InputError(f"--stalls must be 0 seconds or more, not {stalls}.")
    if name == FLOW:
        raise InputError(f"{FLOW} needs a planner, as in --policy oracle --executor {FLOW}.")
    is_checkpoint = name not in (*PLANNERS, *_BASELINES) and names_a_planner(name)
    if executor != SKILLS:
        mover = _executor_digest(executor, kwargs or {}, tasks)
        if name not in PLANNERS and not is_checkpoint:
            raise InputError(f"{name} gives actions itself, so leave out --executor.")
        if any(grasp_noise) or stalls:
            raise InputError(f"--grasp-noise and --stalls are for {SKILLS}, not {executor}.")
        spec = policy_spec(
            name, planner_hz=planner_hz, planner_delay=planner_delay, memory=memory, tasks=tasks
        )
        digest = hashlib.sha256(f"{spec.file_sha256} {mover}".encode()).hexdigest()
        options = spec.kwargs | ({"executor": kwargs} if kwargs else {})
        changes = {"executor": executor, "replan": replan, "kwargs": options, "file_sha256": digest}
        return spec.model_copy(update=changes)
    if (name in BUILT_IN or is_checkpoint) and (kwargs or replan):
        raise InputError(f"--policy-kwargs and --replan are for your own policy, not {name!r}.")
    if is_checkpoint:
        timing = {
            "planner_hz": PLANNER_HZ if planner_hz is None else planner_hz,
            "delay": PLANNER_DELAY if planner_delay is None else planner_delay,
        }
        check_timing(**timing)
        name = shipped_for(name, {task.suite for task in tasks})
        return PolicySpec(
            name=name,
            executor=executor,
            kwargs=timing | {"memory": memory} if memory else timing,
            grasp_noise=grasp_noise,
            stalls=stalls,
            file_sha256=_checkpoint_digest(name, memory or {}, tasks),
        )
    if planner_hz is not None or planner_delay is not None or memory:
        raise InputError(
            f"--planner-hz, --planner-delay and --memory need a learned planner, not {name!r}."
        )
    if name not in PLANNERS and (any(grasp_noise) or stalls):
        raise InputError(
            f"--grasp-noise and --stalls are for the skills executor, which {name!r} does not use."
        )
    spec = PolicySpec(
        name=name,
        executor=executor if name in PLANNERS else None,
        kwargs=kwargs or {},
        replan=replan,
        grasp_noise=grasp_noise,
        stalls=stalls,
    )
    if name in BUILT_IN:
        return spec
    others = [*BUILT_IN, "CHECKPOINT_FOLDER", "PLANNER.yaml", "hf:MODEL"]
    return spec.model_copy(
        update={"file_sha256": _mover_digest(name, spec.kwargs, tasks, "policy", others)}
    )


def learned_executor_digest(name: str, tasks: Sequence[Task]) -> str:
    """Refuses one that cannot run, or does not fit the tasks."""
    description = read_executor(name)
    sizes = len(description.state), len(description.actions)
    for task in tasks:
        if name == FLOW and task.suite in SUITES[1:]:
            raise InputError(f"{FLOW} knows the arena's skills, and not the suite {task.suite}.")
        has = CAMERAS_BY_ARMS[task.arms], task.arms * STATE_SIZE, task.arms * ACTION_SIZE
        if not set(description.cameras) <= set(has[0]) or sizes != has[1:]:
            form = "the cameras {}, {} numbers of state and {} of action".format
            needs = form(description.cameras, *sizes)
            raise InputError(f"{name} needs {needs}. Task {task.id} has {form(*has)}.")
    require_extra("learn", "A learned executor")
    return executor_digest(name)


def _executor_digest(name: str, kwargs: dict[str, Any], tasks: Sequence[Task]) -> str | None:
    if not names_an_executor(name):
        return _mover_digest(name, kwargs, tasks, "executor", [SKILLS, FLOW, "CHECKPOINT_FOLDER"])
    if kwargs:
        raise InputError(f"--policy-kwargs is for your own code, not {name}.")
    return learned_executor_digest(name, tasks)


def _mover_digest(
    name: str, kwargs: dict[str, Any], tasks: Sequence[Task], role: str, others: Sequence[str]
) -> str | None:
    """`others` are what else the name could have been. A server has no digest."""
    if is_address(name):
        check_address(name)
        if RemoteOptions.parse(kwargs).preset == "droid" and tasks:
            raise InputError(
                "The preset droid moves joints, so it is for `robomem run` on a robot."
            )
        return None
    if (file := _source_file(name)) is None:
        raise unknown_choice(role, name, [*others, *_MOVERS])
    try:
        return hashlib.sha256(file.read_bytes()).hexdigest()
    except OSError as error:
        raise InputError(f"Cannot read the {role} file {file}: {error.strerror}.") from error


def _checkpoint_digest(name: str, memory: dict[str, Any], tasks: Sequence[Task]) -> str:
    description = describe_planner(name, memory)
    for task, camera in product(tasks, description.cameras):
        if camera not in CAMERAS_BY_ARMS[task.arms]:
            problem = unknown_choice("camera", camera, CAMERAS_BY_ARMS[task.arms])
            raise InputError(f"{name} does not fit task {task.id}. {problem}")
    return planner_digest(name, description)


def _source_file(name: str) -> Path | None:
    if name in BUILT_IN:  # `random` is a module too
        return None
    source, _ = source_and_factory(name)
    if source.endswith(".py"):
        return Path(source)
    search_working_directory()
    try:
        module = find_spec(source) if all(map(str.isidentifier, source.split("."))) else None
    except Exception as error:  # finding a module imports the packages above it
        raise InputError(f"Cannot import {source}: {type(error).__name__}: {error}") from error
    return Path(str(module.origin)) if module and module.has_location else None
