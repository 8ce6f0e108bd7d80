"""Fixtures and utensils with rounded edges, smooth walls and a finish.

Any fixture is refined shape by shape. A few kinds get more than that.
"""

import math
from collections.abc import Callable

import mujoco
import numpy as np

from robomem.sim.detail.materials import add_part, hide, repeat_of
from robomem.sim.drawing.meshes import Mesh, add_mesh, joined, lathe, rounded_box, tube
from robomem.sim.looks.surfaces import is_shade_of
from robomem.sim.shapes import RING_WALL, UNSEEN_GROUP

_SIDES = 40
# Of the parts that have a shade of a fixture's main colour. Any others are satin.
_FINISHES = {
    **dict.fromkeys(("drawers", "tray", "board", "low shelf", "high shelf"), "wood"),
    **dict.fromkeys(("basket", "mat", "runner"), "weave"),
    **dict.fromkeys(
        ("red mug", "yellow mug", "measuring mug", "green bowl", "blue bowl"), "glossy"
    ),
    "spot": "matt",
}
# Their fronts meet their carcasses edge to edge, so rounding would open a slit to see in through.
_SEALED = ("drawers", "microwave")


def refine_fixture(spec: mujoco.MjSpec, body: mujoco.MjsBody, kind: str) -> None:
    if kind in _EXTRAS:
        _EXTRAS[kind](spec, body)
    refine_body(spec, body, _FINISHES.get(kind, "satin"), keeps_edges=kind in _SEALED)


def refine_body(
    spec: mujoco.MjSpec, body: mujoco.MjsBody, main_finish: str, keeps_edges: bool = False
) -> None:
    """With `keeps_edges`, boxes of the main colour stay sharp."""
    geoms = body.find_all(mujoco.mjtObj.mjOBJ_GEOM)
    main = geoms[0].rgba.copy()
    if walls := [geom for geom in geoms if geom.info == RING_WALL]:
        hide(walls)
        add_part(spec, walls[0].parent, _round_wall(walls[0]), walls[0].rgba, "glossy")
    for geom in geoms:
        if geom.group == UNSEEN_GROUP or geom.type == mujoco.mjtGeom.mjGEOM_MESH:
            continue
        is_main = is_shade_of(geom.rgba, main)
        finish = main_finish if is_main else "satin"
        if geom.type == mujoco.mjtGeom.mjGEOM_BOX:
            radius = 1e-6 if keeps_edges and is_main else _edge_radius(geom.size.min())
            mesh = rounded_box(geom.size, radius, repeat_of(finish))
            # Each board is cut from another part of the grain.
            mesh = mesh._replace(texture_points=mesh.texture_points + 3 * geom.pos.sum())
        elif geom.type == mujoco.mjtGeom.mjGEOM_CYLINDER:
            mesh = _disc(*geom.size[:2])
        else:
            continue
        geom.type, geom.meshname = mujoco.mjtGeom.mjGEOM_MESH, add_mesh(spec, mesh)
        geom.material = geom.material or f"finish/{finish}"  # a lamp keeps its own


def _edge_radius(half_thickness: float) -> float:
    """Well under half the thickness, so that no crack opens where two boards meet."""
    return min(0.45 * half_thickness, 0.006)


def _disc(radius: float, half_height: float) -> Mesh:
    edge = _edge_radius(min(radius, half_height))
    inner, rim = radius - edge, half_height - edge
    side = [(radius, -half_height), (radius, rim), (radius - 0.3 * edge, rim + 0.7 * edge)]
    top = [(inner, half_height), (inner, half_height), (0, half_height)]
    return lathe([(0, -half_height), (radius, -half_height), *side, *top], _SIDES)


def _round_wall(box: mujoco.MjsGeom) -> Mesh:
    """The wall of which `add_ring` made this box a part."""
    middle, (half, _, height) = math.hypot(*box.pos[:2]), box.size
    foot, rim = box.pos[2] - height, box.pos[2] + height
    outside = [(middle + half, foot), (middle + half, rim - 3 * half), (middle + half, rim - half)]
    inside = [(middle - 2 * half + radius - middle, z) for radius, z in reversed(outside)]
    return lathe([*outside, (middle, rim), *inside], _SIDES)


def _shape_plate(spec: mujoco.MjSpec, body: mujoco.MjsBody) -> None:
    rim, well = body.geoms[:2]
    hide([rim, well])
    radius, top = rim.size[0], 2 * well.size[1]
    edge = [(0.85 * radius, 0), (radius, top + 0.002), (radius - 0.003, top + 0.005)]
    band = (radius - 0.013, top + 0.0035)
    add_part(spec, body, lathe([*edge, band], 64), rim.rgba, "glossy")
    add_part(spec, body, lathe([band, (radius - 0.03, top), (0, top)], 64), well.rgba, "satin")


def _shape_mug_handle(spec: mujoco.MjSpec, body: mujoco.MjsBody) -> None:
    blocks = body.geoms[-3:]
    hide(blocks)
    angles = np.linspace(-math.pi / 2, math.pi / 2, 11)
    path = [(0, 0.047 + 0.025 * math.cos(one), 0.044 + 0.023 * math.sin(one)) for one in angles]
    add_part(spec, body, tube(path, 0.005), blocks[0].rgba, "glossy")


def _add_microwave_buttons(spec: mujoco.MjSpec, body: mujoco.MjsBody) -> None:
    door, button = body.bodies[0], rounded_box((0.001, 0.005, 0.004), 0.001)
    keys = [
        button.moved((0.0165, y, z)) for y in (0.123, 0.1375, 0.152) for z in (0.112, 0.126, 0.14)
    ]
    dial = _disc(0.017, 0.004).moved((0.017, 0.1375, 0.06), np.eye(3)[[2, 0, 1]])
    add_part(spec, door, joined(keys), (0.9, 0.84, 0.7), "satin")
    add_part(spec, door, dial, (0.1, 0.12, 0.16), "glossy")


def _fill_jar(spec: mujoco.MjSpec, body: mujoco.MjsBody) -> None:
    """Grains in a sunflower's spiral, in place of the few dark flecks."""
    level = next(geom for geom in body.geoms if geom.type == mujoco.mjtGeom.mjGEOM_CYLINDER)
    hide([geom for geom in body.geoms if geom.info != RING_WALL and geom.size[0] < 0.01])
    grains, rng = [], np.random.default_rng(0)
    for number in range(90):
        distance, angle, heading = 0.0065 * math.sqrt(number), 2.4 * number, rng.uniform(0, math.pi)
        centre = np.array([distance * math.cos(angle), distance * math.sin(angle), 0.0425])
        along = 0.0035 * np.array([math.cos(heading), math.sin(heading), rng.uniform(-0.4, 0.4)])
        grains.append(tube([centre - along, centre + along], 0.0042, sides=5))
    add_part(spec, body, joined(grains), np.minimum(1.15 * level.rgba, 1), "satin")
    level.rgba[:3] *= 0.7


_EXTRAS: dict[str, Callable[[mujoco.MjSpec, mujoco.MjsBody], None]] = {
    "plate": _shape_plate,
    "red mug": _shape_mug_handle,
    "yellow mug": _shape_mug_handle,
    "microwave": _add_microwave_buttons,
    "peanut jar": _fill_jar,
    "jelly bean jar": _fill_jar,
}
