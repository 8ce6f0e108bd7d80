"""Turn a policy's spec into the controller that an episode runner drives."""

import math
import sys
import traceback
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from robomem.core.errors import InputError, unknown_choice
from robomem.policies.adapter import AdapterPolicy
from robomem.policies.baselines import IdlePolicy, RandomPolicy
from robomem.policies.controller import Controller
from robomem.policies.dual_system import DualSystem
from robomem.policies.loop import DualLoop
from robomem.policies.planners import BlindPlanner, LearnedPlanner, OraclePlanner, Planner
from robomem.policies.spec import PLANNERS, PolicySpec, search_working_directory
from robomem.policies.user_policy import UserPolicy, requested_view, seed_global_generators
from robomem.skills.executor import SkillsExecutor
from robomem.skills.grasps import KnownGrasps


def load_policy(spec: PolicySpec) -> Controller:
    if spec.name in PLANNERS or spec.is_checkpoint:
        millimetres, degrees = spec.grasp_noise
        grasps = KnownGrasps(position_noise=millimetres / 1000, angle_noise=math.radians(degrees))
        return DualSystem(_planner(spec), SkillsExecutor(grasps, spec.stalls))
    if spec.name == "idle":
        return IdlePolicy()
    if spec.name == "random":
        return RandomPolicy()

    policy = _call_factory(spec)
    if isinstance(policy, type):
        raise InputError(f"{spec.name} returned the class {policy.__name__}, not an instance.")
    if hasattr(policy, "infer_actions"):
        return AdapterPolicy(policy, spec.replan)
    if hasattr(policy, "act"):
        requested_view(policy)  # fails now, not in every episode
        return UserPolicy(policy, spec.replan)
    raise InputError(
        f"{spec.name} returned a {type(policy).__name__}, which has neither "
        "act(observation) nor infer_actions(obs, prompt, resize_size)."
    )


def _planner(spec: PolicySpec) -> Planner:
    if spec.is_checkpoint:
        return LearnedPlanner(DualLoop.load(spec.name, **spec.kwargs))
    return OraclePlanner() if spec.name == "oracle" else BlindPlanner()


def _call_factory(spec: PolicySpec) -> Any:
    source, factory = spec.source_and_factory
    search_working_directory()
    try:
        module = _import_file(Path(source)) if source.endswith(".py") else import_module(source)
        if callable(getattr(module, factory, None)):
            seed_global_generators(0)
            return getattr(module, factory)(**spec.kwargs)
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot load {spec.name}:\n{traceback.format_exc()}".strip()) from error
    defined_there = [
        name
        for name, value in vars(module).items()
        if callable(value) and getattr(value, "__module__", None) == module.__name__
    ]
    raise InputError(f"In {source}: {unknown_choice('factory', factory, defined_there)}")


def _import_file(file: Path) -> ModuleType:
    sys.path.insert(0, str(file.resolve().parent))  # as for a script: it may import its neighbours
    name = f"robomem_user_{file.stem}"  # its own name could be that of a loaded module
    loader = SourceFileLoader(name, str(file.resolve()))
    spec = spec_from_loader(name, loader)
    assert spec is not None
    sys.modules[name] = module = module_from_spec(spec)
    loader.exec_module(module)
    return module
