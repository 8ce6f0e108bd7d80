"""A robot with LeRobot's interface, a policy for it, and a clock that needs no waiting."""

import json
import threading
from pathlib import Path

import numpy as np

from robomem.agent.clock import Clock

ROBOT_FILE = {
    "format": 1,
    "factory": f"{Path(__file__)}:BenchRobot",
    "fps": 30,
    "cameras": {"scene": "front"},
    "state": ["elbow.pos"],
    "actions": {
        "elbow.pos": {"low": -10, "high": 10, "max_step": 2},
        "wheel.vel": {"low": -1, "high": 1, "hold": 0},
    },
}
SHEET = {
    "format": 1,
    "id": "wave",
    "title": "Wave <twice>",
    "seconds": 60,
    "tallies": ["spills"],
    "trials": [{"setup": ["Clear the table."], "prompts": ["Up", "Down"], "stages": ["a", "b"]}],
}


class FakeClock(Clock):
    time = 0.0

    def now(self):
        return self.time

    def sleep_until(self, moment):
        threading.Event().wait(0.001)  # lets other threads run
        self.time = max(self.time, moment)


class BenchRobot:
    observation_features = {"elbow.pos": float, "front": (49, 64, 3)}  # noqa: RUF012
    action_features = {"elbow.pos": float, "wheel.vel": float}  # noqa: RUF012

    def __init__(self, log=None):
        self.log, self.is_connected = log, False
        self.elbow, self.sent, self.readings = 3.0, [], 0

    def connect(self, calibrate=True):
        self.is_connected = True

    def get_observation(self):
        self.readings += 1
        image = np.full((49, 64, 3), 8 * self.readings % 200, np.uint8)
        return {"elbow.pos": self.elbow, "front": image}

    def send_action(self, action):
        assert self.is_connected
        self.elbow = action["elbow.pos"]
        self.sent.append(list(action.values()))
        return action

    def disconnect(self):
        self.is_connected = False
        if self.log:
            Path(self.log).write_text(json.dumps(self.sent))


class Eager:
    """Asks for far more than the limits allow."""

    def __init__(self):
        self.seen = []

    def act(self, observation):
        self.seen.append(observation)
        return [[100, 5]] * 4
