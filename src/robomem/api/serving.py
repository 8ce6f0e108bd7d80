"""What `robomem serve` runs."""

import warnings
from typing import Any

from robomem.agent.settings.agent_settings import parse_agent
from robomem.agent.settings.planners import PRIVILEGED_PLANNERS, ModelPlanner
from robomem.agent.settings.policies import SKILLS, Baseline, Skills
from robomem.core.errors import InputError, unknown_choice
from robomem.serving.session import INTERVAL, ServedAgent, ServingOptions


def served_agent(policy: Any, options: ServingOptions, **parts: Any) -> ServedAgent:
    """Check and load an agent for `open_server`. `parts` are the other arguments of `Agent`."""
    if (name := policy or parts.get("planner")) in list(PRIVILEGED_PLANNERS):
        raise InputError(f"{name} needs the simulator, and cannot be served.")
    settings = parse_agent(policy, executors="flow, ws://HOST:PORT or your own", **parts)
    planner = settings.planner
    if isinstance(settings.policy, Skills | Baseline):
        raise InputError(f"{SKILLS} and the baselines need the simulator, and cannot be served.")
    if not planner and (options.cameras or options.preset != "robomem"):
        raise InputError(f"--preset and --cameras are for a planner's images, not {policy}'s.")
    if not planner and options.interval != INTERVAL:
        warnings.warn(f"--interval does nothing, since {policy} has no planner.", stacklevel=2)
    for camera in options.cameras:
        if isinstance(planner, ModelPlanner) and camera not in planner.description.cameras:
            raise unknown_choice("camera", camera, planner.description.cameras)
    return ServedAgent(settings, options)
