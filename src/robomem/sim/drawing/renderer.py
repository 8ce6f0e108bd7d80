"""Draws one MuJoCo model, in colour or as depth and geom ids."""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager

import mujoco
import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import Array, Image
from robomem.sim.drawing import opengl
from robomem.sim.drawing.shading import finish_frame

_SUPERSAMPLING = 2
_NO_DEPTH = np.empty(0)
_FLAGS = mujoco.mjtRndFlag
_GEOM_IDS = [_FLAGS.mjRND_SEGMENT.value, _FLAGS.mjRND_IDCOLOR.value]


class Renderer:
    """It has an MjData of its own, so that drawing cannot disturb the physics.

    A model with a shadow map is drawn with shadows, ambient occlusion and smooth edges.
    """

    def __init__(self, model: mujoco.MjModel) -> None:
        self.model, self.data = model, mujoco.MjData(model)
        self.has_shadows = bool(model.vis.quality.shadowsize)
        self.changed_textures: set[int] = set()
        self._camera, self._options = mujoco.MjvCamera(), mujoco.MjvOption()
        self._camera.type = mujoco.mjtCamera.mjCAMERA_FIXED
        self._scene = mujoco.MjvScene(model, maxgeom=model.ngeom + 16)
        for flag in (_FLAGS.mjRND_REFLECTION, _FLAGS.mjRND_SKYBOX, _FLAGS.mjRND_HAZE):
            self._scene.flags[flag] = 0
        self._context: mujoco.MjrContext | None = None

    def colour(self, camera: int, size: int) -> Image:
        """An upright, unmirrored RGB frame."""
        if self.has_shadows:
            pixels, depth = self._draw(camera, _SUPERSAMPLING * size, with_depth=True)
            return finish_frame(pixels, depth, self.model.cam_fovy[camera], _SUPERSAMPLING)
        return self._draw(camera, size, with_depth=False)[0]

    def geoms_and_depth(self, camera: int, size: int) -> tuple[NDArray[np.int32], Array]:
        """For each pixel, its geom's id (-1 for none) and its distance along the camera's axis."""
        pixels, depth = self._draw(camera, size, with_depth=True, as_ids=True)
        drawn = self._scene.geoms[: self._scene.ngeom]
        geom_of_colour = np.full(self._scene.ngeom + 1, -1, np.int32)
        geom_of_colour[[geom.segid + 1 for geom in drawn]] = [geom.objid for geom in drawn]
        return geom_of_colour[pixels @ np.array([1, 256, 65536])], depth

    def close(self) -> None:
        if self._context is not None:
            self._free()
            self._context = None

    def _draw(
        self, camera: int, size: int, with_depth: bool, as_ids: bool = False
    ) -> tuple[Image, Array]:
        self._camera.fixedcamid = camera
        self._scene.flags[_GEOM_IDS] = as_ids
        self._scene.flags[_FLAGS.mjRND_SHADOW] = self.has_shadows and not as_ids
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            self.model, self.data, self._options, None, self._camera, everything, self._scene
        )
        if self.has_shadows:
            self._keep_room_from_casting_shadows()
        viewport = mujoco.MjrRect(0, 0, size, size)
        pixels = np.empty((size, size, 3), np.uint8)
        buffer = np.empty((size, size), np.float32) if with_depth else None
        with self._offscreen(size) as context:
            mujoco.mjr_render(viewport, self._scene, context)
            mujoco.mjr_readPixels(pixels, buffer, viewport, context)
        if buffer is None:
            return pixels[::-1], _NO_DEPTH
        near, far = self.model.vis.map.znear, self.model.vis.map.zfar
        return pixels[::-1], near * far / (far - buffer[::-1].astype(float) * (far - near))

    def _keep_room_from_casting_shadows(self) -> None:
        """Its walls would block a low light, and filling the shadow map with them is slow."""
        room = self.model.geom_group[: self.model.body_geomnum[0]]
        for geom in self._scene.geoms[: np.count_nonzero(self._options.geomgroup[room])]:
            geom.category = mujoco.mjtCatBit.mjCAT_DECOR

    @contextmanager
    def _offscreen(self, size: int) -> Iterator[mujoco.MjrContext]:
        with opengl.drawing():
            if self._context is None:
                self.model.vis.global_.offwidth = self.model.vis.global_.offheight = size
                self._context = mujoco.MjrContext(self.model, mujoco.mjtFontScale.mjFONTSCALE_50)
                self._free = weakref.finalize(self, opengl.free, self._context)
                self.changed_textures.clear()
            while self.changed_textures:
                mujoco.mjr_uploadTexture(self.model, self._context, self.changed_textures.pop())
            if self._context.offWidth < size:
                mujoco.mjr_resizeOffscreen(size, size, self._context)
            mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
            yield self._context
