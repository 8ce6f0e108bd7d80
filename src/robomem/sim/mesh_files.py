"""A user's mesh: read from its file, and packed into the text that a stored task keeps."""

import base64
import io
import zlib
from pathlib import Path

import numpy as np

from robomem.core.conventions import Array

MAX_TRIANGLES, MAX_MESH_BYTES = 50_000, 16 * 2**20
# The upward axis that each format's files usually have. glTF prescribes its own.
UP_AXES = {".stl": "z", ".obj": "z", ".glb": "y"}
_STEPS = 2**16 - 1
_BYTES_A_TRIANGLE = 3 * 3 * 2


def read_triangles(path: Path) -> Array:
    """The corners of the triangles of every part of a mesh file, of shape (n, 3, 3)."""
    import trimesh  # here, because it takes longer to import than the simulator

    kind = path.suffix.lower()
    if kind not in UP_AXES:
        raise ValueError(f"{path} is not a mesh: give an STL, OBJ or GLB file")
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    if path.stat().st_size > MAX_MESH_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_MESH_BYTES // 2**20} MiB")
    try:
        content = {".obj": _plain_obj, ".stl": _plain_stl, ".glb": Path.read_bytes}[kind](path)
        scene = trimesh.load_scene(
            io.BytesIO(content), kind[1:], process=False, skip_materials=True
        )
        placed = (scene.graph[node] for node in scene.graph.nodes_geometry)
        parts = [(pose, scene.geometry[name]) for pose, name in placed]
    except Exception as error:  # a damaged file can make a reader raise anything
        raise ValueError(f"{path} is not a readable {kind[1:].upper()} mesh: {error!r}") from None
    meshes = [(pose, part) for pose, part in parts if isinstance(part, trimesh.Trimesh)]
    if (count := sum(len(mesh.faces) for _, mesh in meshes)) > MAX_TRIANGLES:
        raise ValueError(f"{path} has {count} triangles; the limit is {MAX_TRIANGLES}")
    if not count:
        raise ValueError(f"{path} has no faces, or is not a whole {kind[1:].upper()} file")
    corners = np.concatenate([mesh.copy().apply_transform(pose).triangles for pose, mesh in meshes])
    if not np.isfinite(corners).all():
        raise ValueError(f"{path} has a vertex that is NaN or infinite")
    if _is_flat(corners):
        raise ValueError(f"{path} is flat" + ", or is compressed with Draco" * (kind == ".glb"))
    return corners


def pack(corners: Array) -> str:
    """The corners as 16-bit shares of their bounding box, compressed, in base64."""
    shares = (corners - corners.min(axis=(0, 1))) / np.ptp(corners, axis=(0, 1))
    steps = np.round(shares * _STEPS).astype("<u2")
    return base64.b64encode(zlib.compress(steps.tobytes())).decode()


def unpack(packed: str) -> Array:
    """The corners that `pack` was given, from 0 to 1 along each axis."""
    damaged = ValueError("`triangles` is not a mesh that robomem packed. Name a file under `mesh`")
    inflater, most = zlib.decompressobj(), MAX_TRIANGLES * _BYTES_A_TRIANGLE
    try:
        content = inflater.decompress(base64.b64decode(packed), most + 1)
    except (ValueError, zlib.error):
        raise damaged from None
    if len(content) > most:
        raise ValueError(f"`triangles` holds more than the limit of {MAX_TRIANGLES} triangles")
    if not (inflater.eof and content) or len(content) % _BYTES_A_TRIANGLE:
        raise damaged
    corners = np.frombuffer(content, "<u2").reshape(-1, 3, 3) / _STEPS
    if _is_flat(corners):
        raise damaged
    return corners


def _is_flat(corners: Array) -> bool:
    extents = np.ptp(corners, axis=(0, 1))
    is_one_triangle = (corners[:, :, None] == corners[0]).all(axis=3).any(axis=2).all()
    return bool(extents.min() <= 1e-6 * extents.max() or is_one_triangle)


def _plain_stl(path: Path) -> bytes:
    """A binary file, whose length its header gives, or else text as valid UTF-8."""
    content = path.read_bytes()
    is_binary = len(content) == 84 + 50 * int.from_bytes(content[80:84], "little")
    return content if is_binary else content.decode("utf-8-sig", "replace").encode()


def _plain_obj(path: Path) -> bytes:
    """An OBJ file's vertices and faces alone, with every index counted from the start.

    trimesh counts a negative index from the end of the file, where the format counts from the
    face's own line, and passes over lines that are indented.
    """
    lines, vertices = [], 0
    for line in path.read_text("utf-8-sig", "replace").replace("\\\n", " ").splitlines():
        keyword, *fields = line.partition("#")[0].split() or [""]
        if keyword == "v":
            vertices += 1
            lines.append("v {} {} {}".format(*map(float, fields)))
        elif keyword == "f":
            indices = (int(field.partition("/")[0]) for field in fields)
            absolute = [index if index >= 0 else vertices + 1 + index for index in indices]
            if min(absolute) < 1:
                raise ValueError(f"the face {line!r} names a vertex before the first")
            lines.append(" ".join(["f", *map(str, absolute)]))
    return "\n".join(lines).encode()
