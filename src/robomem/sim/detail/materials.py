"""The finishes of full detail, and geoms that have them. A geom's own colour tints its finish."""

import mujoco
import numpy as np

from robomem.sim.drawing.meshes import Mesh, add_mesh
from robomem.sim.looks.patterns import PATTERNS, painted
from robomem.sim.looks.surfaces import add_textured_material
from robomem.sim.shapes import DECORATION, UNSEEN_GROUP, Colour

GRAINS = {"wood": 512, "weave": 256}  # patterns, and the sizes of their textures
_SHINES = {"matt": (0.05, 0.1), "satin": (0.3, 0.25), "glossy": (0.8, 0.5)}
_GRAIN_GREY = "#f0f0f0"


def add_materials(spec: mujoco.MjSpec) -> None:
    for name, (specular, shininess) in _SHINES.items():
        spec.add_material(name=f"finish/{name}", specular=specular, shininess=shininess)
    for name, size in GRAINS.items():
        grain = painted(name, _GRAIN_GREY, size, strength=1.3 if name == "wood" else 0.8)
        add_textured_material(spec, f"finish/{name}", size).data = grain.tobytes()


def repeat_of(finish: str) -> float | None:
    """After how many metres a finish's grain repeats, if it has one."""
    return PATTERNS[finish].metres if finish in GRAINS else None


def add_part(
    spec: mujoco.MjSpec,
    body: mujoco.MjsBody,
    mesh: Mesh,
    colour: Colour | np.ndarray,
    finish: str = "matt",
) -> mujoco.MjsGeom:
    return body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_MESH,
        meshname=add_mesh(spec, mesh),
        rgba=[*colour[:3], 1],
        material=f"finish/{finish}",
        **DECORATION,
    )


def hide(geoms: list[mujoco.MjsGeom]) -> None:
    for geom in geoms:
        geom.group = UNSEEN_GROUP
