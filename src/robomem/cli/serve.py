"""`robomem serve`."""

from typing import Annotated

import tyro

from robomem.cli.common import MEMORY_EXAMPLE, json_object
from robomem.clients.keys import read_key
from robomem.clients.openpi_client import is_address
from robomem.core.errors import InputError, unknown_choice
from robomem.evaluation.evaluate import require_at_least
from robomem.models.checkpoint import SHIPPED
from robomem.policies.planner_sources import describe_planner, names_a_planner
from robomem.policies.presets import Preset
from robomem.policies.spec import BUILT_IN, SKILLS, policy_spec
from robomem.serving.served_policy import ServedPolicy
from robomem.serving.server import open_server

KEY_VARIABLE = "ROBOMEM_API_KEY"


def main(
    *,
    policy: str,
    executor: str | None = None,
    host: str = "127.0.0.1",
    port: int = 8000,
    interval: Annotated[float, tyro.conf.arg(metavar="SECONDS")] = 0.25,
    preset: Preset = "robomem",
    cameras: Annotated[str, tyro.conf.arg(metavar="JSON")] = "{}",
    connections: int = 16,
    policy_kwargs: Annotated[str, tyro.conf.arg(metavar="JSON")] = "{}",
    planner_hz: float | None = None,
    memory: Annotated[str, tyro.conf.arg(metavar="JSON")] = "{}",
) -> None:
    """Serve a policy over openpi's websocket protocol, with a memory for each connection.

    If the environment variable ROBOMEM_API_KEY is set, clients must send that key.

    Args:
        policy: A learned planner, as in `robomem eval`; FILE.py:FACTORY or MODULE:FACTORY.
        executor: What carries out a planner's subtasks: flow, a checkpoint folder,
            ws://HOST:PORT, FILE.py:FACTORY or MODULE:FACTORY.
        host: The address to listen on.
        port: The port to listen on; 0 takes a free one.
        interval: The time between a client's observations, unless they state it.
        preset: The keys under which clients send the planner's images.
        cameras: Other keys for them, such as {"top": "observation/exterior_image_1_left"}.
        connections: The most clients at one time.
        policy_kwargs: Keyword arguments for your factory, or the options of a ws:// executor.
        planner_hz: How often a planner is called. If left out, once a second.
        memory: Memory settings to use in place of its own, such as {"capacity": 4}.
    """
    require_at_least(1, connections=connections)
    kwargs = json_object("--policy-kwargs", policy_kwargs, '{"checkpoint": "best.pt"}')
    changes = json_object("--memory", memory, MEMORY_EXAMPLE)
    keys = json_object("--cameras", cameras, '{"top": "observation/image"}')
    if (policy in BUILT_IN and policy not in SHIPPED) or executor == SKILLS:
        raise InputError(f"{SKILLS} and the baselines need the simulator, and cannot be served.")
    is_planner = names_a_planner(policy)
    if is_planner and executor is None:
        raise InputError(f"{policy} is a planner, so it needs --executor, such as ws://HOST:PORT.")
    if not is_planner and (keys or preset != "robomem"):
        raise InputError(f"--preset and --cameras are for a planner's images, not {policy}'s.")
    if is_address(executor or policy) and "preset" in kwargs:
        raise InputError("Observations reach the other server as they are, so it takes no preset.")
    for camera in keys:
        if camera not in (known := describe_planner(policy).cameras):
            raise unknown_choice("camera", camera, known)
    spec = policy_spec(
        policy,
        executor or SKILLS,
        kwargs,
        planner_hz=planner_hz,
        planner_delay=0.0 if is_planner else None,  # the client waits for the reply
        memory=changes,
    )
    served = ServedPolicy(spec, interval, preset, {name: str(key) for name, key in keys.items()})
    with open_server(served, host, port, read_key(KEY_VARIABLE), connections) as server:
        print(f"Serving {policy} at ws://{host}:{server.socket.getsockname()[1]}", flush=True)
        server.serve_forever()
