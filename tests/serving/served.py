"""Policies to serve."""

import time
import zlib

import numpy as np


class Counter:
    """Answers with the number of observations since its reset."""

    def reset(self):
        self.seen = 0

    def act(self, observation):
        self.seen += 1
        time.sleep(observation.get("sleep", 0))
        if "fail" in observation:
            raise KeyError("state")
        return np.full((5, 7), self.seen)


class Wanderer:
    """Its actions depend on the prompt and on every pixel."""

    image_size = 96

    def act(self, observation):
        seen = [observation["prompt"].encode(), observation["observation/image"].tobytes()]
        return np.random.default_rng(list(map(zlib.crc32, seen))).uniform(-0.2, 0.2, (5, 7))


class PlannersWanderer(Wanderer):
    """A server asks for images of one size, and this is that of the shipped planners."""

    image_size = 128
