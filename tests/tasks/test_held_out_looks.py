"""What training's augmentation makes of the split `varied` never reaches a test split."""

import math

import numpy as np
import pytest
import torch

from robomem.sim.scene import CAMERA_AIM
from robomem.tasks.conditions import Conditions
from robomem.tasks.env import TaskEnv
from robomem.training import augmentation

VARIED = Conditions.parse("varied").pools
ZOOM = augmentation._MOST_ZOOM
SHIFT = augmentation._MOST_SHIFT / (1 - ZOOM)


def covered(camera):
    """For each number of a viewpoint, the range that training shows or imitates."""
    with TaskEnv("12", cameras=False) as env:
        position, _, field = env.sim.cameras.pose(camera)
    pool = getattr(VARIED, f"{camera}_camera")
    ranges = {name: np.array(ends[0]) for name, ends in pool}
    distance = math.dist(position, CAMERA_AIM)
    half = math.tan(math.radians(field / 2))
    views = np.tan(np.radians(field + ranges["widen"]) / 2) / half
    scales = views * (1 + ranges["back"] / distance) * (1 - ZOOM, 1 + ZOOM)
    swing = np.array([-1, 1]) * math.degrees(math.atan(2 * SHIFT * half))
    return ranges | {
        "pan": ranges["pan"] + swing,
        "tilt": ranges["tilt"] + swing,
        "roll": ranges["roll"] + np.array([-1, 1]) * math.degrees(augmentation._MOST_TURN),
        "back": (scales - 1) * distance,
        "widen": 2 * np.degrees(np.arctan(scales * half)) - field,
    }


def overlapping(conditions, camera):
    training = covered(camera)
    return {
        name
        for name, ranges in getattr(conditions.pools, f"{camera}_camera")
        for low, high in ranges
        if (low, high) != (0, 0) and low <= training[name][1] and training[name][0] <= high
    }


@pytest.mark.parametrize("camera", ["scene", "wrist"])
def test_no_range_of_the_test_cameras_is_shown_or_imitated_in_training(camera):
    assert overlapping(Conditions.parse("unseen"), camera) == set()
    first_version = Conditions.model_validate({"split": "unseen"})
    assert overlapping(first_version, camera) >= {"pan", "tilt", "roll", "widen"}


def test_training_has_no_sensor_and_changes_exposure_by_less_than_the_split_does():
    assert VARIED.sensor is None
    torch.manual_seed(0)
    gains = augmentation._gains(torch.empty(10_000, 3, 1, 1)).log().mean(1).exp()
    least, most = np.quantile(gains, [0.02, 0.98])  # its colour cast has no bound
    pool = Conditions.parse("sensor").pools.sensor
    assert all(high < least or most < low for low, high in pool.exposure)
    assert min(np.min(pool.blur), np.min(pool.noise)) > 0
