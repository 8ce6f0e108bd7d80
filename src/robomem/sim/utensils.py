"""Loose items that are not packets. Each is built about the centre of its bounding box."""

from collections.abc import Callable

import mujoco

from robomem.sim.places import Point
from robomem.sim.shapes import DECORATION, ITEM, Colour, add_box, add_disc, add_ring

SCOOP_RIM = 0.022  # above its foot
_HANDLE_HALF_WIDTH, _WOOD, _WHITE = 0.014, (0.3, 0.2, 0.12), (0.97, 0.97, 0.95)


def _add_can(body: mujoco.MjsBody, half: Point, colour: Colour, mass: float) -> None:
    """A dish or a glass: solid to the touch, with a pale inside."""
    radius, _, z = half
    add_disc(body, radius, (-z, z), colour, ITEM, mass=mass)
    add_disc(body, radius - 0.008 if z > 0.02 else 0.4 * radius, (z, z + 5e-4), _WHITE, DECORATION)


def _add_cover(body: mujoco.MjsBody, half: Point, colour: Colour, mass: float) -> None:
    """A cup turned upside down. It is hollow, so it pushes along what it covers."""
    radius, _, z = half
    add_ring(body, radius - 0.004, z - 0.001, colour, sides=8, foot=-z, wall=0.002, role=ITEM)
    add_disc(body, radius + 0.001, (z - 0.003, z), (0.8, 0.88, 0.96), DECORATION)
    for wall in body.geoms[:-1]:
        wall.mass = mass / 8


def _add_gem(body: mujoco.MjsBody, half: Point, colour: Colour, mass: float) -> None:
    """Its foot is slippery. Otherwise it would topple when pushed, and lever its cup over."""
    x, y, z = half
    add_box(body, (-x, -y, 0.004 - z), (x, y, z), colour, ITEM, mass=0.5 * mass)
    foot = add_box(body, (-x, -y, -z), (x, y, 0.004 - z), colour, ITEM, mass=0.5 * mass)
    foot.priority, foot.friction[0] = 1, 0.1


def _add_scoop(body: mujoco.MjsBody, half: Point, colour: Colour, mass: float) -> None:
    radius, _, z = half
    add_disc(body, radius, (-z, SCOOP_RIM - z), colour, ITEM, mass=0.75 * mass)
    _add_handle(body, z, 0.25 * mass)


def _add_wiper(body: mujoco.MjsBody, half: Point, colour: Colour, mass: float) -> None:
    x, y, z = half
    head = add_box(body, (-x, -y, -z), (x, y, 0.03 - z), colour, ITEM, mass=0.75 * mass)
    # Soft, slippery bristles, which do not drag what they wipe.
    head.priority, head.friction[0], head.solref = 1, 0.03, [0.03, 1]
    _add_handle(body, z, 0.25 * mass)


def _add_handle(body: mujoco.MjsBody, z: float, mass: float) -> None:
    side = _HANDLE_HALF_WIDTH
    add_box(body, (-side, -side, 0.02 - z), (side, side, z), _WOOD, ITEM, mass=mass)


UTENSILS: dict[str, Callable[[mujoco.MjsBody, Point, Colour, float], None]] = {
    "can": _add_can,
    "dish": _add_can,
    "cover": _add_cover,
    "gem": _add_gem,
    "scoop": _add_scoop,
    "brush": _add_wiper,
    "duster": _add_wiper,
}
