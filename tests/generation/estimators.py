"""Grasp estimators of the kind that a user plugs in."""

import os

from robomem.skills.antipodal import antipodal_grasps


def one_sided():
    """Finds no grasp on one plate, so about half of all seeds fail."""

    def estimate(cloud, target, rng):
        grasps = antipodal_grasps(cloud, target, rng)
        return [grasp for grasp in grasps if grasp.position[1] > 0]

    return estimate


def needs_a_licence():
    def estimate(cloud, target, rng):
        if not os.environ.get("ESTIMATOR_LICENCE"):
            raise RuntimeError("no licence")
        return antipodal_grasps(cloud, target, rng)

    return estimate
