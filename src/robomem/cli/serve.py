"""`robomem serve`."""

import math
from typing import Annotated

import tyro

from robomem.agent.parts.presets import Preset
from robomem.api.serving import served_agent
from robomem.cli.common import Json, Seconds, json_object, memory_option
from robomem.clients.keys import read_key
from robomem.evaluation.evaluate import require_at_least
from robomem.serving.server import open_server
from robomem.serving.session import INTERVAL, TIMEOUT, ServingOptions

KEY_VARIABLE = "ROBOMEM_API_KEY"


def main(
    *,
    policy: str | None = None,
    planner: str | None = None,
    executor: str | None = None,
    memory: str | None = None,
    host: str = "127.0.0.1",
    port: int = 8000,
    interval: Annotated[float, tyro.conf.arg(metavar="SECONDS")] = INTERVAL,
    preset: Preset = "robomem",
    cameras: Json = "{}",
    reset_after: Seconds = None,
    reset_on_new_prompt: bool = False,
    connections: int = 16,
    timeout: Annotated[float, tyro.conf.arg(metavar="SECONDS")] = TIMEOUT,
    concurrent: bool = False,
    policy_kwargs: Json = "{}",
    planner_kwargs: Json = "{}",
    planner_hz: float | None = None,
    planner_delay: Seconds = None,
) -> None:
    """Serve an agent over openpi's websocket protocol, with a memory for each connection.

    If the environment variable ROBOMEM_API_KEY is set, clients must send that key.

    Args:
        policy: What gives actions: FILE.py:FACTORY or MODULE:FACTORY. Or a learned planner.
        planner: A learned planner or your own, as in `robomem eval`.
        executor: What carries out a planner's subtasks: flow, a checkpoint folder,
            ws://HOST:PORT, FILE.py:FACTORY or MODULE:FACTORY.
        memory: The planner's memory, as in `robomem eval`.
        host: The address to listen on.
        port: The port to listen on; 0 takes a free one.
        interval: The time between a client's observations, unless they state it.
        preset: The keys under which clients send the planner's images.
        cameras: Other keys for them, such as {"top": "observation/exterior_image_1_left"}.
        reset_after: Begin a new episode when a client has been silent for this long.
        reset_on_new_prompt: Begin a new episode when a client's prompt changes.
        connections: The most clients at one time.
        timeout: A call that takes longer ends its connection, and lets the others go on.
        concurrent: Let connections call your code at the same time. It must be safe for threads.
        policy_kwargs: Arguments for your policy's or executor's factory, or a server's options.
        planner_kwargs: Arguments for your planner's factory.
        planner_hz: How often the planner is called. If left out, once a second.
        planner_delay: Robot time before a reply takes effect. If left out, 0: the client waits.
    """
    require_at_least(1, connections=connections)
    options = ServingOptions(
        interval=interval,
        preset=preset,
        cameras={name: str(key) for name, key in json_object("--cameras", cameras).items()},
        timeout=timeout,
        concurrent=concurrent,
        reset_after=math.inf if reset_after is None else reset_after,
        reset_on_new_prompt=reset_on_new_prompt,
    )
    served = served_agent(
        policy,
        options,
        planner=planner,
        executor=executor,
        memory=memory_option(memory),
        policy_kwargs=json_object("--policy-kwargs", policy_kwargs),
        planner_kwargs=json_object("--planner-kwargs", planner_kwargs),
        planner_hz=planner_hz,
        planner_delay=planner_delay,
    )
    with open_server(served, host, port, read_key(KEY_VARIABLE), connections) as server:
        address = f"ws://{host}:{server.socket.getsockname()[1]}"
        print(f"Serving {policy or planner} at {address}", flush=True)
        server.serve_forever()
