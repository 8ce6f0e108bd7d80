"""Smooth shapes, as meshes that are seen and never touched."""

import math
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NamedTuple, ParamSpec

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robomem.core.conventions import Array
from robomem.sim.geometry import length

_Arguments = ParamSpec("_Arguments")
_MESHES_KEPT = 2048  # of each shape


class Mesh(NamedTuple):
    """`faces` index rows of the other arrays. Texture coordinates run from a texture's top left."""

    points: Array  # (n, 3)
    normals: Array  # (n, 3)
    texture_points: Array  # (n, 2)
    faces: NDArray[np.intp]  # (m, 3), anticlockwise from outside

    def moved(self, shift: ArrayLike = (0, 0, 0), rotation: Array | None = None) -> "Mesh":
        """Rotated about the origin, then shifted."""
        turn = np.eye(3) if rotation is None else rotation
        # `@` would call BLAS, whose last bits depend on the processor.
        points, normals = ((one[:, None] * turn).sum(axis=2) for one in (self.points, self.normals))
        return self._replace(points=points + np.asarray(shift, float), normals=normals)

    def rounded(self) -> "Mesh":
        """Without the last bits, in which processors' sines and cosines can differ."""
        points, normals, texture_points = (np.round(values, 9) + 0.0 for values in self[:3])
        return Mesh(points, normals, texture_points, self.faces)


def joined(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(mesh.points) for mesh in meshes)])
    return Mesh(
        np.concatenate([mesh.points for mesh in meshes]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.texture_points for mesh in meshes]),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]),
    )


def kept(shape: Callable[_Arguments, Mesh]) -> Callable[_Arguments, Mesh]:
    """Most of a scene's meshes are also the last scene's, so each is made once, and read-only."""
    meshes: dict[Any, Mesh] = {}

    @wraps(shape)
    def make(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> Mesh:
        values = (np.asarray(one, float).tobytes() for one in (*arguments, *keywords.values()))
        if (key := (*values, *keywords)) not in meshes:
            if len(meshes) >= _MESHES_KEPT:
                meshes.clear()
            meshes[key] = shape(*arguments, **keywords)
            for array in meshes[key]:
                array.flags.writeable = False
        return meshes[key]

    return make


@kept
def lathe(profile: ArrayLike, sides: int = 32) -> Mesh:
    """Turn a profile of (radius, height) about z. It runs up the outside and down any inside.

    Shading is smooth, but at a point that the profile gives twice. A texture goes round once,
    centred on +x, from the profile's highest point to its lowest.
    """
    radius, height = np.asarray(profile, float).T
    steps = np.column_stack((np.diff(height), -np.diff(radius)))
    steps /= np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-12)
    out, up = (np.pad(steps, ((1, 0), (0, 0))) + np.pad(steps, ((0, 1), (0, 0)))).T
    around = np.linspace(0, 1, sides + 1)
    x, y, one = -np.cos(2 * math.pi * around), -np.sin(2 * math.pi * around), np.ones(sides + 1)
    down = (height.max() - height) / max(np.ptp(height), 1e-12)
    return _sheet(
        np.dstack((np.outer(radius, x), np.outer(radius, y), np.outer(height, one))),
        np.dstack((np.outer(out, x), np.outer(out, y), np.outer(up, one))),
        np.dstack(np.meshgrid(around, down)),
    )


@kept
def rounded_box(half_size: ArrayLike, radius: float, repeat: float | None = None) -> Mesh:
    """A box about the origin with rounded edges.

    A texture covers each face once, upright on the sides, or it repeats every `repeat` metres.
    """
    half = np.asarray(half_size, float)
    core = half - min(radius, 0.95 * half.min())
    stops = [np.array([-h, -c, c, h]) for h, c in zip(half, core, strict=True)]
    x, y, z = np.eye(3)
    sides = []
    for right, up in ((y, z), (-x, z), (-y, z), (x, z), (y, -x), (y, x)):
        across, along = np.meshgrid(stops[np.abs(right).argmax()], stops[np.abs(up).argmax()])
        sharp = across[..., None] * right + along[..., None] * up + np.cross(right, up) * half
        inside = np.clip(sharp, -core, core)
        normals = (sharp - inside) / np.linalg.norm(sharp - inside, axis=2, keepdims=True)
        width, height = (repeat, repeat) if repeat else (2 * across.max(), 2 * along.max())
        texture_points = np.dstack((0.5 + across / width, 0.5 - along / height))
        sides.append(_sheet(inside + normals * (half - core), normals, texture_points))
    return joined(sides)


@kept
def panel(corner: ArrayLike, right: ArrayLike, up: ArrayLike, repeat: float, cells: int) -> Mesh:
    """A flat rectangle, seen from one side. Light is worked out at the corners of its cells."""
    across, along = np.meshgrid(*[np.linspace(0, 1, cells + 1)] * 2)
    points = corner + across[..., None] * np.array(right) + along[..., None] * np.array(up)
    metres = np.dstack((across * length(np.array(right)), -along * length(np.array(up))))
    normal = np.cross(np.array(right, float), np.array(up, float))
    return _sheet(points, np.broadcast_to(normal, points.shape), metres / repeat)


@kept
def tube(path: ArrayLike, radii: ArrayLike, sides: int = 12) -> Mesh:
    """A round limb through some points, with a radius at each, and domed ends."""
    centres = np.asarray(path, float)
    widths = np.broadcast_to(np.asarray(radii, float), len(centres))
    ahead = np.gradient(centres, axis=0)
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    # Each ring is a point of the path and a latitude, which is 0 but in the domes.
    dome = np.radians([30, 60, 90])
    rings = np.r_[[0] * 3, np.arange(len(centres)), [-1] * 3]
    latitudes = np.r_[-dome[::-1], np.zeros(len(centres)), dome][:, None, None]
    sideways = np.cross(ahead, np.eye(3)[np.abs(ahead).max(axis=0).argmin()])
    sideways /= np.linalg.norm(sideways, axis=1, keepdims=True)
    angles = np.linspace(0, 2 * math.pi, sides + 1)[:, None]
    out = np.cos(angles) * sideways[:, None] + np.sin(angles) * np.cross(ahead, sideways)[:, None]
    normals = np.cos(latitudes) * out[rings] + np.sin(latitudes) * ahead[rings, None]
    points = centres[rings, None] + widths[rings, None, None] * normals
    return _sheet(points, normals, np.zeros((*points.shape[:2], 2)))


def add_mesh(spec: mujoco.MjSpec, mesh: Mesh, name: str = "") -> str:
    """Add it to a model's assets, and return its name."""
    name, mesh = name or f"mesh {len(spec.meshes)}", mesh.rounded()
    faces = mesh.faces.ravel().tolist()
    spec.add_mesh(
        name=name,
        uservert=mesh.points.ravel().tolist(),
        usernormal=mesh.normals.ravel().tolist(),
        usertexcoord=mesh.texture_points.ravel().tolist(),
        userface=faces,
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )
    return name


def _sheet(points: Array, normals: Array, texture_points: Array) -> Mesh:
    """Join a grid of points, in rows from the bottom up as seen from outside, with triangles."""
    index = np.arange(points.shape[0] * points.shape[1]).reshape(points.shape[:2])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    faces = np.dstack((a, b, c, a, c, d)).reshape(-1, 3)
    points, normals = points.reshape(-1, 3), normals.reshape(-1, 3)
    edges = points[faces[:, 1:]] - points[faces[:, :1]]
    has_area = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1) > 1e-12
    normals = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    return Mesh(points, normals, texture_points.reshape(-1, 2), faces[has_area])
