"""What a server's connections share: the settings, which load weights once, and a turn at them."""

import threading
import warnings
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from robomem.agent.agent import Agent
from robomem.agent.parts.presets import images_from_preset
from robomem.agent.settings.agent_settings import AgentSettings, parse_agent
from robomem.agent.settings.choice import PlainChoice
from robomem.agent.settings.planners import PRIVILEGED_PLANNERS
from robomem.agent.settings.policies import BASELINES, SKILLS, Server
from robomem.agent.surroundings import Surroundings
from robomem.agent.views import IMAGE_SIZE
from robomem.clients.openpi_wire import METADATA_KEY, RESET_KEY
from robomem.core.conventions import Observation
from robomem.core.errors import InputError, unknown_choice
from robomem.core.observations import entry_of, observation_key
from robomem.core.options import keywords
from robomem.serving.options import ServingOptions
from robomem.serving.relay import Relay

EPISODE_ADVICE = (
    f"A client must send {RESET_KEY!r}: true with each episode's first observation. For one that "
    "cannot, such as openpi's own, start the server with --reset-after SECONDS, "
    "--reset-on-new-prompt or --reset-on-connect."
)


class ServedAgent:
    """Makes an agent for each connection. Loading fails here, and not when a client comes."""

    @keywords("policy")
    def __init__(self, options: ServingOptions) -> None:
        settings = _settings_of(options)
        self.settings, self.options, self._turn = settings, options, threading.Lock()
        with closing(self.new_agent()) as agent:
            assert agent.acting
            self._check_cameras(agent)
            self._check_parts_are_new(agent)
            policy, view = agent.acting.policy, agent.acting.view
            is_relay = isinstance(policy, Relay)
            about = {
                "version": 1,
                "image_size": policy.asked_size if is_relay else view.image_size or IMAGE_SIZE,
                "reads_subtasks": view.subtasks or bool(settings.planner),
                "sensors": list(agent.sensors),
                "skips_wait": agent.acting.skips_wait and not settings.planner,
            }
            if fps := getattr(policy, "fps", None):
                about["fps"] = float(fps)
            # A planner or memory here keeps time by the length of the chunks that it has given.
            if agent.acting.replans_on_new_prompt and len(agent.parts) == 1:
                about["replans_on_new_prompt"] = True
        self.metadata = {METADATA_KEY: about}
        remembers = len(agent.parts) > 1 or (hasattr(policy, "reset") and not is_relay)
        self.needs_episode_marks = remembers and not options.says_how_episodes_begin

    def new_agent(self) -> Agent:
        """Its modules stay in `eval()` mode once it is closed, since others may share them."""
        return Agent.from_settings(self.settings, Surroundings(), restores_modes=False)

    def turn(self, *parts: Any) -> AbstractContextManager[Any]:
        """Calls of code that may share a model between connections are made one at a time."""
        is_free = self.options.concurrent or all(one.is_thread_safe for one in parts if one)
        return nullcontext() if is_free else self._turn

    def planner_view(self, message: Observation) -> Observation:
        cameras = self.options.cameras.items()
        renamed = {observation_key(camera): entry_of(message, str(key)) for camera, key in cameras}
        return images_from_preset(self.options.preset, message) | renamed

    def _check_cameras(self, agent: Agent) -> None:
        asked = [view.cameras for view in agent.planning.views] if agent.planning else []
        # A planner of several robots takes any cameras, but reads only theirs.
        description = getattr(self.settings.planner, "description", None)
        known = getattr(description, "camera_sizes", None)
        asked = [tuple(known) if known and cameras is None else cameras for cameras in asked]
        read = dict.fromkeys(camera for cameras in asked for camera in cameras or ())
        for camera in self.options.cameras:
            if None not in asked and camera not in read:
                raise unknown_choice("camera", camera, read)

    def _check_parts_are_new(self, agent: Agent) -> None:
        has_users_code = any(part.code for part in self.settings.parts.values())
        if self.options.connections == 1 or not has_users_code:
            return
        with closing(self.new_agent()) as other:
            for role, name in agent.shared_with(other).items():
                raise InputError(
                    f"{name} gives the same object each time, so clients would share one memory. "
                    f"Make a new {role} at each call, around weights that are loaded once, or "
                    "serve one client at a time with --connections 1."
                )


def _settings_of(options: ServingOptions) -> AgentSettings:
    for name in (options.policy, options.planner, options.executor):
        if name in [*PRIVILEGED_PLANNERS, *BASELINES, SKILLS]:
            raise InputError(f"{name} needs the simulator, and cannot be served.")
    if options.absolute_actions:
        options.refuse(["relative_actions"], "contradicts --absolute-actions. Give one of them")
    settings = parse_agent(options, executors="flow, ws://HOST:PORT, lerobot:NAME or your own")
    if not settings.planner:
        reason = f"is for a planner's images or its `wait`, and {options.policy} has no planner"
        options.refuse(("preset", "cameras", "absolute_actions", "relative_actions"), reason)
        if not settings.memory and options.interval != ServingOptions().interval:
            message = f"--interval does nothing, since {options.policy} has no planner or memory."
            warnings.warn(message, stacklevel=4)
    if isinstance(server := settings.policy, Server):
        return replace(settings, policy=PlainChoice(name=server.name, make=partial(Relay, server)))
    return settings
