"""A user's memory, planner and policy, written from the release's docs."""

import numpy as np


class EverySecond:
    def __init__(self, capacity):
        self.capacity = capacity

    def reset(self):
        self.kept = []

    def add(self, frame):
        assert frame.in_window and frame.nominated == 0 and frame.number == 2 * frame.seconds
        if frame.seconds % 1 == 0:
            self.kept = [*self.kept, frame][-self.capacity :]

    def recall(self, prompt):
        return self.kept


class Planner:
    cameras, image_size = ("scene",), 32

    def __init__(self, subtask="pick butter"):
        self.subtask = subtask

    def plan(self, observation):
        assert self.subtask in observation["subtasks"]
        observation["frames"][-1].nominated += 1
        return self.subtask


class Policy:
    cameras, image_size = ("scene",), 32

    def __init__(self, size=7, speed=0.1):
        self.chunk = np.full((10, size), speed)

    def act(self, observation):
        return self.chunk

    def act_batch(self, observations, states):
        return [self.chunk for _ in observations]
