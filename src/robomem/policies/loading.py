"""Turn a policy's spec into the controller that an episode runner drives."""

import math

from robomem.policies.adapter import AdapterPolicy
from robomem.policies.baselines import IdlePolicy, RandomPolicy
from robomem.policies.controller import Controller
from robomem.policies.dual_system import DualSystem, PromptedPolicy
from robomem.policies.factories import build_policy
from robomem.policies.loop import DualLoop
from robomem.policies.planners import BlindPlanner, LearnedPlanner, OraclePlanner, Planner
from robomem.policies.spec import SKILLS, PolicySpec
from robomem.policies.user_policy import UserPolicy, requested_view
from robomem.skills.executor import SkillsExecutor
from robomem.skills.grasps import KnownGrasps


def load_policy(spec: PolicySpec) -> Controller:
    if spec.executor == SKILLS:
        millimetres, degrees = spec.grasp_noise
        grasps = KnownGrasps(position_noise=millimetres / 1000, angle_noise=math.radians(degrees))
        return DualSystem(_planner(spec), SkillsExecutor(grasps, spec.stalls))
    if spec.name == "idle":
        return IdlePolicy()
    if spec.name == "random":
        return RandomPolicy()
    return PromptedPolicy(_planner(spec), _mover(spec)) if spec.executor else _mover(spec)


def _mover(spec: PolicySpec) -> UserPolicy:
    policy = build_policy(*spec.mover, spec.replan)
    if hasattr(policy, "infer_actions"):
        return AdapterPolicy(policy, spec.replan)
    requested_view(policy)  # fails now, not in every episode
    return UserPolicy(policy, spec.replan)


def _planner(spec: PolicySpec) -> Planner:
    if spec.is_checkpoint:
        return LearnedPlanner(DualLoop.load(spec.name, **spec.loop_options))
    return OraclePlanner() if spec.name == "oracle" else BlindPlanner()
