"""Building blocks of scenes, and who collides with whom."""

import math
from collections.abc import Sequence
from functools import lru_cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, TypeAlias

import mujoco
from PIL import ImageColor

Colour: TypeAlias = tuple[float, float, float]

# Robots and items touch everything but other robot links. Furniture never touches furniture:
# joints guide the drawers and doors, which saves most of the collision tests.
ROBOT = {"contype": 1, "conaffinity": 0}
SECOND_ROBOT = {"contype": 2, "conaffinity": 1}  # which touches the first
ITEM = {"contype": 2, "conaffinity": 3}
FURNITURE = {"contype": 0, "conaffinity": 3}
DECORATION = {"contype": 0, "conaffinity": 0, "density": 0}
UNSEEN_GROUP = 3
RING_WALL = "ring wall"  # the `info` of the boxes that make up a round wall
SEEN_GROUPS = (1, 1, 1, 0, 0, 0)


@lru_cache(maxsize=256)
def rgb(colour: str, white: int = 255) -> Colour:
    """A CSS colour as three numbers from 0 to 1. A higher `white` gives a darker shade."""
    red, green, blue = (channel / white for channel in ImageColor.getrgb(colour)[:3])
    return red, green, blue


def kitchen_asset(name: str) -> Path:
    """A mesh or a photograph of the Franka Kitchen, which comes with gymnasium-robotics."""
    # Importing gymnasium_robotics would register its environments and print notices.
    folder = "gymnasium_robotics/envs/assets/kitchen_franka"
    return Path(str(distribution("gymnasium-robotics").locate_file(f"{folder}/{name}")))


def add_box(
    body: mujoco.MjsBody,
    low: Sequence[float],
    high: Sequence[float],
    colour: Colour,
    role: dict[str, int] = FURNITURE,
    **options: Any,
) -> mujoco.MjsGeom:
    """Add the box between two opposite corners."""
    return body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_BOX,
        pos=[(a + b) / 2 for a, b in zip(low, high, strict=True)],
        size=[abs(b - a) / 2 for a, b in zip(low, high, strict=True)],
        rgba=[*colour, 1],
        **role,
        **options,
    )


def add_disc(
    body: mujoco.MjsBody,
    radius: float,
    heights: tuple[float, float],
    colour: Colour,
    role: dict[str, int] = FURNITURE,
    **options: Any,
) -> mujoco.MjsGeom:
    """Add an upright cylinder between two heights."""
    bottom, top = heights
    return body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_CYLINDER,
        pos=[0, 0, (bottom + top) / 2],
        size=[radius, (top - bottom) / 2, 0],
        rgba=[*colour, 1],
        **role,
        **options,
    )


def add_bin(
    body: mujoco.MjsBody,
    half: tuple[float, float],
    floor: float,
    rim: float,
    colour: Colour,
    wall: float = 0.008,
) -> None:
    """Add a floor and four walls around an inner half-size."""
    x, y = half
    add_box(body, (-x, -y, 0), (x, y, floor), colour)
    for side in (-1, 1):
        add_box(body, (side * x, -y - wall, 0), (side * (x + wall), y + wall, rim), colour)
        add_box(body, (-x, side * y, 0), (x, side * (y + wall), rim), colour)


def add_ring(
    body: mujoco.MjsBody,
    radius: float,
    rim: float,
    colour: Colour,
    sides: int,
    foot: float = 0.0,
    wall: float = 0.003,
    role: dict[str, int] = FURNITURE,
) -> None:
    """Add a round wall, made of boxes because contacts need convex shapes."""
    middle, half_height = (foot + rim) / 2, (rim - foot) / 2
    half_width = (radius + 2 * wall) * math.tan(math.pi / sides)
    for index in range(sides):
        angle = 2 * math.pi * index / sides
        box = body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX,
            pos=[(radius + wall) * math.cos(angle), (radius + wall) * math.sin(angle), middle],
            euler=[0, 0, angle],
            size=[wall, half_width, half_height],
            rgba=[*colour, 1],
            **role,
        )
        box.info = RING_WALL


def add_servo(
    spec: mujoco.MjSpec, joint: str, stiffness: float, damping: float, force_limit: float
) -> None:
    """Add a position actuator with the joint's name."""
    servo = spec.add_actuator(name=joint, target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    servo.set_to_position(kp=stiffness, kv=damping)
    servo.forcerange = [-force_limit, force_limit]
