"""A table of what each geom is made of, with a row for each."""

import mujoco
import numpy as np

from robomem.sim.drawing.vectors import Floats

# The columns, which come after red, green and blue. REPEAT is how often a texture repeats.
OPACITY, EMISSION, SPECULAR, SHININESS, TEXTURE, REPEAT, MATERIAL_SIZE = range(3, 10)
_DEFAULT_COLOUR = np.array([0.5, 0.5, 0.5, 1], np.float32)
_NO_MATERIAL = np.array([*_DEFAULT_COLOUR, 0, 0.5, 64, -1, 1], np.float32)
_RGB = mujoco.mjtTextureRole.mjTEXROLE_RGB.value


def materials_of(model: mujoco.MjModel) -> Floats:
    table = np.empty((model.nmat + 1, MATERIAL_SIZE), np.float32)
    table[-1], named = _NO_MATERIAL, table[:-1]
    named[:, :4] = model.mat_rgba
    named[:, EMISSION] = model.mat_emission
    named[:, SPECULAR] = model.mat_specular
    named[:, SHININESS] = 128 * model.mat_shininess
    named[:, TEXTURE] = model.mat_texid[:, _RGB]
    named[:, REPEAT] = model.mat_texrepeat[:, 0]
    rows = table.take(model.geom_matid, axis=0)
    # As in MuJoCo, a material's colour shows only where the geom has the default one.
    has_own = (model.geom_rgba != _DEFAULT_COLOUR).any(axis=1, keepdims=True)
    np.copyto(rows[:, :4], model.geom_rgba, where=has_own)
    return rows
