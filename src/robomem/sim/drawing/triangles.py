"""A MuJoCo model's geoms as triangles, laid out for the rasteriser."""

from functools import cache
from typing import NamedTuple

import mujoco
import numpy as np

from robomem.core.conventions import Array
from robomem.sim.drawing.lanes import WIDTH
from robomem.sim.drawing.meshes import lathe
from robomem.sim.drawing.vectors import Floats, Ints, aligned

_BOX, _CYLINDER, _MESH, _PLANE = (
    getattr(mujoco.mjtGeom, f"mjGEOM_{name}").value for name in ("BOX", "CYLINDER", "MESH", "PLANE")
)
CYLINDER_SIDES = 20
_CREASE_COSINE = 0.8  # MuJoCo gives a corner its face's normal if the two differ by more


class Triangles(NamedTuple):
    """Each geom's triangles in its own frame, in groups of 16 that are padded with empty ones.

    A row of `attributes` has the first corner's normal and how the other two differ from it,
    and then the same for texture coordinates.
    """

    corners: Floats  # (groups, 9, 16): x, y and z of each corner
    attributes: Floats  # (16 * groups, 16)
    flat_normals: Floats  # (groups, 3, 16): NaN where the corners' normals differ
    starts: Ints  # (geoms + 1,): each geom's first group
    geoms: Ints  # (groups,): each group's geom
    bounds: Floats  # (geoms, 6): the lowest and highest corner of a box round each geom


def triangles_of(model: mujoco.MjModel) -> Triangles:
    shapes = [_shape(model, geom) for geom in range(model.ngeom)]
    groups = [-(-len(shape) // WIDTH) for shape in shapes]
    starts = np.cumsum([0, *groups], dtype=np.int32)
    rows = np.zeros((WIDTH * starts[-1], 3, 8), np.float32)
    bounds = np.zeros((model.ngeom, 6), np.float32)
    for geom, shape in enumerate(shapes):
        if len(shape):
            rows[WIDTH * starts[geom] :][: len(shape)] = shape
            points = np.ascontiguousarray(shape[..., :3].reshape(-1, 3).T)
            bounds[geom, :3], bounds[geom, 3:] = points.min(axis=1), points.max(axis=1)
    corners, attributes = aligned((starts[-1], 9, WIDTH)), aligned((len(rows), 16))
    corners[:] = rows[..., :3].reshape(-1, WIDTH, 9).transpose(0, 2, 1)
    rows[:, 1:] -= rows[:, :1]
    attributes[:, :9] = rows[..., 3:6].reshape(-1, 9)
    attributes[:, 9:15] = rows[..., 6:].reshape(-1, 6)
    flat = np.where(attributes[:, 3:9].any(axis=1, keepdims=True), np.nan, attributes[:, :3])
    flat = np.ascontiguousarray(flat.reshape(-1, WIDTH, 3).transpose(0, 2, 1))
    geoms = np.repeat(np.arange(model.ngeom, dtype=np.int32), groups)
    return Triangles(corners, attributes, flat, starts, geoms, bounds)


def _shape(model: mujoco.MjModel, geom: int) -> Array:
    """A geom's triangles, with the position, normal and texture coordinates of each corner."""
    kind, (x, y, z) = model.geom_type[geom], model.geom_size[geom]
    if kind == _MESH:
        return _by_direction(_mesh(model, model.geom_dataid[geom]))
    if kind == _BOX:
        return _unit_box() * (x, y, z, 1, 1, 1, 0, 0)
    if kind == _CYLINDER:
        return _unit_cylinder() * (x, x, y, 1, 1, 1, 0, 0)
    if kind == _PLANE:  # it is only for contacts
        return np.empty((0, 3, 8))
    raise NotImplementedError(f"A geom of type {mujoco.mjtGeom(kind).name} cannot be drawn.")


def _by_direction(shape: Array) -> Array:
    """Sort triangles by the way that they face, so that most groups face a camera whole or not."""
    x, y, z = np.rint(1.4 * shape[:, 0, 3:6]).astype(np.int8).T
    return shape[np.argsort(9 * x + 3 * y + z, kind="stable")]


@cache
def _unit_box() -> Array:
    faces = []
    for axis in range(3):
        right, up, out = np.roll(np.eye(3), axis, axis=1)
        for side in (1, -1):
            square = [
                side * (out + x * right) + y * up for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
            ]
            faces += [
                [[*square[n], *side * out, 0, 0] for n in half] for half in ((0, 1, 2), (0, 2, 3))
            ]
    return np.array(faces)


@cache
def _unit_cylinder() -> Array:
    mesh = lathe([(0, -1), (1, -1), (1, -1), (1, 1), (1, 1), (0, 1)], CYLINDER_SIDES).rounded()
    return np.hstack(mesh[:3])[mesh.faces]


def _mesh(model: mujoco.MjModel, mesh: int) -> Array:
    faces = slice(model.mesh_faceadr[mesh], model.mesh_faceadr[mesh] + model.mesh_facenum[mesh])
    points = model.mesh_vert[model.mesh_vertadr[mesh] + model.mesh_face[faces]]
    normals = model.mesh_normal[model.mesh_normaladr[mesh] + model.mesh_facenormal[faces]]
    if (start := model.mesh_texcoordadr[mesh]) >= 0:
        texture_points = model.mesh_texcoord[start + model.mesh_facetexcoord[faces]]
    else:
        texture_points = np.zeros((len(points), 3, 2), np.float32)
        flat = np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0])[:, None]
        flat /= np.maximum(np.sqrt((flat * flat).sum(axis=2, keepdims=True)), 1e-30)
        is_crease = (normals * flat).sum(axis=2, keepdims=True) < _CREASE_COSINE
        normals = np.where(is_crease, flat, normals)
    return np.concatenate((points, normals, texture_points), axis=2)
