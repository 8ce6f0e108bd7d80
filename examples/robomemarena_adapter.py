"""Runs a robomem agent inside RoboMemArena's own evaluator, through `robomem serve`.

Copy this file beside that evaluator's policy_adapter.py, and give it as --adapter-spec, with
--adapter-kwargs '{"address": "ws://127.0.0.1:8000"}'. It needs only NumPy, msgpack and websockets
11 or later, and it imports nothing of robomem, whose Python and NumPy may be newer.
"""

from __future__ import annotations

import os
import time
from contextlib import ExitStack
from typing import Any

import msgpack
import numpy as np
from policy_adapter import BasePolicyAdapter
from websockets.exceptions import ConnectionClosed, InvalidMessage
from websockets.sync.client import connect

CONTROL_HZ = 20
SECONDS_BETWEEN_TRIES = 0.2
# The evaluator's other keys hold the true poses of hidden objects.
IMAGES = ("observation/image", "observation/wrist_image")


class ServedAgent(BasePolicyAdapter):
    def __init__(self, address: str = "ws://127.0.0.1:8000", timeout: float = 120) -> None:
        self._address, self._timeout, self._open = address, timeout, ExitStack()

    def reset(self) -> None:
        """Begin each episode on a new connection, and wait for a server that is restarting.

        The evaluator scores an episode in which the adapter raises, and goes on, so one lost
        connection would fail all that follow. An error here ends the evaluation instead.
        """
        self.close()
        self._is_first, self._steps = True, 0
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                return self._connect()
            except (OSError, ConnectionClosed, InvalidMessage) as error:
                if time.monotonic() > deadline:
                    raise RuntimeError(f"No robomem server answers at {self._address}.") from error
                time.sleep(SECONDS_BETWEEN_TRIES)

    def observe(self, obs: dict[str, Any], prompt: str, resize_size: int) -> None:
        self._steps += 1  # only the evaluator knows how much of a chunk it runs

    def infer_actions(self, obs: dict[str, Any], prompt: str, resize_size: int) -> np.ndarray:
        """A connection that is lost in mid-episode is an error: the memory was lost with it."""
        if not self._steps:
            raise RuntimeError("This evaluator never calls `observe`, so it is too old. Update it.")
        message = {key: packed(obs[key]) for key in IMAGES}
        message["observation/state"] = packed(continuous(obs["observation/state"]))
        message["robomem/simulated"] = True  # its state and actions are those of robomem's Panda
        clock = {"robomem/reset": self._is_first, "robomem/elapsed": self._steps / CONTROL_HZ}
        self._is_first, self._steps = False, 0
        self._connection.send(msgpack.packb({**message, **clock, "prompt": prompt}))
        actions = self._receive()["actions"]
        return np.frombuffer(actions[b"data"], actions[b"dtype"]).reshape(actions[b"shape"]).copy()

    def close(self) -> None:
        self._open.close()

    def _connect(self) -> None:
        key = os.environ.get("ROBOMEM_API_KEY")
        headers = {"Authorization": f"Api-Key {key}"} if key else {}
        opened = connect(self._address, additional_headers=headers, compression=None)
        self._connection = self._open.enter_context(opened)
        self._receive()  # the server's description of itself

    def _receive(self) -> dict[str, Any]:
        frame = self._connection.recv(self._timeout)
        if isinstance(frame, str):
            raise RuntimeError(f"robomem serve failed: {frame}")
        return msgpack.unpackb(frame)


def packed(array: np.ndarray) -> dict[bytes, Any]:
    fields = {b"data": array.tobytes(), b"dtype": array.dtype.str, b"shape": array.shape}
    return {b"__ndarray__": True, **fields}


def continuous(state: np.ndarray) -> np.ndarray:
    """The same hand pose, with the rotation vector that robomem's models are trained on."""
    state = np.array(state, np.float64)
    if state[3] < 0:
        state[3:6] *= 1 - 2 * np.pi / np.linalg.norm(state[3:6])
    return state.astype(np.float32)


def build_adapter(**options: Any) -> ServedAgent:
    return ServedAgent(**options)
