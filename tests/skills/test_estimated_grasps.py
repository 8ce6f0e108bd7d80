"""Estimated grasps in the simulator."""

from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from robomem.sim.scene import Fixture
from robomem.sim.simulation import Simulation
from robomem.skills.antipodal import antipodal_grasps
from robomem.skills.estimated_grasps import EstimatedGrasps
from robomem.skills.grasps import Grasp, KnownGrasps
from robomem.skills.primitives import Skills

STARTS = {"butter": (0.08, -0.22), "wine": (-0.05, 0.1), "cookies": "top drawer"}


@pytest.fixture(scope="module")
def scene():
    drawers = Fixture(kind="drawers", at=(-0.05, 0.35), facing="left")
    with closing(Simulation({"drawers": drawers}, list(STARTS))) as sim:
        yield sim


@pytest.fixture
def sim(scene):
    scene.reset(STARTS, (), np.random.default_rng(50))
    return scene


def rng():
    return np.random.default_rng(0)


def pick(sim, name, grasps):
    skills = Skills(sim, sim.arm, grasps, rng())
    for action in skills.pick(sim.items[name]):
        sim.step(action)
    return [attempt.succeeded for attempt in skills.grasp_log]


def test_the_masked_points_lie_on_the_item_and_the_robot_is_left_out(sim):
    seen = []

    def record(cloud, target, rng):
        seen.append((cloud, target))
        return []

    butter = sim.items["butter"]
    assert EstimatedGrasps(record).grasp(sim, butter, rng()) is None
    [(cloud, target)] = seen
    local = (cloud.points[target] - butter.position) @ butter.rotation
    np.testing.assert_allclose((np.abs(local) - butter.half_size).max(axis=1), 0, atol=0.001)
    assert len(np.unique(cloud.viewpoints[target], axis=0)) == 2
    assert np.linalg.norm(cloud.points - sim.arm.position, axis=1).min() > 0.08


@pytest.mark.parametrize("name", ["butter", "wine"])
def test_an_estimate_is_near_the_grasp_from_the_true_pose(sim, name):
    estimated = EstimatedGrasps().grasp(sim, sim.items[name], rng())
    known = KnownGrasps(0, 0).grasp(sim, sim.items[name], rng())
    assert np.linalg.norm(estimated.position - known.position) < 0.01
    assert (estimated.rotation * known.rotation).sum(axis=0).min() > 0.9


def test_no_true_pose_or_size_is_read(sim):
    """Stand-ins that offer only images, camera poses and ids give the same grasp."""
    expected = EstimatedGrasps().grasp(sim, sim.items["butter"], rng())
    senses = SimpleNamespace(
        snapshot=lambda: None,
        model=SimpleNamespace(body_rootid=sim.model.body_rootid, geom_bodyid=sim.model.geom_bodyid),
        arms=[SimpleNamespace(root=sim.arm.root, base=sim.arm.base)],
        cameras=SimpleNamespace(
            names=sim.cameras.names,
            show=lambda snapshot: None,
            geoms_and_depth=sim.cameras.geoms_and_depth,
            pose=sim.cameras.pose,
        ),
    )
    blind = EstimatedGrasps().grasp(senses, SimpleNamespace(body=sim.items["butter"].body), rng())
    np.testing.assert_array_equal(blind.position, expected.position)
    np.testing.assert_array_equal(blind.rotation, expected.rotation)


def test_an_item_in_a_shut_drawer_gets_no_grasp(sim):
    assert EstimatedGrasps().grasp(sim, sim.items["cookies"], rng()) is None


@pytest.mark.parametrize("name", ["butter", "wine"])
def test_an_estimated_grasp_lifts_the_item(sim, name):
    assert pick(sim, name, EstimatedGrasps()) == [True]
    assert sim.held is sim.items[name]


def test_a_miss_is_retried_with_a_fresh_estimate(sim):
    errors = iter([0.08, 0.0])

    def too_high_at_first(cloud, target, rng):
        best = antipodal_grasps(cloud, target, rng)[0]
        return [Grasp(best.position + np.array([0, 0, next(errors)]), best.rotation)]

    assert pick(sim, "butter", EstimatedGrasps(too_high_at_first)) == [False, True]
