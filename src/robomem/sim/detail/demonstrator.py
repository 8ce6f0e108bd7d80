"""The demonstrator's fingers, palms and sleeved arms, in place of floating blocks."""

from typing import TypeAlias

import mujoco
import numpy as np
import scipy  # which loads a submodule on first use, so that start-up stays quick

from robomem.sim.detail.materials import add_part, hide
from robomem.sim.drawing.meshes import Mesh, joined, kept, tube

Stops: TypeAlias = list[tuple[float, float, float, float]]

_SKIN, _SLEEVE, _CUFF = (0.84, 0.62, 0.5), (0.27, 0.36, 0.5), (0.21, 0.28, 0.4)
# From the index finger to the little one: its place along x, and how far short its tip stops.
_FINGERS = ((0.007, 0.002), (-0.009, 0.0), (-0.025, 0.006), (-0.04, 0.02))
# Stops along a limb are x, y, z and a radius, about the pinch, with y towards the elbow.
_WRIST = (-0.008, 0.08, 0.092, 0.021)
_THUMB = [
    (0.003, 0.008, 0.002, 0.008),
    (0.008, 0.014, 0.026, 0.0095),
    (0.01, 0.022, 0.054, 0.012),
    (0.0, 0.036, 0.08, 0.017),
]
_FOREARM = [_WRIST, (0.004, 0.135, 0.112, 0.025), (0.04, 0.22, 0.145, 0.033)]
_CUFF_STOPS = [(0.032, 0.203, 0.138, 0.036), (0.043, 0.226, 0.147, 0.039)]
_ELBOW, _SHOULDER = (0.11, 0.34, 0.19, 0.047), (0.8, 0.45, 0.42, 0.056)
_SLEEVE_STOPS = [(0.05, 0.24, 0.153, 0.04), _ELBOW, (0.26, 0.4, 0.24, 0.05), _SHOULDER]


def refine_demonstrator(spec: mujoco.MjSpec) -> None:
    """Each arm reaches in from its own side, so the scene camera sees what the hand holds."""
    for name, side in (("left", -1), ("right", 1)):
        if hand := spec.body(f"demonstrator/{name}"):
            hide(hand.find_all(mujoco.mjtObj.mjOBJ_GEOM))
            back = [_limb(_back_of_hand(x), side) for x, _ in _FINGERS]
            add_part(spec, hand, joined([*back, _limb(_FOREARM, side, 20)]), _SKIN)
            add_part(spec, hand, _limb(_CUFF_STOPS, side, 20), _CUFF)
            add_part(spec, hand, _limb(_SLEEVE_STOPS, side, 20), _SLEEVE)
            fingers = [_limb(_finger(x, short), side) for x, short in _FINGERS]
            add_part(spec, spec.body(f"{hand.name}/{-side}"), joined(fingers), _SKIN)
            add_part(spec, spec.body(f"{hand.name}/{side}"), _limb(_THUMB, side), _SKIN)


def _finger(x: float, short: float) -> Stops:
    return [
        (x, -0.007, short, 0.0068),
        (x, -0.014, 0.022 + short / 2, 0.0078),
        (x, -0.006, 0.05, 0.0088),
        (0.9 * x, 0.03, 0.074, 0.01),
    ]


def _back_of_hand(x: float) -> Stops:
    """From a knuckle to the wrist."""
    return [(0.9 * x, 0.002, 0.074, 0.012), (0.7 * x, 0.04, 0.084, 0.016), _WRIST]


@kept
def _limb(stops: Stops, side: int, sides: int = 12) -> Mesh:
    """A smooth tube through the stops. A `side` of -1 mirrors it."""
    curve = scipy.interpolate.PchipInterpolator(range(len(stops)), stops)
    samples = curve(np.linspace(0, len(stops) - 1, 3 * len(stops) - 2))
    # One arm runs higher, so that it passes over the other when a swap crosses them.
    samples[:, 2] += (0.32 if side > 0 else -0.15) * np.clip(samples[:, 1] - 0.04, 0, 0.12)
    return tube(samples[:, :3] * (1, side, 1), samples[:, 3], sides)
