"""What `robomem serve` runs."""

import warnings

from robomem.agent.settings.agent_settings import parse_agent
from robomem.agent.settings.planners import PRIVILEGED_PLANNERS
from robomem.agent.settings.policies import BASELINES, SKILLS
from robomem.core.errors import InputError
from robomem.core.options import keywords
from robomem.serving.options import ServingOptions
from robomem.serving.served_agent import ServedAgent


@keywords("policy")
def served_agent(options: ServingOptions) -> ServedAgent:
    """Check and load an agent for `open_server`."""
    for name in (options.policy, options.planner, options.executor):
        if name in [*PRIVILEGED_PLANNERS, *BASELINES, SKILLS]:
            raise InputError(f"{name} needs the simulator, and cannot be served.")
    settings = parse_agent(options, executors="flow, ws://HOST:PORT or your own")
    if not settings.planner:
        if options.cameras or options.preset != "robomem" or options.absolute_actions:
            raise InputError(
                "--preset and --cameras are for a planner's images, and --absolute-actions for its "
                f"`wait`. {options.policy} has no planner."
            )
        if not settings.memory and options.interval != ServingOptions().interval:
            message = f"--interval does nothing, since {options.policy} has no planner or memory."
            warnings.warn(message, stacklevel=3)
    return ServedAgent(settings, options)
