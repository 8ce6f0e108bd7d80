"""The server's resident memory over many episodes, and whether a slow call keeps its connection.

    python benchmarks/serving.py [--episodes 200] [--slow 60]

The server runs `predimem` in a process of its own. Every episode is a new connection. Linux only.
"""

import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import tyro
from websockets.sync.client import connect

from robomem.clients.openpi_wire import pack, unpack
from robomem.core.conventions import Array
from robomem.jobs.progress import track
from robomem.tasks.env import TaskEnv

_OBSERVATIONS, _WARM_UP = 20, 10


class Sleeper:
    def act(self, observation: dict[str, Any]) -> Array:
        time.sleep(observation.get("sleep", 0))
        return np.zeros((5, 7))


def resident_mib(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def episode(address: str, frames: list[bytes]) -> None:
    # The library's defaults, as in openpi-client: it hangs up if a ping waits 20 s for its answer.
    with connect(address, proxy=None, compression=None) as connection:
        connection.recv()
        for frame in frames:
            connection.send(frame)
            unpack(connection.recv())


def main(episodes: int = 200, slow: float = 60.0) -> None:
    with TaskEnv("12") as env:
        observation = env.reset(seed=0)[0]
    frames = [pack(observation)] * _OBSERVATIONS
    options = ["--policy", "predimem", "--executor", f"{__file__}:Sleeper", "--port", "0"]
    options.append("--reset-on-connect")
    command = [sys.executable, "-m", "robomem", "serve", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address, sizes = server.stdout.readline().split()[-1], []
            for _ in track(range(_WARM_UP + episodes), "episodes", _WARM_UP + episodes):
                episode(address, frames)
                sizes.append(resident_mib(server.pid))
            first, last = sizes[_WARM_UP - 1], sizes[-1]
            print(f"{first:.0f} MiB, and {last:.0f} after {episodes} episodes: {last / first:.3f}x")
            episode(address, [pack(observation | {"sleep": slow}), frames[0]])
            print(f"A call of {slow:g} s kept its connection.")
        finally:
            server.kill()


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
