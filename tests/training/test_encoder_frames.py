"""What the encoder is taught, against the pixels themselves."""

from contextlib import closing

import numpy as np
import pytest

from robomem.models.compact.description import METRES_A_UNIT, PROPERTIES
from robomem.tasks.env import TaskEnv
from robomem.training.planner.augmentation import BACKGROUND, Warp, repainted
from robomem.training.planner.scene_facts import SceneFacts


@pytest.fixture(scope="module")
def scene():
    with closing(TaskEnv("4", image_size=96)) as env:
        observation, _ = env.reset(seed=100)
        yield env, observation["observation/image"], SceneFacts(env).read(96)


def test_a_thing_is_where_the_picture_changes_without_it(scene):
    env, image, facts = scene
    without = env.sim.render("scene", 96, env.sim.without(env.sim.snapshot(), ["butter"]))
    down, across = np.nonzero((image != without).any(-1))
    row = facts.names.index("butter")
    np.testing.assert_allclose(96 * facts.points[row, 0], [across.mean(), down.mean()], atol=1)
    place = facts.properties[row, [PROPERTIES.index(axis) for axis in "xy"]]
    np.testing.assert_allclose(
        METRES_A_UNIT * place, env.sim.items["butter"].position[:2], atol=1e-4
    )


def test_nothing_is_taught_of_what_a_shut_drawer_hides(scene):
    _, _, facts = scene
    assert not facts.properties[facts.names.index("cream cheese")].any()
    drawers = [row for row, name in enumerate(facts.names) if name.endswith("drawer")]
    assert not facts.properties[drawers, PROPERTIES.index("filled")].any()


def test_repainting_leaves_the_things_alone(scene):
    _, image, facts = scene
    changed = (repainted(image, facts.regions[0], np.random.default_rng(0)) != image).any(-1)
    assert not changed[facts.regions[0] == 0].any()
    assert changed[facts.regions[0] == BACKGROUND].mean() > 0.95


def test_a_warp_moves_points_with_their_pixels():
    image = np.zeros((96, 96, 3), np.uint8)
    image[18:24, 68:74] = 255
    for seed in range(10):
        warp = Warp(np.random.default_rng(seed))
        down, across = np.nonzero(warp(image)[..., 0])
        moved = 96 * warp.moved(np.float32([71, 21]) / 96)
        np.testing.assert_allclose(moved, [across.mean() + 0.5, down.mean() + 0.5], atol=0.6)
