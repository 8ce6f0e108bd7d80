import hashlib

import numpy as np
import pytest
from scipy import ndimage

import robomem
from robomem.data.formats import open_dataset
from robomem.sim.looks.look import Sensor
from robomem.sim.looks.sensor import exposed_and_blurred, with_noise
from robomem.tasks.env import TaskEnv

PICTURE = np.random.default_rng(0).integers(256, size=(100, 100, 3), dtype=np.uint8)
GREY = np.full((96, 96, 3), 128, np.uint8)


def test_exposure_and_blur_are_what_they_say():
    found = exposed_and_blurred(PICTURE, Sensor(exposure=1.5, blur=2))
    expected = 1.5 * ndimage.uniform_filter(PICTURE.astype(float), (5, 5, 1), mode="nearest")
    assert np.abs(found - expected.clip(0, 255)).max() < 2


def test_noise_has_its_deviation_and_is_new_for_each_seed_camera_and_step():
    keys = [(0, "scene", 0), (1, "scene", 0), (0, "wrist", 0), (0, "scene", 1)]
    frames = [with_noise(GREY, Sensor(noise=8, seed=seed), *key).ravel() for seed, *key in keys]
    assert np.mean(frames) == pytest.approx(128, abs=0.1)
    assert np.std(frames, axis=1) == pytest.approx(8, rel=0.02)
    assert np.abs(np.corrcoef(frames) - np.eye(4)).max() < 0.03
    assert with_noise(0 * GREY, Sensor(noise=8), "scene", 0).max() < 40  # it does not wrap round


def test_every_processor_gives_these_pixels():
    sensor = Sensor(exposure=0.53, blur=0.71, noise=6.3, seed=7)
    frame = with_noise(exposed_and_blurred(PICTURE, sensor), sensor, "scene", 12)
    assert hashlib.sha256(frame.tobytes()).hexdigest()[:12] == "d22c82f8c680"


def test_a_store_redraws_the_noise_that_was_seen_live(tmp_path):
    (look := tmp_path / "mine.yaml").write_text("sensor: {noise: [5, 9], blur: 1}")
    robomem.generate(tasks="25", episodes=1, split=look, workers=1, out=tmp_path / "store")
    store = open_dataset(tmp_path / "store", image_size=32)
    episode = store[0]
    with TaskEnv("25", image_size=32, split=look) as env:
        live = [env.reset(seed=episode.seed)[0]]
        live += [env.step(action)[0] for action in episode.executed_actions[:3]]
    redrawn = store.views(0, ["scene"], [0, 3])["scene"]
    assert np.array_equal(redrawn, [live[step]["observation/image"] for step in (0, 3)])
