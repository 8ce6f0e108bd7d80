"""The fixtures of the real-robot tasks: bins to search, jars, bowls, shelves and marks."""

import math

import mujoco

from robomem.sim.places import Place
from robomem.sim.shapes import DECORATION, Colour, add_bin, add_box, add_disc, add_ring


def add_opaque_bin(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str) -> list[Place]:
    """The tall front hides it from the scene camera. The low back lets the forearm in."""
    half, floor, rim, grey = (0.08, 0.21), 0.008, 0.13, (0.3, 0.32, 0.35)
    inside = body.add_body(name=f"{name} inside", pos=[0.02, 0, 0])
    add_bin(inside, half, floor, rim, grey)
    add_box(inside, (0.08, -0.218, rim), (0.088, 0.218, 0.235), grey)
    add_box(inside, (0.088, -0.12, 0.14), (0.089, 0.12, 0.2), (0.55, 0.58, 0.62), DECORATION)
    slots = tuple((-0.02, y) for y in (-0.095, 0, 0.095))
    return [Place(name, inside.name, (0, 0, floor), half, rim - floor, slots=slots, is_opaque=True)]


def add_white_bin(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str) -> list[Place]:
    half, floor, rim = (0.12, 0.07), 0.008, 0.034
    add_bin(body, half, floor, rim, (0.97, 0.97, 0.97))
    add_box(body, (-0.12, -0.07, floor), (0.12, 0.07, floor + 5e-4), (0.6, 0.62, 0.64), DECORATION)
    slots = ((0.07, 0), (0, 0), (-0.07, 0))
    return [Place(name, body.name, (0, 0, floor), half, rim - floor, slots=slots)]


def add_jar(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str, grain: Colour) -> list[Place]:
    """Its level never falls, which would give the count away."""
    radius, rim = 0.07, 0.05
    add_ring(body, radius, rim, (0.9, 0.92, 0.94), sides=12)
    add_disc(body, radius, (0, rim - 0.008), grain, DECORATION)
    darker = (0.6 * grain[0], 0.6 * grain[1], 0.6 * grain[2])
    for number in range(1, 13):
        x, y = (0.017 * math.sqrt(number) * turn(2.4 * number) for turn in (math.cos, math.sin))
        add_box(
            body, (x - 0.006, y - 0.004, 0.04), (x + 0.006, y + 0.004, 0.045), darker, DECORATION
        )
    return [Place(name, body.name, (0, 0, 0), (radius, radius), rim, is_round=True, grain=grain)]


def add_bowl(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str, colour: Colour) -> list[Place]:
    radius, floor, rim = 0.075, 0.04, 0.055
    add_ring(body, radius, rim, colour, sides=12)
    add_disc(body, radius, (0, floor), colour)
    add_disc(body, 0.02, (floor, floor + 0.001), (0.05, 0.05, 0.05), DECORATION)
    half = (radius, radius)
    return [Place(name, body.name, (0, 0, floor), half, rim - floor, is_round=True, is_funnel=True)]


def add_shelf(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str, top: float) -> list[Place]:
    x, y = 0.075, 0.125
    add_box(body, (-x, -y, top - 0.014), (x, y, top), (0.9, 0.86, 0.78))
    for side in (-1, 1):
        add_box(body, (-x, side * (y - 0.014), 0), (x, side * y, top - 0.014), (0.42, 0.27, 0.16))
    return [Place(name, body.name, (0, 0, top), (x, y))]


def add_board(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str) -> list[Place]:
    x, y, top = 0.115, 0.105, 0.008
    add_box(body, (-x, -y, 0), (x, y, top), (0.92, 0.9, 0.84))
    slots = tuple((along, across) for across in (-0.056, 0.056) for along in (0.056, -0.056))
    return [Place(name, body.name, (0, 0, top), (x, y), slots=slots)]


def add_spot(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str) -> list[Place]:
    """A mark on the table, over which things can slide."""
    radius = 0.06
    add_disc(body, radius, (0, 5e-4), (0.62, 0.5, 0.36), DECORATION)
    return [Place(name, body.name, (0, 0, 0), (radius, radius), is_round=True)]
