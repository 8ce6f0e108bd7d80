"""The demonstrator's fingers, palms and sleeved arms, in place of floating blocks."""

import mujoco
import numpy as np
from scipy.interpolate import PchipInterpolator

from robomem.sim.detail.materials import add_part, hide
from robomem.sim.drawing.meshes import Mesh, joined, tube

_SKIN, _SLEEVE, _CUFF = (0.86, 0.63, 0.5), (0.27, 0.36, 0.5), (0.21, 0.28, 0.4)


def refine_demonstrator(spec: mujoco.MjSpec) -> None:
    for side, outwards in (("left", -1), ("right", 1)):
        if hand := spec.body(f"demonstrator/{side}"):
            hide(hand.find_all(mujoco.mjtObj.mjOBJ_GEOM))
            _add_arm(spec, hand, outwards)
            fingers = [_finger(x, short, outwards) for x, short in _FINGERS]
            add_part(spec, spec.body(f"{hand.name}/{outwards}"), joined(fingers), _SKIN)
            add_part(spec, spec.body(f"{hand.name}/{-outwards}"), _thumb(-outwards), _SKIN)


# From the index finger to the little one: its place along x, and how far short its tip stops.
_FINGERS = ((-0.016, 0.002), (0.0, 0.0), (0.016, 0.006), (0.031, 0.02))


def _limb(stops: list[tuple[float, float, float, float]], side: int, sides: int = 12) -> Mesh:
    """A smooth tube through stops of x, y, z and radius. A `side` of -1 mirrors it."""
    curve = PchipInterpolator(range(len(stops)), stops)
    samples = curve(np.linspace(0, len(stops) - 1, 3 * len(stops) - 2))
    return tube(samples[:, :3] * (1, side, 1), samples[:, 3], sides)


def _finger(x: float, short: float, side: int) -> Mesh:
    stops = [
        (x, 0.007, short, 0.0068),
        (x - 0.002, 0.017, 0.022 + short / 2, 0.008),
        (x + 0.002, 0.018, 0.048, 0.009),
        (x + 0.012, -0.008, 0.07, 0.0105),
    ]
    return _limb(stops, side)


def _thumb(side: int) -> Mesh:
    stops = [
        (-0.004, 0.008, 0.002, 0.008),
        (0.008, 0.012, 0.025, 0.0095),
        (0.034, 0.002, 0.05, 0.0115),
        (0.068, -0.024, 0.07, 0.016),
    ]
    return _limb(stops, side)


def _add_arm(spec: mujoco.MjSpec, hand: mujoco.MjsBody, side: int) -> None:
    """It lies below the scene camera's line to the pinch, and runs out of the frame."""
    wrist = (0.095, 0.012, 0.082)
    # The back of the hand fans out from the wrist to each knuckle.
    back = [
        _limb(
            [(x + 0.012, 0.016, 0.07, 0.012), (x / 2 + 0.045, 0.012, 0.076, 0.018), (*wrist, 0.02)],
            side,
        )
        for x, _ in _FINGERS
    ]
    back.append(
        _limb([(0.015, -0.004, 0.068, 0.013), (0.055, -0.006, 0.072, 0.02), (*wrist, 0.021)], side)
    )
    forearm = _limb(
        [(*wrist, 0.022), (0.15, 0.035, 0.092, 0.026), (0.24, 0.075, 0.11, 0.034)], side, 20
    )
    cuff = _limb([(0.225, 0.068, 0.107, 0.037), (0.25, 0.079, 0.112, 0.04)], side, 20)
    sleeve = [(0.265, 0.086, 0.115, 0.041), (0.38, 0.135, 0.14, 0.047), (0.8, 0.17, 0.32, 0.056)]
    add_part(spec, hand, joined([*back, forearm]), _SKIN)
    add_part(spec, hand, cuff, _CUFF)
    add_part(spec, hand, _limb(sleeve, side, 20), _SLEEVE)
