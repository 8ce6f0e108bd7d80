"""Keeps a camera's last frame for as long as nothing that it could see changes."""

import math
from dataclasses import dataclass

import numpy as np

from robomem.core.conventions import Array, Image
from robomem.sim.drawing.renderer import Renderer

# An arm at rest trembles by 1e-10 for ever, which is under OpenGL's single precision.
_TOLERANCE = 1e-9


@dataclass
class _Drawn:
    pixels: Image
    eye: Array  # the camera's position and rotation
    geoms: Array  # a row for each: position, rotation, group, and the glow of a lamp


class ReusedFrames:
    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._last: dict[tuple[int, int], _Drawn] = {}

    def frame(self, camera: int, size: int) -> Image:
        """A read-only frame: the very array of the last call if, and only if, it looks the same."""
        model, data = self._renderer.model, self._renderer.data
        geoms = np.empty((model.ngeom, 14))
        geoms[:, :3], geoms[:, 3:12], geoms[:, 12] = (
            data.geom_xpos,
            data.geom_xmat,
            model.geom_group,
        )
        # A geom with no material has the id -1.
        geoms[:, 13] = np.append(model.mat_emission, 0)[model.geom_matid]
        eye = np.concatenate((data.cam_xpos[camera], data.cam_xmat[camera]))
        last = self._last.get((camera, size))
        if last and not self._could_differ(last, camera, eye, geoms):
            return last.pixels
        pixels = self._renderer.colour(camera, size)
        pixels.flags.writeable = False
        # Otherwise a new array would tell that something hidden had moved.
        if last and _are_equal(pixels, last.pixels):
            pixels = last.pixels
        self._last[camera, size] = _Drawn(pixels, eye, geoms)
        return pixels

    def forget(self) -> None:
        """Call it when anything else about the model has changed, such as its lights."""
        self._last.clear()

    def _could_differ(self, last: _Drawn, camera: int, eye: Array, geoms: Array) -> bool:
        if np.abs(eye - last.eye).max() > _TOLERANCE:
            return True
        changed = np.flatnonzero(np.abs(geoms - last.geoms).max(axis=1) > _TOLERANCE)
        if self._renderer.has_shadows:  # a shadow can fall into the frame from outside it
            return bool(len(changed))
        model = self._renderer.model
        centres = np.stack((geoms[changed, :3], last.geoms[changed, :3]))
        seen = (centres - eye[:3]) @ eye[3:].reshape(3, 3)
        angle = math.radians(model.cam_fovy[camera]) / 2
        outside = np.abs(seen[..., :2]).max(axis=2) * math.cos(angle) + seen[..., 2] * math.sin(
            angle
        )
        return bool((outside < model.geom_rbound[changed]).any())


def _are_equal(first: Image, second: Image) -> bool:
    """A few rows tell most frames apart."""
    return all(first[::step].tobytes() == second[::step].tobytes() for step in (16, 1))
