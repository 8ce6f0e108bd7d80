"""The kinds of clutter. None resembles an item or a fixture that an instruction could name."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from robomem.sim.drawing.meshes import Mesh, joined, lathe, rounded_box, tube
from robomem.sim.geometry import rotation_by
from robomem.sim.shapes import Colour

# A part with no colour takes the look's.
Parts: TypeAlias = list[tuple[Mesh, Colour | None]]

_STEEL, _DARK, _PAPER = (0.74, 0.76, 0.79), (0.14, 0.14, 0.16), (0.95, 0.94, 0.9)
_LEAF, _WOOD, _SOIL = (0.2, 0.42, 0.2), (0.7, 0.52, 0.32), (0.2, 0.14, 0.1)
_OFF_THE_WALL = rotation_by([0, math.pi / 2, 0])  # turns z to x


class PropShape(NamedTuple):
    """It stands or lies about the origin, on z = 0, or it hangs on x = 0.

    `parts` takes the number of sides that round things have.
    """

    pose: Literal["standing", "lying", "hanging"]
    radius: float
    parts: Callable[[int], Parts]


def _box(size: tuple[float, float, float], at: tuple[float, ...], yaw: float = 0.0) -> Mesh:
    return rounded_box(np.array(size) / 2, 0.003).moved(at, rotation_by([0, 0, yaw]))


def _drum(radius: float, bottom: float, top: float, sides: int) -> Mesh:
    return lathe([(radius, bottom), (radius, top), (radius, top), (0, top)], sides)


def _pot(radius: float, height: float, sides: int) -> Parts:
    profile = [(0.72 * radius, 0), (radius, height), (0.88 * radius, height), (0, 0.5 * height)]
    return [
        (lathe(profile, sides), None),
        (_drum(0.88 * radius, 0.8 * height, 0.9 * height, sides), _SOIL),
    ]


def _plant(sides: int) -> Parts:
    leaves = []
    for number in range(9):
        reach, height = 0.025 + 0.005 * number, 0.2 - 0.009 * number
        path = [(0, 0, 0.06), (0.3 * reach, 0, 0.65 * height), (reach, 0, height)]
        leaf = tube(path, [0.004, 0.011, 0.002], sides // 4)
        leaves.append(leaf.moved(rotation=rotation_by([0, 0, 2.4 * number])))
    return [*_pot(0.045, 0.075, sides), (joined(leaves), _LEAF)]


def _cactus(sides: int) -> Parts:
    stems = [tube([(0, 0, 0.04), (0, 0, 0.14)], 0.018, sides // 2)]
    for side, top in ((-1, 0.115), (1, 0.13)):
        path = [(0, 0, top - 0.04), (0, side * 0.032, top - 0.032), (0, side * 0.036, top)]
        stems.append(tube(path, 0.009, sides // 2))
    return [*_pot(0.04, 0.055, sides), (joined(stems), _LEAF)]


def _kettle(sides: int) -> Parts:
    body = lathe([(0.056, 0), (0.06, 0.03), (0.052, 0.08), (0.03, 0.11), (0, 0.115)], sides)
    spout = tube([(0, 0.05, 0.05), (0, 0.068, 0.075), (0, 0.078, 0.1)], [0.013, 0.009, 0.007])
    arc = [(0, 0.042 * math.cos(a), 0.1 + 0.06 * math.sin(a)) for a in np.linspace(0, math.pi, 7)]
    return [(joined([body, spout]), None), (tube(arc, 0.006, sides // 3), _DARK)]


def _toaster(sides: int) -> Parts:
    body = rounded_box((0.042, 0.068, 0.05), 0.02).moved((0, 0, 0.05))
    slots = [_box((0.012, 0.09, 0.004), (x, 0, 0.099)) for x in (-0.013, 0.013)]
    return [(body, None), (joined([*slots, _box((0.008, 0.024, 0.01), (0.044, 0, 0.06))]), _DARK)]


def _books(sides: int) -> Parts:
    stack = [((0.095, 0.125, 0.024), 0.012, 0.0), ((0.085, 0.11, 0.02), 0.035, 0.25)]
    stack += [((0.075, 0.1, 0.018), 0.055, -0.15)]
    covers = [_box(size, (0, 0, z), yaw) for size, z, yaw in stack]
    pages = [_box((x + 0.002, y - 0.008, h - 0.007), (0, 0, z), a) for (x, y, h), z, a in stack]
    return [(joined(covers), None), (joined(pages), _PAPER)]


def _paper_towels(sides: int) -> Parts:
    holder = joined([_drum(0.05, 0, 0.01, sides), _drum(0.007, 0.01, 0.2, sides // 2)])
    return [(holder, None), (_drum(0.04, 0.01, 0.17, sides), _PAPER)]


def _vase(sides: int) -> Parts:
    profile = [(0.025, 0), (0.045, 0.04), (0.042, 0.08), (0.018, 0.125), (0.026, 0.15), (0, 0.13)]
    tips = [(0.01, -0.035, 0.22), (0, 0.005, 0.24), (-0.01, 0.04, 0.21)]
    stems = [tube([(0, 0, 0.12), tip], 0.002, 4) for tip in tips]
    flowers = [tube([(x, y, z), (x, y, z + 0.006)], 0.012, sides // 2) for x, y, z in tips]
    return [(lathe(profile, sides), None), (joined(stems), _LEAF), (joined(flowers), _PAPER)]


def _knife_block(sides: int) -> Parts:
    grips = [_box((0.016, 0.01, 0.06), (0, y, 0.14 - y / 3)) for y in (-0.025, 0, 0.025)]
    return [(_box((0.06, 0.085, 0.12), (0, 0, 0.06)), None), (joined(grips), _DARK)]


def _radio(sides: int) -> Parts:
    speaker = _drum(0.026, 0, 0.002, sides).moved((0.025, -0.025, 0.042), _OFF_THE_WALL)
    dial = _box((0.004, 0.036, 0.018), (0.025, 0.032, 0.056))
    aerial = tube([(0, 0.05, 0.08), (0, 0, 0.18)], 0.002, 4)
    case = _box((0.05, 0.13, 0.085), (0, 0, 0.0425))
    return [(case, None), (speaker, _DARK), (joined([dial, aerial]), _STEEL)]


def _candles(sides: int) -> Parts:
    sticks = [(-0.028, 0.13), (0.028, 0.09)]
    wax = [_drum(0.02, 0, top, sides).moved((0, y, 0)) for y, top in sticks]
    wicks = [tube([(0, y, top), (0, y, top + 0.01)], 0.0015, 4) for y, top in sticks]
    return [(joined(wax), None), (joined(wicks), _DARK)]


def _cutlery(head: Mesh) -> Parts:
    return [(_box((0.075, 0.012, 0.004), (-0.032, 0, 0.002)), None), (head, _STEEL)]


def _fork(sides: int) -> Parts:
    tines = [_box((0.04, 0.004, 0.002), (0.05, y, 0.001)) for y in (-0.008, 0, 0.008)]
    return _cutlery(joined([_box((0.03, 0.02, 0.002), (0.018, 0, 0.001)), *tines]))


def _knife(sides: int) -> Parts:
    return _cutlery(_box((0.07, 0.018, 0.002), (0.038, 0.003, 0.001)))


def _pencil(sides: int) -> Parts:
    point = tube([(0.05, 0, 0.004), (0.068, 0, 0.004)], [0.0036, 0.0005], 6)
    return [(tube([(-0.062, 0, 0.004), (0.05, 0, 0.004)], 0.004, 6), None), (point, _WOOD)]


def _shopping_list(sides: int) -> Parts:
    lines = [_box((0.003, 0.05, 2e-4), (x, 0, 0.001)) for x in np.linspace(-0.035, 0.035, 6)]
    return [(_box((0.105, 0.07, 0.001), (0, 0, 5e-4)), _PAPER), (joined(lines), None)]


def _envelope(sides: int) -> Parts:
    address = _box((0.018, 0.05, 2e-4), (0.008, -0.008, 0.001))
    stamp = _box((0.015, 0.013, 2e-4), (-0.02, 0.04, 0.001))
    return [(_box((0.068, 0.11, 0.001), (0, 0, 5e-4)), None), (joined([address, stamp]), _PAPER)]


def _scissors(sides: int) -> Parts:
    ring = lathe([(0.016, 0), (0.016, 0.004), (0.01, 0.004), (0.01, 0)], sides)
    turns = [rotation_by([0, 0, angle]) for angle in (-0.3, 0.3)]
    blade = _box((0.095, 0.008, 0.002), (0.015, 0, 0.001))
    return [
        (joined([ring.moved((-0.046, 0, 0)).moved(rotation=turn) for turn in turns]), None),
        (joined([blade.moved(rotation=turn) for turn in turns]), _STEEL),
    ]


def _picture(sides: int) -> Parts:
    frame, mount = _box((0.012, 0.17, 0.12), (0.006, 0, 0)), _box((0.002, 0.15, 0.1), (0.012, 0, 0))
    return [(frame, _DARK), (mount, _PAPER), (_box((0.002, 0.11, 0.065), (0.013, 0, 0)), None)]


def _socket(sides: int) -> Parts:
    pins = [_box((0.002, 0.007, 0.016), (0.008, y, 0)) for y in (-0.04, -0.02, 0.02, 0.04)]
    return [(_box((0.008, 0.13, 0.07), (0.004, 0, 0)), None), (joined(pins), _DARK)]


def _towel(sides: int) -> Parts:
    rail = tube([(0.012, -0.075, 0.06), (0.012, 0.075, 0.06)], 0.004, 6)
    bands = [_box((0.002, 0.11, 0.008), (0.021, 0, z)) for z in (-0.055, -0.038)]
    return [
        (_box((0.018, 0.11, 0.14), (0.012, 0, 0)), None),
        (rail, _STEEL),
        (joined(bands), _PAPER),
    ]


def _notes(sides: int) -> Parts:
    notes = [
        _box((0.002, 0.04, 0.04), (0.008, y, z))
        for y, z in ((-0.05, 0.02), (0, -0.02), (0.05, 0.015))
    ]
    return [(_box((0.008, 0.17, 0.11), (0.004, 0, 0)), _WOOD), (joined(notes), None)]


PROPS = {
    "plant": PropShape("standing", 0.065, _plant),
    "kettle": PropShape("standing", 0.08, _kettle),
    "books": PropShape("standing", 0.08, _books),
    "paper towels": PropShape("standing", 0.05, _paper_towels),
    "knife block": PropShape("standing", 0.055, _knife_block),
    "cactus": PropShape("standing", 0.05, _cactus),
    "toaster": PropShape("standing", 0.08, _toaster),
    "vase": PropShape("standing", 0.055, _vase),
    "radio": PropShape("standing", 0.07, _radio),
    "candles": PropShape("standing", 0.05, _candles),
    "fork": PropShape("lying", 0.07, _fork),
    "pencil": PropShape("lying", 0.07, _pencil),
    "shopping list": PropShape("lying", 0.065, _shopping_list),
    "knife": PropShape("lying", 0.075, _knife),
    "envelope": PropShape("lying", 0.065, _envelope),
    "scissors": PropShape("lying", 0.065, _scissors),
    "picture": PropShape("hanging", 0.09, _picture),
    "socket": PropShape("hanging", 0.07, _socket),
    "towel": PropShape("hanging", 0.08, _towel),
    "notes": PropShape("hanging", 0.09, _notes),
}
