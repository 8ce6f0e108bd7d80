"""Keeps a camera's last frame for as long as nothing that it could see changes."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import Array, Image
from robomem.sim.drawing.renderer import Renderer

# An arm at rest trembles by 1e-10 for ever, which is under OpenGL's single precision.
_TOLERANCE = 1e-9


class _View(NamedTuple):
    """All that a snapshot changes of what a camera draws."""

    eye: list[float]  # the camera's position and rotation
    positions: Array  # of each geom
    rotations: Array
    groups: NDArray[np.int32]
    glows: NDArray[np.float32]  # of each material, which tells whether a lamp is lit

    @classmethod
    def of(cls, renderer: Renderer, camera: int) -> Self:
        model, data = renderer.model, renderer.data
        eye = data.cam_xpos[camera].tolist() + data.cam_xmat[camera].tolist()
        arrays = (data.geom_xpos, data.geom_xmat, model.geom_group, model.mat_emission)
        return cls(eye, *(array.copy() for array in arrays))


class ReusedFrames:
    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._last: dict[tuple[int, int], tuple[Image, _View]] = {}
        # For each camera, a geom that it last saw change. While that moves, no search is needed.
        self._moving: dict[int, int] = {}

    def frame(self, camera: int, size: int) -> Image:
        """A read-only frame: the very array of the last call if, and only if, it looks the same."""
        view, last = _View.of(self._renderer, camera), self._last.get((camera, size))
        if last and not self._could_differ(camera, last[1], view):
            return last[0]
        pixels = self._renderer.colour(camera, size)
        pixels.flags.writeable = False
        # Otherwise a new array would tell that something hidden had moved.
        if last and _are_equal(pixels, last[0]):
            pixels = last[0]
        self._last[camera, size] = pixels, view
        return pixels

    def forget(self) -> None:
        """Call it when anything else about the model has changed, such as its lights."""
        self._last.clear()

    def _could_differ(self, camera: int, old: _View, new: _View) -> bool:
        geom = self._moving.get(camera, 0)
        moved = math.dist(old.positions[geom].tolist(), new.positions[geom].tolist())
        if max(moved, math.dist(old.eye, new.eye)) > _TOLERANCE:
            return True
        changed = self._changed_geoms(old, new)
        if not self._renderer.has_shadows:  # a shadow can fall into the frame from outside it
            changed = changed[
                self._in_view(camera, old, changed) | self._in_view(camera, new, changed)
            ]
        if len(changed):
            self._moving[camera] = changed[len(changed) // 2]  # the first may only be turning
        return bool(len(changed))

    def _changed_geoms(self, old: _View, new: _View) -> NDArray[np.intp]:
        shifts = np.hstack((new.positions - old.positions, new.rotations - old.rotations))
        # The last entry is for geoms with no material, whose id is -1.
        is_relit = np.append(new.glows != old.glows, False)[self._renderer.model.geom_matid]
        is_moved = np.abs(shifts).max(axis=1) > _TOLERANCE
        return np.flatnonzero(is_moved | is_relit | (new.groups != old.groups))

    def _in_view(self, camera: int, view: _View, geoms: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Whether each geom's bounding sphere reaches into the camera's frustum."""
        model = self._renderer.model
        seen = (view.positions[geoms] - view.eye[:3]) @ np.reshape(view.eye[3:], (3, 3))
        angle = math.radians(model.cam_fovy[camera]) / 2
        outside = np.abs(seen[:, :2]).max(axis=1) * math.cos(angle) + seen[:, 2] * math.sin(angle)
        return np.asarray(outside < model.geom_rbound[geoms])


def _are_equal(first: Image, second: Image) -> bool:
    """A few rows tell most frames apart."""
    return np.array_equal(first[::16], second[::16]) and np.array_equal(first, second)
