"""Items that a task file declares for itself, by shape and size or by a mesh."""

import base64
import re
import zlib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import mujoco
import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, model_validator

from robomem.core.conventions import Array
from robomem.core.errors import unknown_choice
from robomem.sim.groceries import NECK_HEIGHT, NECK_RADIUS, Grocery
from robomem.sim.looks.pool import Colour

MAX_TRIANGLES, MAX_MESH_BYTES = 50_000, 16 * 2**20
# The fingers open to 0.08, and need room on both sides.
LEAST_SIZE, MOST_SIZE = (0.02, 0.02, 0.02), (0.1, 0.062, 0.17)
_STEPS = 2**16 - 1


class OwnItem(BaseModel):
    """It is grasped and collides as its `shape`. With a mesh, that is all that the shape is for."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    shape: Literal["box", "can", "carton", "bottle"] = "box"  # the last two can be poured
    size: tuple[float, float, float]  # metres; the fingers close across the second
    colour: Colour = "#b0b0b0"
    label: Annotated[str, Field(max_length=24)] = ""
    mass: Annotated[float, Field(ge=0.02, le=0.3)] = 0.06
    # The mesh, packed, so that whatever stores the task can draw it without the file.
    triangles: str = Field(default="", repr=False, exclude_if=lambda packed: not packed)

    @model_validator(mode="before")
    @classmethod
    def _read_mesh(cls, data: Any, info: ValidationInfo) -> Any:
        """`mesh` is a file, relative to the context's "folder". Its size is the default."""
        keys = ["shape", "size", "colour", "label", "mass", "mesh", "up"]
        if not isinstance(data, dict):
            raise ValueError(f"an object is a mapping with some of the keys {', '.join(keys)}")
        for key, value in data.items():
            if key not in (*keys, "triangles"):
                raise unknown_choice("key", key, keys)
            if value is None:
                raise ValueError(f'{key} is empty. A colour such as "#c0ffee" needs its quotes')
        if "mesh" not in data:
            if "up" in data:
                raise ValueError("`up` is for a mesh, and this has none")
            return data
        if "label" in data:
            raise ValueError("a mesh cannot have a label")
        path = (info.context or {}).get("folder", Path()) / Path(str(data["mesh"])).expanduser()
        corners = _stood_up(_read_triangles(path), data.get("up", "z"))
        size = np.ptp(corners, axis=(0, 1)).round(5).tolist()
        return {"size": size, **data, "triangles": _pack(corners)}

    @model_validator(mode="after")
    def _graspable(self) -> Self:
        x, y, z = self.size
        for letter in re.findall(r"[^ -~\n]", self.label):
            raise ValueError(f"the labels' font cannot print {letter!r}: it has only ASCII")
        if not all(a <= b <= c for a, b, c in zip(LEAST_SIZE, self.size, MOST_SIZE, strict=True)):
            raise ValueError(
                f"its size is {list(self.size)}, but the hand takes from {list(LEAST_SIZE)} to "
                f"{list(MOST_SIZE)} metres. Give a `size` within that; a mesh is scaled to it"
            )
        if self.shape in ("can", "bottle") and abs(x - y) > 0.002:
            raise ValueError(f"a {self.shape} is round, so its first two sizes must be equal")
        if x < y - 0.002:
            raise ValueError("give its longer side first: the fingers close across the second")
        if self.shape in ("carton", "bottle") and (y <= 2 * NECK_RADIUS or z < 2 * NECK_HEIGHT):
            raise ValueError(
                f"to be poured, a {self.shape} must be over {2 * NECK_RADIUS} wide and at least "
                f"{2 * NECK_HEIGHT} tall"
            )
        return self

    @property
    def grocery(self) -> Grocery:
        red, green, blue = bytes.fromhex(self.colour[1:])
        ink = "#202020" if 0.3 * red + 0.6 * green + 0.1 * blue > 150 else "#ffffff"
        shape = "tin" if self.shape == "can" else self.shape
        corners = (_unpack(self.triangles) - 0.5) * self.size if self.triangles else None
        return Grocery(shape, self.size, self.colour, ink, self.label, self.mass, mesh=corners)


def _read_triangles(path: Path) -> Array:
    """The corners of a mesh file's triangles, of shape (n, 3, 3)."""
    if path.suffix.lower() not in (".stl", ".obj"):
        raise ValueError(f"{path} is not a mesh: give a binary STL file or an OBJ file")
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    if path.stat().st_size > MAX_MESH_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_MESH_BYTES // 2**20} MiB")
    spec, name = mujoco.MjSpec(), f"item{path.suffix.lower()}"
    spec.assets = {name: path.read_bytes()}  # by path, MuJoCo would cache a file that has changed
    spec.add_mesh(name="item", file=name, inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
    try:
        model = spec.compile()
    except ValueError as error:
        raise ValueError(f"{path} is not a binary STL or an OBJ mesh: {error}") from None
    if model.nmeshface > MAX_TRIANGLES:
        raise ValueError(f"{path} has {model.nmeshface} triangles; the limit is {MAX_TRIANGLES}")
    rotation = np.empty(9)
    mujoco.mju_quat2Mat(rotation, model.mesh_quat[0])  # MuJoCo turns it to its axes of inertia
    corners = (model.mesh_vert @ rotation.reshape(3, 3).T)[model.mesh_face]
    if not len(corners) or np.ptp(corners, axis=(0, 1)).min() < 1e-6 * np.ptp(corners):
        raise ValueError(f"{path} is flat or has no faces")
    return np.asarray(corners)


def _stood_up(corners: Array, up: object) -> Array:
    """Turned so that z is up and x is the longer side."""
    if up not in ("y", "z"):
        raise unknown_choice("up axis", up, ["y", "z"])
    if up == "y":
        corners = corners[..., [2, 0, 1]]
    length, width, _ = np.ptp(corners, axis=(0, 1))
    return corners if length >= width else corners[..., [1, 0, 2]] * (1, -1, 1)


def _pack(corners: Array) -> str:
    shares = (corners - corners.min(axis=(0, 1))) / np.ptp(corners, axis=(0, 1))
    return base64.b64encode(
        zlib.compress(np.round(shares * _STEPS).astype("<u2").tobytes())
    ).decode()


def _unpack(packed: str) -> Array:
    """Corners from 0 to 1 along each axis."""
    steps = np.frombuffer(zlib.decompress(base64.b64decode(packed)), "<u2")
    return steps.reshape(-1, 3, 3) / _STEPS
