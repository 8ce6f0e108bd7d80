"""Rendering of snapshots: colour, depth and which geom each pixel shows."""

import atexit
import os
import sys
from collections.abc import Mapping
from functools import cache
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import Array, Image
from robomem.core.errors import InputError, RobomemError, unknown_choice
from robomem.sim.appliances import LAMP_OFF, LAMP_ON
from robomem.sim.shapes import UNSEEN_GROUP

MAX_IMAGE_SIZE = 2048


@cache
def _gl_context() -> Any:
    """The process's one OpenGL context, opened when the first frame is wanted."""
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    try:
        if sys.platform == "linux" and not has_display and not os.environ.get("MUJOCO_GL"):
            from mujoco.egl import GLContext
        else:
            from mujoco import GLContext
        context = GLContext(64, 64)
        context.make_current()
    except Exception as error:  # each backend fails with errors of its own
        raise RobomemError(
            f"No OpenGL context could be opened ({error}). On Debian or Ubuntu, install one with "
            "`apt-get install libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri`, or set MUJOCO_GL to "
            "egl, osmesa or glfw."
        ) from error
    atexit.register(context.free)  # before EGL's own exit hook, or it prints errors
    return context


def check_image_size(size: int) -> None:
    if not isinstance(size, int | np.integer) or not 1 <= size <= MAX_IMAGE_SIZE:
        raise InputError(
            f"The image size is {size!r}, not a whole number from 1 to {MAX_IMAGE_SIZE}."
        )


class Cameras:
    """Draws snapshots on an MjData of its own, so that rendering cannot disturb the physics."""

    def __init__(
        self, model: mujoco.MjModel, names: Mapping[str, str], lamps: list[str], heaps: list[str]
    ) -> None:
        self._model, self.data = model, mujoco.MjData(model)
        self.names = tuple(names)
        self._heaps = [model.geom(name).id for name in heaps]
        self._ids = {public: model.camera(name).id for public, name in names.items()}
        self._lamp_materials = [model.material(f"{place} lamp").id for place in lamps]
        self._camera, self._options = mujoco.MjvCamera(), mujoco.MjvOption()
        self._camera.type = mujoco.mjtCamera.mjCAMERA_FIXED
        self._scene = mujoco.MjvScene(model, maxgeom=model.ngeom + 16)
        for flag in ("SHADOW", "REFLECTION", "SKYBOX", "HAZE"):
            self._scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{flag}")] = 0
        self._context: mujoco.MjrContext | None = None

    def show(self, snapshot: Array) -> None:
        """Pose the scene as in a snapshot of `Simulation`."""
        model, data = self._model, self.data
        lamps_start = model.nq + 3 * model.nmocap
        data.qpos[:] = snapshot[: model.nq]
        data.mocap_pos[:] = snapshot[model.nq : lamps_start].reshape(-1, 3)
        lamps, heaps = np.split(snapshot[lamps_start:], [len(self._lamp_materials)])
        model.geom_group[self._heaps] = np.where(heaps, 0, UNSEEN_GROUP)
        for material, lit in zip(self._lamp_materials, lamps, strict=True):
            model.mat_rgba[material, :3] = LAMP_ON if lit else LAMP_OFF
            model.mat_emission[material] = lit
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_camlight(model, data)

    def colour(self, camera: str, size: int) -> Image:
        """An upright, unmirrored RGB frame."""
        viewport = self._draw(camera, size)
        pixels = np.empty((size, size, 3), np.uint8)
        mujoco.mjr_readPixels(pixels, None, viewport, self._context)
        return pixels[::-1].copy()

    def geoms_and_depth(self, camera: str, size: int) -> tuple[NDArray[np.int32], Array]:
        """For each pixel, its geom's id (-1 for none) and its distance along the camera's axis."""
        flags = [mujoco.mjtRndFlag.mjRND_SEGMENT.value, mujoco.mjtRndFlag.mjRND_IDCOLOR.value]
        self._scene.flags[flags] = 1
        try:
            viewport = self._draw(camera, size)
        finally:
            self._scene.flags[flags] = 0
        pixels, buffer = np.empty((size, size, 3), np.uint8), np.empty((size, size), np.float32)
        mujoco.mjr_readPixels(pixels, buffer, viewport, self._context)
        drawn = self._scene.geoms[: self._scene.ngeom]
        geom_of_colour = np.full(self._scene.ngeom + 1, -1, np.int32)
        geom_of_colour[[geom.segid + 1 for geom in drawn]] = [geom.objid for geom in drawn]
        near, far = self._model.vis.map.znear, self._model.vis.map.zfar
        depth = near * far / (far - buffer[::-1].astype(float) * (far - near))
        return geom_of_colour[pixels[::-1] @ np.array([1, 256, 65536])], depth

    def pose(self, camera: str) -> tuple[Array, Array, float]:
        """Position, rotation (it looks along -z, with +y up) and field of view in degrees."""
        index = self._index(camera)
        rotation = self.data.cam_xmat[index].reshape(3, 3)
        return self.data.cam_xpos[index].copy(), rotation.copy(), self._model.cam_fovy[index]

    def close(self) -> None:
        if self._context is not None:
            _gl_context().make_current()
            self._context.free()
            self._context = None

    def _index(self, camera: str) -> int:
        if camera not in self._ids:
            raise unknown_choice("camera", camera, self._ids)
        return self._ids[camera]

    def _draw(self, camera: str, size: int) -> mujoco.MjrRect:
        check_image_size(size)
        self._camera.fixedcamid = self._index(camera)
        _gl_context().make_current()
        if self._context is None:
            self._model.vis.global_.offwidth = self._model.vis.global_.offheight = size
            self._context = mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_50)
        if self._context.offWidth < size:
            mujoco.mjr_resizeOffscreen(size, size, self._context)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            self._model, self.data, self._options, None, self._camera, everything, self._scene
        )
        viewport = mujoco.MjrRect(0, 0, size, size)
        mujoco.mjr_render(viewport, self._scene, self._context)
        return viewport
