"""A table of what each geom is made of, with a row for each, and which geoms are drawn."""

from typing import NamedTuple, Self

import mujoco

from robomem.sim.compiled import kernel
from robomem.sim.drawing.vectors import Floats, Ints
from robomem.sim.shapes import UNSEEN_GROUP

# The columns, which come after red, green and blue. REPEAT is how often a texture repeats.
OPACITY, EMISSION, SPECULAR, SHININESS, TEXTURE, REPEAT, MATERIAL_SIZE = range(3, 10)
_NO_MATERIAL = (0.5, 0.5, 0.5, 1.0, 0.0, 0.5, 64.0, -1.0, 1.0)
_RGB = mujoco.mjtTextureRole.mjTEXROLE_RGB.value


class Style(NamedTuple):
    """Live views of a model's arrays of these names."""

    geom_rgba: Floats
    geom_matid: Ints
    geom_group: Ints
    geom_bodyid: Ints
    mat_rgba: Floats
    mat_emission: Floats
    mat_specular: Floats
    mat_shininess: Floats
    mat_texid: Ints
    mat_texrepeat: Floats

    @classmethod
    def of(cls, model: mujoco.MjModel) -> Self:
        return cls(*(getattr(model, name) for name in cls._fields))


@kernel
def read_materials(table: Floats, style: Style) -> None:
    for geom, material in enumerate(style.geom_matid):
        row, own, has_own = table[geom], style.geom_rgba[geom], False
        for column, default in enumerate(_NO_MATERIAL):
            row[column] = default
        for channel in range(4):
            has_own |= own[channel] != _NO_MATERIAL[channel]
        # As in MuJoCo, a material's colour shows only where the geom has the default one.
        colour = own if has_own or material < 0 else style.mat_rgba[material]
        for channel in range(4):
            row[channel] = colour[channel]
        if material >= 0:
            row[EMISSION] = style.mat_emission[material]
            row[SPECULAR] = style.mat_specular[material]
            row[SHININESS] = 128 * style.mat_shininess[material]
            row[TEXTURE] = style.mat_texid[material, _RGB]
            row[REPEAT] = style.mat_texrepeat[material, 0]


@kernel
def list_geoms(lists: Ints, order: Ints, table: Floats, style: Style) -> tuple[int, int, int, int]:
    """Fill three rows, in an order, with the geoms that are seen, opaque and translucent.

    Returns how many each row has, and how many of the opaque ones are not part of the room.
    """
    seen = opaque = translucent = movable = 0
    for geom in order:
        if style.geom_group[geom] < UNSEEN_GROUP and table[geom, OPACITY] > 0:
            lists[0, seen], seen = geom, seen + 1
            if table[geom, OPACITY] >= 1:
                lists[1, opaque], opaque = geom, opaque + 1
                movable += style.geom_bodyid[geom] > 0
            else:
                lists[2, translucent], translucent = geom, translucent + 1
    return seen, opaque, translucent, movable
