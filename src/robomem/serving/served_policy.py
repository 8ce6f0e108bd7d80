"""What the server runs: a policy that is loaded once, and a memory for each connection."""

import math
import threading
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from robomem.clients.openpi_client import is_address
from robomem.clients.openpi_wire import ELAPSED_KEY, METADATA_KEY, RESET_KEY
from robomem.core.conventions import CONTROL_HZ, PROMPT_KEY, Observation
from robomem.core.errors import InputError
from robomem.core.observations import observation_key
from robomem.policies.factories import checked_policy, load_factory
from robomem.policies.loop import DualLoop
from robomem.policies.planner_sources import describe_planner, load_planner
from robomem.policies.presets import Preset, images_from_preset
from robomem.policies.remote_policy import RemoteOptions
from robomem.policies.spec import PolicySpec
from robomem.policies.user_policy import IMAGE_SIZE, as_chunk, requested_view

LONGEST_INTERVAL = 10.0  # seconds; the planner is stepped through all of it


def check_interval(name: str, seconds: object) -> float:
    try:
        if 0 <= (value := float(seconds)) <= LONGEST_INTERVAL:  # type: ignore[arg-type]
            return value
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name} must be 0 to {LONGEST_INTERVAL:g} seconds, not {seconds!r:.40}.")


class ServedPolicy:
    """`cameras` maps a planner's cameras to the clients' keys, where `preset` does not."""

    def __init__(
        self, spec: PolicySpec, interval: float, preset: Preset, cameras: Mapping[str, str]
    ) -> None:
        self.interval = check_interval("--interval", interval)
        self._preset, self._cameras, self._spec = preset, cameras, spec
        # Connections share weights and caches, so they take turns at anything in this process.
        self.turn = threading.Lock()
        if spec.is_checkpoint:
            description = describe_planner(spec.name, spec.kwargs.get("memory"))
            self._planner, self._memory = load_planner(spec.name, description), description.memory
        self._mover, self._arguments = spec.mover
        self._factory = None if is_address(self._mover) else load_factory(self._mover)
        with closing(Session(self)) as trial:  # fails now, not at every connection
            self.metadata = {METADATA_KEY: {"version": 1, "image_size": trial.mover.image_size}}

    def new_loop(self) -> DualLoop | None:
        if not self._spec.is_checkpoint:
            return None
        timing = {name: self._spec.kwargs[name] for name in ("planner_hz", "delay")}
        return DualLoop(self._planner, self._memory, **timing)

    def new_mover(self) -> "_Local | _Upstream":
        if self._factory is None:
            return _Upstream(self._mover, RemoteOptions.parse(self._arguments))
        with self.turn:
            return _Local(checked_policy(self._mover, self._factory(self._arguments)), self.turn)

    def planner_view(self, message: Observation) -> Observation:
        for key in set(self._cameras.values()) - message.keys():
            raise InputError(f"The observation lacks {key!r}. It has: {', '.join(message)}.")
        renamed = {observation_key(camera): message[key] for camera, key in self._cameras.items()}
        return images_from_preset(self._preset, message) | renamed


class Session:
    """One connection's episode."""

    def __init__(self, served: ServedPolicy) -> None:
        self._served, self._loop = served, served.new_loop()
        self.mover = served.new_mover()
        self._seconds: float | None = None  # of the last observation
        self._steps = 0

    def infer(self, message: Observation) -> dict[str, Any]:
        elapsed = check_interval(ELAPSED_KEY, message.pop(ELAPSED_KEY, self._served.interval))
        if not isinstance(message.get(PROMPT_KEY), str):
            raise InputError(f"The observation needs text under {PROMPT_KEY!r}.")
        if message.pop(RESET_KEY, False) or self._seconds is None:
            self._seconds, self._steps = 0.0, 0
            self.mover.reset()
            if self._loop:
                self._loop.reset()
        else:
            self._seconds += elapsed
        if self._loop is None:
            return self.mover.infer(message)
        seen, due = self._served.planner_view(message), math.floor(self._seconds * CONTROL_HZ + 0.5)
        with self._served.turn:
            while self._steps <= due:  # this observation stands in for those between
                self._loop.step(seen)
                self._steps += 1
        subtask = self._loop.subtask
        return self.mover.infer(message | {PROMPT_KEY: subtask}) | {"subtask": subtask}

    def close(self) -> None:
        self.mover.close()


class _Local:
    def __init__(self, policy: Any, turn: threading.Lock) -> None:
        self._policy, self._turn = policy, turn
        self.image_size: int | None = requested_view(policy)[0]

    def reset(self) -> None:
        self._call_if_there("reset")

    def infer(self, message: Observation) -> dict[str, Any]:
        as_adapter = (message, message[PROMPT_KEY], IMAGE_SIZE)
        is_adapter = hasattr(self._policy, "infer_actions")
        if is_adapter:
            self._call_if_there("observe", *as_adapter)
        with self._turn:
            policy = self._policy
            answer = policy.infer_actions(*as_adapter) if is_adapter else policy.act(message)
        subtask = str(getattr(policy, "subtask", None) or "")
        return {"actions": as_chunk(answer), "subtask": subtask}

    def close(self) -> None:
        self._call_if_there("close")

    def _call_if_there(self, method: str, *arguments: Any) -> None:
        if hasattr(self._policy, method):
            with self._turn:
                getattr(self._policy, method)(*arguments)


class _Upstream:
    """Observations and replies pass through as they are, so the client's own keys keep working."""

    def __init__(self, address: str, options: RemoteOptions) -> None:
        self._client, self.image_size = options.client(address), options.image_size
        self.infer, self.close = self._client.infer, self._client.close
        self.reset = self._client.close  # the next observation opens a new connection
