"""Policies as users would write them, some of them faulty."""

import os
import signal
import time
from pathlib import Path

import numpy as np


class Sampler:
    """Draws from NumPy's global generator. Waits at its second episode while `gate` exists."""

    cameras = ()

    def __init__(self, gate=""):
        self.gate, self.episodes = gate, 0

    def reset(self):
        self.episodes += 1
        while self.gate and self.episodes == 2 and Path(self.gate).exists():
            time.sleep(0.05)

    def act(self, observation):
        return np.random.uniform(-1, 1, (4, 7))


class Faulty:
    """Suffers one fault an episode, a few steps in. `log` outlives the worker."""

    cameras = ()

    def __init__(self, log, faults):
        self.log, self.faults = Path(log), faults

    def reset(self):
        with self.log.open("a") as log:
            self.fault = self.faults[log.tell()]
            log.write(".")
        self.steps = 0

    def act(self, observation):
        self.steps += 1
        fault = self.fault if self.steps > 3 else "none"
        if fault == "raise":
            raise ZeroDivisionError("[/bold] <b>oops</b>")
        if fault == "hang":
            time.sleep(600)
        if fault == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        return {"nan": np.full(7, np.nan), "shape": np.zeros(6)}.get(fault, np.zeros(7))
