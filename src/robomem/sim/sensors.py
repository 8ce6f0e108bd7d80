"""The simulated sensors. Each is worked out only when it is read, and leaves the physics alone."""

from collections.abc import Callable

import mujoco
import numpy as np

from robomem.core.conventions import Array
from robomem.sim.simulation import Simulation

_IS_FORCE = 1


def wrist_force(sim: Simulation) -> Array:
    """What contacts apply to each hand and its fingers: a force in N, then a torque in N m.

    Both are along the hand's own axes, whose z points out between the fingers, and the torque is
    about the flange. The hand's own weight and inertia are left out, as by a tared sensor.
    """
    model, data = sim.model, sim.data
    mujoco.mj_rnePostConstraint(model, data)
    wrenches = np.empty((len(sim.arms), 6))
    for arm, wrench in zip(sim.arms, wrenches, strict=True):
        hand = model.site_bodyid[arm.site]
        first, second = model.geom_bodyid[list(arm.pads)]
        # MuJoCo gives the torque first, about the arm's centre of mass, along the world's axes.
        total = data.cfrc_ext[hand] + data.cfrc_ext[first] + data.cfrc_ext[second]
        centre = data.subtree_com[model.body_rootid[hand]]
        mujoco.mju_transformSpatial(
            wrench, total, _IS_FORCE, data.xpos[hand], centre, data.xmat[hand]
        )
    return wrenches[:, [3, 4, 5, 0, 1, 2]].ravel()


# Each gives one step's row of numbers, of the size that the robot's specification states.
READERS: dict[str, Callable[[Simulation], Array]] = {"force": wrist_force}
