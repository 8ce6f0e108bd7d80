"""A user's policy, RoboMemArena adapter and grasp estimator."""

import numpy as np

from robomem.skills.grasps import Grasp


class MyPolicy:
    image_size = 64
    cameras = ("scene",)

    def __init__(self, size=7, speed=0.1):
        self.chunk = np.full((10, size), speed)

    def reset(self):
        self.calls = 0

    def act(self, observation):
        assert observation["observation/image"].shape == (64, 64, 3)
        assert observation["observation/state"].dtype == np.float32
        self.calls += 1
        self.subtask = f"call {self.calls}: {observation['prompt'][:15]}"
        return self.chunk / self.calls

    def close(self):
        pass


class Adapter:
    def observe(self, obs, prompt, resize_size):
        assert obs["base_0_rgb"].shape == (resize_size, resize_size, 3)
        assert obs["_raw_obs"]["agentview_image"].shape == (480, 640, 3)

    def infer_actions(self, obs, prompt, resize_size):
        assert obs["robot0_eef_quat"].shape == (4,)
        return np.zeros((10, 7))


def build_adapter():
    return Adapter()


def from_above(cloud, target, rng):
    assert cloud.viewpoints.shape == cloud.points.shape
    points = cloud.points[target]
    top = points[points[:, 2] > points[:, 2].max() - 0.005].mean(axis=0)
    return [Grasp(top - [0, 0, 0.02], np.diag([1.0, -1.0, -1.0]))]


def grasps():
    return from_above
