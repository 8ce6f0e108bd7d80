"""Where clutter goes. It keeps clear of the task, in ways that depend on nothing hidden."""

import math
from collections.abc import Sequence

import mujoco
import numpy as np

from robomem.core.conventions import Array
from robomem.sim.drawing.meshes import add_mesh
from robomem.sim.geometry import TABLE_HEIGHT, WALL_X, quaternion_of, rotation_by
from robomem.sim.looks.look import Prop
from robomem.sim.looks.props import PROPS
from robomem.sim.shapes import DECORATION, UNSEEN_GROUP


def _grid(xs: Sequence[float], half_width: float, z: float) -> Array:
    ys = np.arange(-half_width, half_width + 0.01, 0.03)
    return np.array([(x, y, TABLE_HEIGHT + z) for x in xs for y in ys])


# Nothing can touch clutter, so tall things stay behind the hand's reach, where they hide nothing.
_SPOTS = {
    "standing": _grid((-0.635, -0.6, -0.56), 0.66, 0),
    "lying": np.vstack(
        (_grid((-0.4, -0.3, -0.2, -0.1, 0), 0.45, 0), _grid((0.1, 0.2, 0.3), 0.36, 0))
    ),
    "hanging": _grid((WALL_X + 0.002,), 0.57, 0.2),
}
_MOST_TURN = {"standing": 0.5, "lying": math.pi, "hanging": 0.0}
_MARGIN, _ITEM_RADIUS, _BASE_RADIUS = 0.02, 0.06, 0.13


def add_props(spec: mujoco.MjSpec, sides: int) -> None:
    """Add one of each kind, unseen. A part that takes the look's colour is named "... paint"."""
    for kind, shape in PROPS.items():
        body = spec.worldbody.add_body(name=f"clutter/{kind}", pos=[0, 0, -1], euler=[0, 0, 1])
        for mesh, colour in shape.parts(sides):
            body.add_geom(
                name="" if colour else f"clutter/{kind} paint",
                type=mujoco.mjtGeom.mjGEOM_MESH,
                meshname=add_mesh(spec, mesh),
                rgba=[*(colour or (1, 1, 1)), 1],
                group=UNSEEN_GROUP,
                **DECORATION,
            )


class Clutter:
    """Sets out a look's props in a model to which `add_props` was applied."""

    def __init__(self, model: mujoco.MjModel, item_points: Sequence[tuple[float, float]]) -> None:
        self._model = model
        bodies = (model.body(index) for index in range(model.nbody))
        circles = [(body.pos[:2], _BASE_RADIUS) for body in bodies if body.name.endswith("/link0")]
        circles += [(np.array(point), _ITEM_RADIUS) for point in item_points]
        squares = [np.r_[centre, radius, radius] for centre, radius in circles]
        self._obstacles = np.vstack((*squares, _fixture_footprints(model)))

    def arrange(self, props: Sequence[Prop], colours: Sequence[Array]) -> None:
        """A prop for which no spot is left stays unseen."""
        model = self._model
        for kind in PROPS:
            model.geom_group[model.geom_bodyid == model.body(f"clutter/{kind}").id] = UNSEEN_GROUP
        on_table, on_wall = [self._obstacles], [self._obstacles]
        for prop, colour in zip(props, colours, strict=True):
            shape = PROPS[prop.kind]
            taken = on_wall if shape.pose == "hanging" else on_table
            spots, obstacles = _SPOTS[shape.pose], np.vstack(taken)
            gaps = (np.abs(spots[:, None, :2] - obstacles[:, :2]) - obstacles[:, 2:]).max(axis=2)
            free = spots[gaps.min(axis=1) > shape.radius]
            if not len(free):
                continue
            body = model.body(f"clutter/{prop.kind}")
            body.pos = free[int(prop.spot * len(free))]
            body.quat = quaternion_of(rotation_by([0, 0, prop.turn * _MOST_TURN[shape.pose]]))
            model.geom_group[model.geom_bodyid == body.id] = 0
            model.geom(f"{body.name} paint").rgba[:3] = colour
            taken.append(np.r_[body.pos[:2], shape.radius, shape.radius])


def _fixture_footprints(model: mujoco.MjModel) -> Array:
    """Rows of x, y and two half-widths: every part of every fixture, with doors shut and open."""
    data = mujoco.MjData(model)
    is_fixture = model.body_mocapid[model.body_rootid] >= 0
    geoms, doors = is_fixture[model.geom_bodyid], is_fixture[model.jnt_bodyid]
    rows = []
    for angles in model.jnt_range[doors].T:
        data.qpos[model.jnt_qposadr[doors]] = angles
        mujoco.mj_kinematics(model, data)
        rotations = data.geom_xmat[geoms].reshape(-1, 3, 3)
        centres = data.geom_xpos[geoms] + (rotations @ model.geom_aabb[geoms, :3, None])[..., 0]
        halves = (np.abs(rotations) @ model.geom_aabb[geoms, 3:, None])[..., 0]
        rows.append(np.hstack((centres[:, :2], halves[:, :2] + _MARGIN)))
    return np.vstack(rows)
