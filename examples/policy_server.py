"""Serves a policy from an environment in which robomem cannot be installed.

    python policy_server.py my_policy:MyPolicy --port 8000       # in the policy's environment
    robomem eval --policy ws://127.0.0.1:8000 --out runs/mine    # in robomem's

It needs only NumPy, msgpack and websockets 11 or later. The policy has `act(observation)`, and may
have `reset()`. Each episode is a new connection, and connections take turns. A tensor must be
returned as `tensor.detach().float().cpu()`.
"""

from __future__ import annotations

import argparse
import sys
import threading
import traceback
from importlib import import_module
from pathlib import Path
from typing import Any

import msgpack
import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import ServerConnection, serve


def to_array(fields: dict[Any, Any]) -> Any:
    if b"__ndarray__" not in fields:
        return fields
    return np.frombuffer(fields[b"data"], fields[b"dtype"]).reshape(fields[b"shape"]).copy()


def packed(actions: Any) -> dict[bytes, Any]:
    array = np.asarray(actions, np.float64)
    fields = {b"data": array.tobytes(), b"dtype": array.dtype.str, b"shape": array.shape}
    return {b"__ndarray__": True, **fields}


def main(name: str, port: int) -> None:
    sys.path.append(str(Path.cwd()))
    module, _, factory = name.partition(":")
    policy, turn = getattr(import_module(module), factory)(), threading.Lock()

    def play_episode(connection: ServerConnection) -> None:
        connection.send(msgpack.packb({}))  # openpi's protocol begins with the server's metadata
        with turn:
            try:
                if hasattr(policy, "reset"):
                    policy.reset()
                for message in connection:
                    actions = policy.act(msgpack.unpackb(message, object_hook=to_array))
                    connection.send(msgpack.packb({"actions": packed(actions)}))
            except ConnectionClosed:
                pass  # the evaluator was stopped, or gave up waiting
            except Exception:
                connection.send(traceback.format_exc())  # text is an error, for the run's report

    options = {"compression": None, "max_size": 2**24, "origins": [None]}  # refuses web pages
    with serve(play_episode, "127.0.0.1", port, **options) as server:
        print(f"Serving on ws://127.0.0.1:{server.socket.getsockname()[1]}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("policy", help="MODULE:FACTORY")
    parser.add_argument("--port", type=int, default=8000)
    options = parser.parse_args()
    main(options.policy, options.port)
