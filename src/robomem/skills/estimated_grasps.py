"""Grasps estimated from the depth cameras, with no knowledge of an item's pose or size."""

from typing import Protocol

import numpy as np

from robomem.sim.geometry import dot
from robomem.sim.simulation import Simulation
from robomem.sim.things import Item
from robomem.skills.antipodal import antipodal_grasps
from robomem.skills.grasps import Grasp
from robomem.skills.point_cloud import Mask, PointCloud

# Either gives about 3 mm a pixel on the table. Obstacles need only half as fine a grid.
_SCENE_PIXELS, _WRIST_PIXELS = 320, 160
_OBSTACLE_STRIDE = 2
_HALF_TURN = np.array([-1.0, -1.0, 1.0])  # the signs of the axes


class GraspEstimator(Protocol):
    def __call__(self, cloud: PointCloud, target: Mask, rng: np.random.Generator) -> list[Grasp]:
        """Grasps of the points that `target` marks, best first. There may be none."""


class EstimatedGrasps:
    """Takes a new look for every grasp, and uses the estimator's first choice."""

    def __init__(self, estimator: GraspEstimator | None = None) -> None:
        self._estimator: GraspEstimator = estimator or antipodal_grasps

    def grasp(self, sim: Simulation, item: Item, rng: np.random.Generator) -> Grasp | None:
        grasps = self._estimator(*_look(sim, item.body), rng)
        return _facing_outwards(sim, grasps[0]) if grasps else None

    def handle_grasp(self, ideal: Grasp, rng: np.random.Generator) -> Grasp:
        """Handles belong to the furniture, whose geometry is known."""
        return ideal


def _look(sim: Simulation, body: int) -> tuple[PointCloud, Mask]:
    """What the cameras see, less the robot itself, and which of it is this body."""
    model, cameras = sim.model, sim.cameras
    roots = model.body_rootid[model.geom_bodyid]
    is_robot, is_target = np.isin(roots, [arm.root for arm in sim.arms]), model.geom_bodyid == body
    cameras.show(sim.snapshot())
    clouds, masks = [], []
    for camera in cameras.names:
        size = _SCENE_PIXELS if camera == "scene" else _WRIST_PIXELS
        geoms, depth = cameras.geoms_and_depth(camera, size)
        keep = is_target[geoms]
        sparse = np.s_[::_OBSTACLE_STRIDE, ::_OBSTACLE_STRIDE]
        keep[sparse] = ~is_robot[geoms[sparse]]
        keep &= geoms >= 0
        clouds.append(PointCloud.from_depth(depth, keep, *cameras.pose(camera)))
        masks.append(is_target[geoms[keep]])
    return PointCloud.joined(clouds), np.concatenate(masks)


def _facing_outwards(sim: Simulation, grasp: Grasp) -> Grasp:
    """The fingers are alike, so take the half turn that twists the wrist less."""
    outwards = (grasp.position - np.mean([arm.base for arm in sim.arms], axis=0))[:2]
    if dot(grasp.rotation[:2, 0], outwards) >= 0:
        return grasp
    return Grasp(grasp.position, grasp.rotation * _HALF_TURN)
