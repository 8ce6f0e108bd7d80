import mujoco
import numpy as np
import pytest
from driving import driving
from scipy.spatial.transform import Rotation

from robomem.sim.arm import Arm
from robomem.sim.geometry import product, quaternion_of, rotated, rotation_by, turn_between, turned
from robomem.sim.panda import add_panda
from robomem.sim.scene import _empty_spec
from robomem.tasks.catalog import select_tasks
from robomem.tasks.scene import simulation_of

# robosuite's Panda under RoboMemArena: millimetres after ten full actions, and once it has stopped.
PUBLISHED_RESPONSE = [
    (0, 1, 102.9, 131.1),
    (0, -1, -103.9, -133.2),
    (1, 1, 120.0, 132.2),
    (1, -1, -120.0, -132.2),
    (1, 0.5, 60.0, 65.8),
    (1, 0.1, 11.6, 12.5),
    (1, 5, 120.0, 132.2),
    (2, 1, 117.7, 129.6),
    (2, -1, -122.1, -134.5),
]


def push(driver, axis, amount, steps=10):
    for _ in range(steps):
        driver.step(np.eye(7)[axis] * amount)


@pytest.mark.parametrize(("axis", "amount", "moving", "stopped"), PUBLISHED_RESPONSE)
def test_translation_matches_the_published_robot(axis, amount, moving, stopped):
    with driving("25") as driver:
        start = driver.sim.arm.position.copy()
        push(driver, axis, amount)
        assert 1000 * (driver.sim.arm.position - start)[axis] == pytest.approx(moving, rel=0.2)
        driver.wait(10)
        moved = 1000 * (driver.sim.arm.position - start)
        assert moved[axis] == pytest.approx(stopped, rel=0.2)
        assert np.abs(np.delete(moved, axis)).max() < 1


@pytest.mark.parametrize("axis", range(3))
def test_rotation_is_about_world_axes_and_leaves_the_hand_in_place(axis):
    with driving("25") as driver:
        arm = driver.sim.arm
        before = arm.state()
        push(driver, 3 + axis, 1)
        driver.wait(10)
        turn = Rotation.from_rotvec(arm.state()[3:6]) * Rotation.from_rotvec(before[3:6]).inv()
        assert turn.as_rotvec() == pytest.approx(np.eye(3)[axis], abs=0.02)
        assert arm.position == pytest.approx(before[:3], abs=0.002)


def test_the_start_is_the_published_pose():
    with driving("25") as driver:
        state = driver.sim.arm.state()
        assert state[:3] == pytest.approx([-0.0585, 0, 0.6713], abs=0.005)
        published = Rotation.from_quat([0.9996, 0.0002, -0.0284, 0])
        assert (Rotation.from_rotvec(state[3:6]) * published.inv()).magnitude() < 0.03
        assert state[6:] == pytest.approx([0.04, -0.04], abs=0.002)


def test_the_gripper_closes_opens_and_holds_at_zero():
    with driving("25") as driver:
        fingers = driver.sim.arm.fingers
        driver.wait(4, grip=1)
        driver.wait(20)
        assert fingers.sum() == pytest.approx(0.041, abs=0.003)
        driver.wait(10, grip=0.2)
        assert fingers.sum() < 0.008
        driver.wait(12, grip=-1)
        assert fingers.sum() > 0.072


def test_pressing_on_the_table_neither_breaks_through_nor_winds_up():
    with driving("25") as driver:
        push(driver, 2, -1, steps=100)
        low = driver.sim.arm.position[2]
        assert low > 0.415
        push(driver, 2, 1, steps=8)
        assert driver.sim.arm.position[2] > low + 0.04


def test_a_scene_can_hold_two_arms_that_move_apart():
    spec = _empty_spec()
    add_panda(spec, "left", -0.4)
    add_panda(spec, "right", 0.4)
    model = spec.compile()
    data = mujoco.MjData(model)
    left, right = Arm(model, data, "left"), Arm(model, data, "right")
    for _ in range(10):
        mujoco.mj_forward(model, data)
        left.command(np.eye(7)[2])
        right.command(np.zeros(7))
        mujoco.mj_step(model, data, nstep=10)
    assert left.distance_from_rest > 0.1
    assert right.distance_from_rest < 0.001


def test_rotation_helpers_agree_with_scipy():
    for first, second in zip(Rotation.random(50, rng=0), Rotation.random(50, rng=1), strict=True):
        vector, matrix, other = first.as_rotvec(), first.as_matrix(), second.as_matrix()
        assert rotation_by(vector) == pytest.approx(matrix)
        assert turn_between(matrix, other) == pytest.approx((first * second.inv()).as_rotvec())
        both = Rotation.from_quat(turned(quaternion_of(other), *vector), scalar_first=True)
        assert both.as_matrix() == pytest.approx(product(matrix, other))
        assert rotated(other, vector) == pytest.approx(second.apply(vector))


def test_the_controller_agrees_with_its_first_version_which_used_blas():
    (task,), rng = select_tasks(names=["25"]), np.random.default_rng(0)
    sims = [simulation_of(task, physics=version) for version in (1, 2)]
    for sim in sims:
        sim.reset(dict.fromkeys(task.items, "away"), (), np.random.default_rng(0))
    for action in rng.uniform(-1, 1, (6, 7)).repeat(8, axis=0) + 0.3 * np.eye(7)[2]:
        for sim in sims:
            sim.step(action.clip(-1, 1).tolist())
    assert sims[0].snapshot() == pytest.approx(sims[1].snapshot(), abs=1e-9)
