"""A user's robot, with LeRobot's interface."""

import numpy as np


class MyRobot:
    def __init__(self, start, calibrated):
        assert calibrated is True
        self.observation_features = {"elbow.pos": float, "front": (64, 64, 3)}
        self.action_features = {"elbow.pos": float, "wheel.vel": float}
        self.elbow, self.is_connected = start, False

    def connect(self, calibrate=True):
        self.is_connected = True

    def get_observation(self):
        return {"elbow.pos": self.elbow, "front": np.zeros((64, 64, 3), np.uint8)}

    def send_action(self, action):
        self.elbow = action["elbow.pos"]
        return action

    def disconnect(self):
        self.is_connected = False
