"""The default estimator, on shapes whose grasps are known, with no simulator."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from robomem.skills.antipodal import antipodal_grasps
from robomem.skills.grasps import Grasp
from robomem.skills.gripper import collides
from robomem.skills.point_cloud import PointCloud
from robomem.skills.surface import complete_surface

CAMERA = np.array([0.8, 0.3, 0.9])
STEP = 0.003
DOWN = np.diag([1.0, -1.0, -1.0])


def span(low, high):
    return np.linspace(low, high, max(round((high - low) / STEP), 0) + 1)


def grid(xs, ys, zs):
    return np.stack(np.meshgrid(xs, ys, zs), axis=-1).reshape(-1, 3)


def facing_camera(points, normals):
    return points[((CAMERA - points) * normals).sum(axis=1) > 0]


def box(length, width, height, yaw=0.0, at=(0, 0, 0)):
    """The faces that the camera sees."""
    spans = span(-length / 2, length / 2), span(-width / 2, width / 2), span(0, height)
    turn = Rotation.from_euler("z", yaw)
    faces = []
    for axis in range(3):
        for end, sign in ((0, -1), (-1, 1)):
            face = grid(*(s[[end]] if index == axis else s for index, s in enumerate(spans)))
            faces.append(facing_camera(turn.apply(face) + at, turn.apply(sign * np.eye(3)[axis])))
    return np.concatenate(faces)


def cylinder(radius, bottom, top):
    angles, _, heights = grid(span(0, 2 * math.pi * radius) / radius, [0], span(bottom, top)).T
    normals = np.column_stack((np.cos(angles), np.sin(angles), 0 * angles))
    side = facing_camera(radius * normals + heights[:, None] * [0, 0, 1], normals)
    lid = grid(span(-radius, radius), span(-radius, radius), [top])
    return np.concatenate((side, lid[np.hypot(lid[:, 0], lid[:, 1]) <= radius]))


def cloud_of(points):
    return PointCloud(points, np.broadcast_to(CAMERA, points.shape))


def estimate(target, *obstacles, seed=0):
    table = grid(span(-0.15, 0.15), span(-0.15, 0.15), [0])
    points = np.concatenate((target, table, *obstacles))
    mask = np.arange(len(points)) < len(target)
    return antipodal_grasps(cloud_of(points), mask, np.random.default_rng(seed))


def degrees_between_lines(first, second):
    return math.degrees(math.acos(min(abs(np.dot(first, second)), 1)))


def test_a_depth_image_of_a_floor_becomes_points_on_it():
    # From a metre up, 90 degrees span two metres, so the four pixel centres are 0.5 m off centre.
    keep = np.array([[True, True], [False, True]])
    cloud = PointCloud.from_depth(np.ones((2, 2)), keep, np.array([3.0, 0, 1]), np.eye(3), 90)
    expected = [[2.5, 0.5, 0], [3.5, 0.5, 0], [3.5, -0.5, 0]]
    np.testing.assert_allclose(cloud.points, expected, atol=1e-12)
    np.testing.assert_array_equal(cloud.viewpoints, [[3, 0, 1]] * 3)


def test_the_unseen_side_of_a_cylinder_is_completed_with_outward_normals():
    surface = complete_surface(cloud_of(cylinder(0.03, 0, 0.08)), np.random.default_rng(0))
    far_side = (surface.points[:, 0] < -0.02) & (np.abs(surface.points[:, 2] - 0.04) < 0.025)
    radial = surface.points[far_side] * [1, 1, 0]
    radii = np.linalg.norm(radial, axis=1)
    assert far_side.sum() > 50
    np.testing.assert_allclose(radii, 0.03, atol=0.002)
    assert ((surface.normals[far_side] * radial).sum(axis=1) / radii).min() > 0.95


@pytest.mark.parametrize("yaw", np.radians([0, 25, 70, 90, 140]))
def test_a_box_is_taken_from_above_across_its_narrow_side(yaw):
    best = estimate(box(0.066, 0.04, 0.05, yaw, at=(0.02, -0.03, 0)))[0]
    np.testing.assert_allclose(best.position, [0.02, -0.03, 0.029], atol=0.007)
    np.testing.assert_allclose(best.rotation.T @ best.rotation, np.eye(3), atol=1e-9)
    assert np.linalg.det(best.rotation) > 0
    assert best.rotation[2, 2] < -0.99
    assert degrees_between_lines(best.rotation[:, 1], [-math.sin(yaw), math.cos(yaw), 0]) < 4


def test_a_bottle_is_taken_by_the_neck_with_little_yaw():
    best = estimate(np.concatenate((cylinder(0.028, 0, 0.1), cylinder(0.017, 0.1, 0.145))))[0]
    np.testing.assert_allclose(best.position, [0, 0, 0.124], atol=0.006)
    assert degrees_between_lines(best.rotation[:, 1], [0, 1, 0]) < 25


def test_a_wall_beside_the_narrow_side_turns_the_hand():
    target, wall = box(0.06, 0.04, 0.05), box(0.2, 0.01, 0.05, at=(0, 0.045, 0))
    grasps = estimate(target, wall)
    assert grasps
    assert all(degrees_between_lines(grasp.rotation[:, 1], [1, 0, 0]) < 10 for grasp in grasps)


def test_a_shelf_overhead_leans_the_approach():
    shelf = grid(span(-0.15, 0.02), span(-0.15, 0.15), [0.17])
    approach = estimate(box(0.05, 0.04, 0.06), shelf)[0].rotation[:, 2]
    assert approach[0] < -0.3  # it comes in from +x, where the shelf ends


@pytest.mark.parametrize(
    "target",
    [box(0.1, 0.09, 0.09), np.empty((0, 3)), grid(span(0, 0.06), [0], [0.03])],
    ids=["too wide", "unseen", "a line"],
)
def test_what_cannot_be_grasped_gets_no_grasp(target):
    assert estimate(target) == []


def test_an_estimate_depends_on_the_generator_alone():
    target = box(0.08, 0.04, 0.05)
    first, again, other = (estimate(target, seed=seed)[0].position for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("point", "hits"),
    [
        ((0, 0.03, 0), False),  # between the fingers
        ((0, 0.045, 0), True),  # a finger
        ((0, 0.045, -0.03), False),  # below its tip
        ((0, 0.09, 0.04), True),  # the palm
        ((0.045, 0, 0.04), False),  # beside it
        ((0.045, 0, 0.15), True),  # the wrist
    ],
)
def test_the_gripper_takes_the_room_of_the_panda_hand(point, hits):
    assert collides(Grasp(np.zeros(3), DOWN), np.array([point])) is hits
