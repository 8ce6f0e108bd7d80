"""A copy of a scene's model that is only ever drawn, and takes any look without compiling."""

import math
from collections.abc import Mapping, Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import Array
from robomem.sim.detail.refine import refine
from robomem.sim.geometry import TABLE_HEIGHT, UP, length, quaternion_of, rotation_by
from robomem.sim.groceries import Grocery
from robomem.sim.looks.clutter import Clutter, add_props
from robomem.sim.looks.look import Detail, Light, Look, Surface, Viewpoint
from robomem.sim.looks.surfaces import Covering, add_surfaces, painted_geoms
from robomem.sim.panda import FINGERTIP
from robomem.sim.scene import CAMERA_AIM, Fixture
from robomem.sim.shapes import rgb

_TEXTURE_SIZES = {"fast": 256, "full": 1024}
_ROUND_SIDES = {"fast": 12, "full": 32}
# What the standard planks and tiles become at full detail.
_FULL_TABLE, _FULL_WALL = Surface("planks", "#dab68a"), Surface("tiles", "#bdd9dc")
_FLOOR = Surface("flagstones", "#a8a49c")
_HEADLIGHT_SHARE = 0.25 / 0.45  # of the ambient light, as in the standard scene
_FILL_SHARE = 0.55
_LAMP_DISTANCE = 1.5


class DisplayModel:
    """It has the physics' bodies and joints in their order, so the same snapshots pose it."""

    def __init__(
        self,
        spec: mujoco.MjSpec,
        physics: mujoco.MjModel,
        fixtures: Mapping[str, Fixture],
        items: Mapping[str, Grocery],
        item_points: Sequence[tuple[float, float]],
        detail: Detail,
    ) -> None:
        """`spec` is a copy of the physics' own, and is used up. Clutter avoids `item_points`."""
        spec.option.enableflags = 0  # a sleeping body would keep its old pose
        spec.visual.map.zfar = 10
        if detail == "full":
            refine(spec, fixtures, items)
        add_surfaces(spec, _TEXTURE_SIZES[detail])
        add_props(spec, _ROUND_SIDES[detail])
        self.model = model = spec.compile()
        self.look: Look | None = None
        self.physical_geoms = _physical_geoms(model, physics)
        self._physics, self._is_full = physics, detail == "full"
        self._coverings = [Covering(model, name) for name in ("table", "wall", "floor")]
        self._clutter = Clutter(model, item_points)
        self._paint = dict(painted_geoms(model, fixtures))
        self._colours = model.geom_rgba.copy()

    def apply(self, look: Look) -> dict[int, Surface]:
        """Change the model's arrays to show a look. Returns the surface for each texture."""
        self.look, model = look, self.model
        self._light(look.light or Light())
        for camera in range(model.ncam):
            is_scene = model.camera(camera).name == "scene"
            viewpoint = look.scene_camera if is_scene else look.wrist_camera
            self._aim(camera, viewpoint or Viewpoint(), is_scene)
        model.geom_rgba[:] = self._colours
        if look.furniture:
            paint = np.outer(list(self._paint.values()), _rgb(look.furniture))
            model.geom_rgba[list(self._paint), :3] = np.minimum(paint, 1)
        self._clutter.arrange(look.clutter, [_rgb(prop.colour) for prop in look.clutter])
        table = look.table or (_FULL_TABLE if self._is_full else None)
        wall = look.wall or (_FULL_WALL if self._is_full else None)
        surfaces = list(zip(self._coverings, (table, wall, _FLOOR if wall else None), strict=True))
        for covering, surface in surfaces:
            covering.cover(surface)
        return {covering.texture: surface for covering, surface in surfaces if surface}

    def _light(self, light: Light) -> None:
        model, colour = self.model, _rgb(light.colour)
        azimuth, elevation = math.radians(light.azimuth), math.radians(light.elevation)
        towards = rotation_by(azimuth * UP) @ [math.cos(elevation), 0, math.sin(elevation)]
        model.light_dir[0] = -towards
        model.light_pos[0] = TABLE_HEIGHT * UP + _LAMP_DISTANCE * towards
        model.light_diffuse[0] = light.strength * colour
        model.vis.headlight.ambient = light.ambient * colour
        model.vis.headlight.diffuse = _HEADLIGHT_SHARE * light.ambient * colour
        if self._is_full:  # a level light from the other side, as from a window, lifts the shade
            model.light("fill").dir = -_turn(-math.copysign(35, light.azimuth), UP)[:, 0]
            model.light("fill").diffuse = _FILL_SHARE * light.ambient * colour

    def _aim(self, camera: int, view: Viewpoint, is_scene: bool) -> None:
        position, rotation = self._physics.cam_pos[camera], np.empty(9)
        mujoco.mju_quat2Mat(rotation, self._physics.cam_quat[camera])
        right, up, back = rotation.reshape(3, 3).T
        distance = length(position - CAMERA_AIM) if is_scene else FINGERTIP
        # The scene camera goes round the vertical, which keeps its horizon level.
        swing = _turn(view.orbit, UP if is_scene else up) @ _turn(-view.rise, right)
        aim = _turn(-view.pan, up) @ _turn(view.tilt, right) @ _turn(view.roll, back)
        pivot = position - distance * back
        self.model.cam_pos[camera] = pivot + swing @ back * (distance + view.back)
        self.model.cam_quat[camera] = quaternion_of(swing @ aim @ rotation.reshape(3, 3))
        self.model.cam_fovy[camera] = self._physics.cam_fovy[camera] + view.widen


def _turn(degrees: float, axis: Array) -> Array:
    return rotation_by(math.radians(degrees) * axis)


def _rgb(colour: str) -> Array:
    return np.array(rgb(colour))


def _physical_geoms(model: mujoco.MjModel, physics: mujoco.MjModel) -> NDArray[np.int32]:
    """For each geom, and last for -1, the physics' geom that it stands for.

    One that was added to a body stands for that body's first, and a new body's for the table.
    """
    is_old = model.geom_bodyid < physics.nbody
    body = np.where(is_old, model.geom_bodyid, 0)
    place = np.arange(model.ngeom) - model.body_geomadr[model.geom_bodyid]
    place[~is_old | (place >= physics.body_geomnum[body])] = 0
    return np.append(physics.body_geomadr[body] + place, -1).astype(np.int32)
