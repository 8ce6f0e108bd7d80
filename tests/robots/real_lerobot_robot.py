"""Run by test_real_robot_class.py, in the interpreter that has lerobot and robomem."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from lerobot.robots import Robot, RobotConfig


@RobotConfig.register_subclass("elbow")
@dataclass
class ElbowConfig(RobotConfig):
    pass


class Elbow(Robot):
    config_class, name = ElbowConfig, "elbow"
    observation_features = {"elbow.pos": float, "front": (48, 64, 3)}  # noqa: RUF012
    action_features = {"elbow.pos": float, "wheel.vel": float}  # noqa: RUF012
    is_connected, is_calibrated, position = False, True, 0.0

    def connect(self, calibrate=True):
        self.is_connected = True

    def calibrate(self):
        pass

    def configure(self):
        pass

    def get_observation(self):
        image = np.random.default_rng().integers(256, size=(48, 64, 3), dtype=np.uint8)
        return {"elbow.pos": self.position, "front": image}

    def send_action(self, action):
        self.position = min(action["elbow.pos"], 5.0)  # as a robot's own safety limit would
        return action | {"elbow.pos": self.position}

    def disconnect(self):
        self.is_connected = False


def make():
    return Elbow(ElbowConfig(id="check", calibration_dir=Path("calibration")))
