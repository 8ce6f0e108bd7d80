"""The Panda's visual meshes, in place of its collision hulls."""

from functools import cache

import mujoco
import numpy as np
import scipy  # which loads a submodule on first use, so that start-up stays quick
from numpy.typing import NDArray

from robomem.core.conventions import Array
from robomem.sim.detail.materials import add_part, hide
from robomem.sim.drawing.meshes import Mesh
from robomem.sim.shapes import Colour, kitchen_asset

_WHITE, _GREY, _BLACK = (0.85, 0.85, 0.86), (0.5, 0.52, 0.55), (0.17, 0.17, 0.19)
_BLUE = (0.2, 0.55, 0.85)
# The files have no colours. These are for each one's pieces, largest first; the last repeats.
_PAINT: dict[str, tuple[Colour, ...]] = {
    "link0": (_WHITE, _BLACK),
    "link3": (_WHITE, _BLACK),
    "link4": (_WHITE, _BLACK),
    "link5": (_WHITE, _BLACK),
    "link6": (_WHITE, _WHITE, _BLACK, _GREY, _BLACK, _BLUE, _GREY),
    "link7": (_WHITE, _GREY, _BLACK),
    "hand": (_WHITE, _BLACK, _GREY, _BLACK),
    "finger": (_BLACK, _GREY),
}
# Corners in one cell are merged, which leaves an eighth of the triangles. The wrist camera is
# close to the hand, so that keeps more.
_CELL_METRES, _FINE_CELLS = 0.007, {"hand": 0.003, "finger": 0.0005}
_MOST_BEND = 0.15
_STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def refine_robots(spec: mujoco.MjSpec) -> None:
    for hull in list(spec.geoms):
        if hull.meshname.startswith(("link", "hand", "finger")):
            hide([hull])
            for mesh, colour in _visual_parts(hull.meshname):
                add_part(spec, hull.parent, mesh, colour, "satin")


@cache
def _visual_parts(part: str) -> list[tuple[Mesh, Colour]]:
    stl = kitchen_asset(f"franka_assets/meshes/visual/{part}.stl").read_bytes()
    corners = np.frombuffer(stl, _STL_TRIANGLE, offset=84)["corners"].astype(float)
    paint = _PAINT.get(part, (_WHITE,))
    colours = np.array(paint)[np.minimum(_piece_ranks(corners), len(paint) - 1)]
    cell = _FINE_CELLS.get(part, _CELL_METRES)
    return [
        (_simplified(corners[(colours == colour).all(axis=1)], cell), colour)
        for colour in dict.fromkeys(paint)
    ]


def _piece_ranks(corners: Array) -> NDArray[np.intp]:
    """For each triangle, the rank by size of the connected piece that it belongs to."""
    faces = _labels(np.round(corners.reshape(-1, 3) * 1e6)).reshape(-1, 3)
    edges = scipy.sparse.coo_matrix(
        (np.ones(faces.size), (faces.ravel(), np.roll(faces, 1, axis=1).ravel()))
    )
    pieces = scipy.sparse.csgraph.connected_components(edges)[1][faces[:, 0]]
    return np.argsort(np.argsort(-np.bincount(pieces), kind="stable"))[pieces]


def _simplified(corners: Array, cell: float) -> Mesh:
    """Merge the corners in each cell of a grid. Sharp edges keep a normal for each side."""
    points = corners.reshape(-1, 3)
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).repeat(3, 0)
    cells = _cells(points, areas, cell)
    centres = _sums(cells, points) / np.bincount(cells)[:, None]
    facing, smooth = _unit(areas), _unit(_sums(cells, areas))[cells]
    is_sharp = (facing * smooth).sum(axis=1, keepdims=True) < 0.8
    vertices = _labels(np.column_stack((cells, np.round(facing) * is_sharp)))
    triples = np.sort(cells.reshape(-1, 3))
    faces = vertices.reshape(-1, 3)[np.diff(triples).all(axis=1)]
    positions = np.empty((vertices.max() + 1, 3))
    positions[vertices] = centres[cells]
    normals = _unit(_sums(vertices, areas) + 1e-15)
    return Mesh(positions, normals, np.zeros((len(positions), 2)), faces)


def _cells(points: Array, areas: Array, cell: float) -> NDArray[np.intp]:
    """Number the cell of each corner. Cells are two or four times as wide where little bends."""
    cells, sizes = _labels(np.floor(points / cell)), np.linalg.norm(areas, axis=1)
    on_rim = _on_rim(points)
    for factor in (2, 4):
        wide = _labels(np.floor(points / (factor * cell)))
        spread = np.bincount(wide, sizes) * (1 - _MOST_BEND / factor**2)
        is_flat = np.linalg.norm(_sums(wide, areas), axis=1) > spread
        is_flat[wide[on_rim]] = False
        cells = np.where(is_flat[wide], wide + cells.max() + 1, cells)
    return _labels(cells[:, None])


def _on_rim(points: Array) -> NDArray[np.bool_]:
    """Whether the edge from each corner belongs to one triangle only, as where two colours meet."""
    starts = _labels(np.round(points * 1e6)).reshape(-1, 3)
    ends = np.roll(starts, 1, axis=1)
    edges = _labels(
        np.column_stack((np.minimum(starts, ends).ravel(), np.maximum(starts, ends).ravel()))
    )
    return np.asarray(np.bincount(edges)[edges] == 1)


def _labels(rows: Array | NDArray[np.intp]) -> NDArray[np.intp]:
    """Number rows of whole numbers, so that equal ones get the same number."""
    whole = (rows - rows.min(axis=0)).astype(np.int64)
    keys = np.ravel_multi_index(tuple(whole.T), tuple(whole.max(axis=0) + 1))
    return np.unique(keys, return_inverse=True)[1]


def _sums(labels: NDArray[np.intp], vectors: Array) -> Array:
    return np.column_stack([np.bincount(labels, column) for column in vectors.T])


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20))
