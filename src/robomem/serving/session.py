"""The driver that runs an agent for a client: one agent, and so one memory, to a connection."""

import math
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

from robomem.agent.agent import Agent
from robomem.agent.clock import Clock, PartThread
from robomem.agent.parts.presets import Preset, images_from_preset
from robomem.agent.settings.agent_settings import AgentSettings
from robomem.agent.settings.policies import Server
from robomem.agent.surroundings import Surroundings
from robomem.agent.views import IMAGE_SIZE, GivenObservation
from robomem.clients.openpi_wire import ELAPSED_KEY, METADATA_KEY, RESET_KEY
from robomem.core.conventions import CONTROL_HZ, PROMPT_KEY, Observation
from robomem.core.errors import InputError, RobomemError
from robomem.core.observations import entry_of, observation_key
from robomem.serving.relay import Relay, RelayChoice

LONGEST_INTERVAL = 10.0  # seconds; the planner is stepped through all of it
LONGEST_PROMPT = 10_000  # characters
INTERVAL, TIMEOUT = 0.25, 120.0


@dataclass(frozen=True)
class ServingOptions:
    interval: float = INTERVAL  # seconds between observations that do not state it
    preset: Preset = "robomem"
    cameras: Mapping[str, str] = field(default_factory=dict)  # the planner's names: clients' keys
    timeout: float = TIMEOUT  # seconds for one call
    concurrent: bool = False
    reset_after: float = math.inf  # seconds of silence
    reset_on_new_prompt: bool = False

    def __post_init__(self) -> None:
        _check_interval("--interval", self.interval)
        if not 0 < self.timeout < math.inf or not self.reset_after > 0:
            raise InputError("--timeout and --reset-after must be above 0 seconds.")


class ServedAgent:
    """What connections share: the settings, which load weights once, and a turn at using them."""

    def __init__(self, settings: AgentSettings, options: ServingOptions) -> None:
        if isinstance(settings.policy, Server):
            settings = replace(
                settings, policy=RelayChoice(name=settings.policy.name, server=settings.policy)
            )
        self.settings, self.options, self._turn = settings, options, threading.Lock()
        # Made here, so that loading is not timed and fails now, not at every connection.
        with closing(self.new_agent()) as agent:
            assert agent.acting
            policy = agent.acting.policy
            size = policy.asked_size if isinstance(policy, Relay) else agent.acting.view.image_size
            about = {
                "version": 1,
                "image_size": size if isinstance(policy, Relay) else size or IMAGE_SIZE,
                "reads_subtasks": agent.acting.view.subtasks or bool(settings.planner),
                "sensors": list(agent.sensors),
            }
        self.metadata = {METADATA_KEY: about}

    def new_agent(self) -> Agent:
        return Agent.from_settings(self.settings, Surroundings())

    def turn(self, *parts: Any) -> AbstractContextManager[Any]:
        """Calls of code that may share a model between connections are made one at a time."""
        is_free = self.options.concurrent or all(one.is_thread_safe for one in parts if one)
        return nullcontext() if is_free else self._turn

    def planner_view(self, message: Observation) -> Observation:
        cameras = self.options.cameras.items()
        renamed = {observation_key(camera): entry_of(message, key) for camera, key in cameras}
        return images_from_preset(self.options.preset, message) | renamed


class Session:
    """One connection's episodes. Its parts run on a thread of their own, so a call can time out."""

    def __init__(self, served: ServedAgent) -> None:
        self._served, self._options, self._thread = served, served.options, PartThread("session")
        settings = served.settings
        self._planning_parts, self._acting_parts = (
            (settings.planner, settings.memory),
            (settings.policy, None if settings.planner else settings.memory),
        )
        self._all_parts = *self._planning_parts, *self._acting_parts
        self._agent: Agent | None = None
        self._prompt, self._answered_at, self._is_stuck = "", -math.inf, False

    def infer(self, message: Observation) -> dict[str, Any]:
        elapsed = _check_interval(ELAPSED_KEY, message.pop(ELAPSED_KEY, self._options.interval))
        prompt = _checked_prompt(message)
        begins = self._begins_episode(prompt) | bool(message.pop(RESET_KEY, False))
        agent = self._agent = self._agent or self._call(self._all_parts, self._served.new_agent)
        if begins:
            self._call(self._all_parts, agent.reset)
            self._seconds, self._steps = 0.0, 0
        else:
            self._seconds += elapsed
        agent.sense(GivenObservation(message))
        subtask = None
        if agent.planning:
            subtask = self._call(self._planning_parts, self._plan, agent, message)
        assert agent.acting
        ask = agent.acting.whole_chunk, GivenObservation(message), subtask, self._due_step
        reply = {"actions": self._call(self._acting_parts, *ask), "subtask": agent.subtask}
        if isinstance(relay := agent.acting.policy, Relay):
            reply = relay.reply | ({"subtask": subtask} if subtask else {})
        self._prompt, self._answered_at = prompt, time.monotonic()
        return reply

    def close(self) -> None:
        try:
            if self._agent and not self._is_stuck:
                self._call(self._all_parts, self._agent.close)
        finally:
            self._thread.close()

    def _begins_episode(self, prompt: str) -> bool:
        silence, options = time.monotonic() - self._answered_at, self._options
        is_new_prompt = options.reset_on_new_prompt and prompt != self._prompt
        return silence >= options.reset_after or is_new_prompt

    @property
    def _due_step(self) -> int:
        return math.floor(self._seconds * CONTROL_HZ + 0.5)

    def _plan(self, agent: Agent, message: Observation) -> str:
        assert agent.planning
        seen = GivenObservation(self._served.planner_view(message))
        while self._steps <= self._due_step:  # this observation stands in for those between
            agent.planning.step(seen)
            self._steps += 1
        return agent.subtask

    def _call(self, parts: tuple[Any, ...], function: Callable[..., Any], *arguments: Any) -> Any:
        with self._served.turn(*parts):
            answer = self._thread.submit(function, *arguments)
            if not Clock().is_done_within(answer, self._options.timeout):
                self._is_stuck = True
                raise RobomemError(f"The policy took longer than {self._options.timeout:g} s.")
            return answer.result()


def _check_interval(name: str, seconds: object) -> float:
    try:
        if 0 <= (value := float(seconds)) <= LONGEST_INTERVAL:  # type: ignore[arg-type]
            return value
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name} must be 0 to {LONGEST_INTERVAL:g} seconds, not {seconds!r:.40}.")


def _checked_prompt(message: Observation) -> str:
    if not isinstance(prompt := message.get(PROMPT_KEY), str):
        raise InputError(f"The observation needs text under {PROMPT_KEY!r}.")
    if len(prompt) > LONGEST_PROMPT:
        raise InputError(f"The prompt has {len(prompt)} characters. The limit is {LONGEST_PROMPT}.")
    return prompt
