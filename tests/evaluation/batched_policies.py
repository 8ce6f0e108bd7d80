"""Parts for the tests of `batch`, in a file that workers can load."""

import os
import random
import signal

import numpy as np


class Wanderer:
    """It remembers, samples and reads its prompt, and its chunks differ in length."""

    image_size, cameras = 16, ("scene",)

    def __init__(self, fault="", at=None):
        self.fault, self.at, self.sizes = fault, at, []

    def act_batch(self, observations, states):
        self.sizes.append(len(observations))
        return [self._chunk(*two) for two in zip(observations, states, strict=True)]

    def _chunk(self, seen, state):
        noise = state.setdefault("noise", np.random.default_rng(state["seed"]))
        state["light"] = state.get("light", 0) + seen["observation/image"].mean() / 2000
        state["calls"] = state.get("calls", 0) + 1
        state["subtask"] = f"call {state['calls']}"
        chunk = noise.uniform(-0.3, 0.3, (noise.integers(2, 9), 7)) + state["light"] % 0.1
        if state["seed"] == self.at and state["calls"] == 2:
            chunk = getattr(self, self.fault)(chunk)
        return chunk + len(seen["prompt"]) % 10 / 100

    def nan(self, chunk):
        return chunk * np.nan

    def fail(self, chunk):
        raise ValueError("a bad episode")

    def crash(self, chunk):
        os.kill(os.getpid(), signal.SIGKILL)


class Gambler:
    """A planner that draws from every global generator, when it is made and at each call."""

    cameras = ()

    def __init__(self):
        self.bias = np.random.randint(100)

    def plan(self, observation):
        import torch

        draw = self.bias + random.randrange(100) + np.random.randint(100)
        subtasks = observation["subtasks"]
        return subtasks[(draw + int(torch.randint(100, ()))) % len(subtasks)]
