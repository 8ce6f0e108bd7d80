"""Every kind of fixture that a scene can name. Each builder returns the places that it offers."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import mujoco

from robomem.sim.appliances import add_drawers, add_lamp, add_microwave
from robomem.sim.places import Place
from robomem.sim.shapes import (
    DECORATION,
    UNSEEN_GROUP,
    Colour,
    add_bin,
    add_box,
    add_disc,
    add_ring,
)
from robomem.sim.stations import STATIONS

Builder: TypeAlias = Callable[[mujoco.MjSpec, mujoco.MjsBody, str], list[Place]]


def _add_basket(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str) -> list[Place]:
    half, floor, rim = 0.068, 0.01, 0.2
    add_bin(body, (half, half), floor, rim, (0.5, 0.33, 0.15))
    outer = half + 0.009
    for height in (0.13, 0.165):
        band = (outer + 0.001, outer, height + 0.015)
        add_box(body, (outer - 0.001, -outer, height), band, (0.68, 0.5, 0.26), DECORATION)
    add_lamp(spec, body, name, [((outer, -0.05, 0.015), (outer + 0.02, 0.05, 0.085))])
    return [
        Place(
            name, body.name, (0, 0, floor), (half, half), rim - floor, is_deep=True, has_lamp=True
        )
    ]


def _add_cabinet(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str) -> list[Place]:
    x, y, top = 0.15, 0.085, 0.1
    add_box(body, (-x, -y, 0), (x, y, top), (0.42, 0.55, 0.5))
    for side in (-1, 1):
        panel = (x + 0.003, side * (y - 0.008), top - 0.012)
        add_box(body, (x, side * 0.003, 0.01), panel, (0.52, 0.66, 0.6), DECORATION)
        knob = (x + 0.01, side * 0.022, 0.062)
        add_box(body, (x, side * 0.012, 0.045), knob, (0.85, 0.85, 0.85), DECORATION)
    return [Place(name, body.name, (0, 0, top), (x, y), slots=((0.1, 0), (0, 0), (-0.1, 0)))]


def _add_plate(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str) -> list[Place]:
    radius, top = 0.125, 0.014
    add_disc(body, radius, (0, top - 0.001), (0.3, 0.42, 0.62), DECORATION)
    add_disc(body, radius - 0.014, (0, top), (0.95, 0.95, 0.93), DECORATION)
    # Two crossed boxes bear the load: box contacts are steadier and cheaper than a cylinder's.
    for x, y in ((0.11, 0.06), (0.06, 0.11)):
        add_box(body, (-x, -y, 0), (x, y, top - (x < y) * 0.0005), (0, 0, 0), group=UNSEEN_GROUP)
    slots = ((0.056, 0), (-0.056, 0))
    return [Place(name, body.name, (0, 0, top), (radius, radius), is_round=True, slots=slots)]


def _add_mat(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str) -> list[Place]:
    half, top = 0.052, 0.006
    add_box(body, (-half, -half, 0), (half, half, top), (0.2, 0.3, 0.36))
    return [Place(name, body.name, (0, 0, top), (half, half))]


def _add_frypan(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str) -> list[Place]:
    radius, floor, rim, iron = 0.095, 0.008, 0.032, (0.15, 0.15, 0.17)
    add_disc(body, radius + 0.003, (0, floor), (0.26, 0.26, 0.28), DECORATION)
    add_box(body, (-0.07, -0.07, 0), (0.07, 0.07, floor), iron, group=UNSEEN_GROUP)
    add_ring(body, radius, rim, iron, sides=12)
    add_box(body, (radius, -0.011, rim - 0.012), (radius + 0.11, 0.011, rim), iron)
    return [Place(name, body.name, (0, 0, floor), (radius, radius), rim - floor, is_round=True)]


def _add_mug(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str, colour: Colour) -> list[Place]:
    radius, floor, rim = 0.042, 0.008, 0.085
    add_disc(body, radius, (0, floor), (0.95, 0.93, 0.88))
    add_ring(body, radius, rim, colour, sides=10)
    for low, high in ((0.018, 0.028), (0.06, 0.07)):
        add_box(body, (-0.006, radius, low), (0.006, radius + 0.032, high), colour, DECORATION)
    add_box(body, (-0.006, radius + 0.024, 0.018), (0.006, radius + 0.034, 0.07), colour)
    return [Place(name, body.name, (0, 0, floor), (radius, radius), rim - floor, is_round=True)]


def _add_open_bin(
    spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str, rim: float, colour: Colour
) -> list[Place]:
    half, floor = (0.11, 0.075), 0.008
    add_bin(body, half, floor, rim, colour)
    darker = (0.75 * colour[0], 0.75 * colour[1], 0.75 * colour[2])
    for x in (-0.07, -0.025, 0.02, 0.065):
        add_box(
            body, (x, -half[1], floor), (x + 0.008, half[1], floor + 0.0005), darker, DECORATION
        )
    return [
        Place(name, body.name, (0, 0, floor), half, rim - floor, slots=((0.045, 0), (-0.045, 0)))
    ]


FIXTURES: dict[str, Builder] = {
    "basket": _add_basket,
    "cabinet": _add_cabinet,
    "drainer": partial(_add_open_bin, rim=0.05, colour=(0.62, 0.72, 0.8)),
    "drawers": add_drawers,
    "frypan": _add_frypan,
    "mat": _add_mat,
    "microwave": add_microwave,
    "plate": _add_plate,
    "red mug": partial(_add_mug, colour=(0.78, 0.12, 0.12)),
    "tray": partial(_add_open_bin, rim=0.028, colour=(0.45, 0.28, 0.15)),
    "yellow mug": partial(_add_mug, colour=(0.98, 0.86, 0.35)),
    **STATIONS,
}
