"""Furniture with moving parts: a chest of drawers and a microwave. Their front is +x."""

import math

import mujoco

from robomem.sim.places import Door, Place
from robomem.sim.shapes import DECORATION, Colour, add_box

LAMP_OFF: Colour = (0.2, 0.22, 0.2)
LAMP_ON: Colour = (0.25, 1.0, 0.15)
DRAWER_LEVELS = ("bottom", "middle", "top")

_WALNUT, _FRONT, _BIRCH = (0.42, 0.27, 0.16), (0.55, 0.37, 0.22), (0.9, 0.82, 0.68)
_STEEL, _ENAMEL, _CHARCOAL = (0.72, 0.74, 0.77), (0.86, 0.87, 0.88), (0.11, 0.12, 0.14)
_HANDLE_HALF_WIDTH = 0.012


def add_lamp(
    spec: mujoco.MjSpec, body: mujoco.MjsBody, place: str, boxes: list[tuple[tuple, tuple]]
) -> None:
    """Add a place's lamp. Its material is what the renderer switches."""
    lamp = f"{place} lamp"
    spec.add_material(name=lamp, rgba=[*LAMP_OFF, 1], specular=0)
    for low, high in boxes:
        # MuJoCo lets a material's colour through only at this default grey.
        add_box(body, low, high, (0.5, 0.5, 0.5), DECORATION, material=lamp)


def add_drawers(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str) -> list[Place]:
    """Three drawers with low sides, so that an open hand can reach their floors."""
    half, back, pitch, plinth = 0.14, -0.24, 0.085, 0.012
    top = plinth + 3 * pitch
    for side in (-1, 1):
        add_box(body, (back, side * half, 0), (0, side * (half + 0.012), top), _WALNUT)
    add_box(body, (back - 0.01, -half - 0.012, 0), (back, half + 0.012, top), _WALNUT)
    add_box(body, (back - 0.01, -half - 0.012, top), (0, half + 0.012, top + 0.012), _WALNUT)

    places = []
    for index, level in enumerate(DRAWER_LEVELS):
        place, base = f"{level} {name.removesuffix('s')}", plinth + index * pitch
        door = Door(hinged=False, travel=0.2, handle=(0.048, 0, pitch / 2))
        drawer = body.add_body(name=place, pos=[0, 0, base])
        _add_soft_closing_joint(spec, drawer, door)
        inner = half - 0.01
        add_box(drawer, (-0.22, -inner, -0.002), (0, inner, 0.01), _BIRCH)
        add_box(drawer, (-0.23, -inner, 0), (-0.22, inner, 0.06), _BIRCH)
        for side in (-1, 1):
            add_box(drawer, (-0.23, side * inner, 0), (0, side * (inner + 0.008), 0.034), _BIRCH)
        # Fronts meet edge to edge: a gap would let a camera see in.
        shade = tuple(channel * (0.88 if index % 2 else 1) for channel in _FRONT)
        add_box(drawer, (0, -half - 0.012, 0), (0.014, half + 0.012, pitch), shade)  # type: ignore[arg-type]
        low, high = pitch / 2 - 0.015, pitch / 2 + 0.015
        add_box(
            drawer, (0.014, -_HANDLE_HALF_WIDTH, low), (0.064, _HANDLE_HALF_WIDTH, high), _STEEL
        )
        lamps = [
            (
                (-0.1, side * (half + 0.012), base + 0.009),
                (-0.01, side * (half + 0.018), base + 0.076),
            )
            for side in (-1, 1)
        ]
        add_lamp(spec, body, place, lamps)
        places.append(
            Place(
                place,
                body=place,
                floor=(-0.11, 0, 0.01),
                half_size=(0.11, inner),
                depth=pitch - 0.012,
                slots=((0.035, -0.052), (0.035, 0.052)),
                door=door,
                has_lamp=True,
            )
        )
    return places


def add_microwave(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str) -> list[Place]:
    """The door is opaque and pulls down, so it blocks neither the arm nor the camera."""
    half, back, floor, ceiling, wall = 0.175, -0.22, 0.04, 0.225, 0.012
    outer = half + wall
    add_box(body, (back, -half, 0), (0, half, floor), _ENAMEL)
    add_box(body, (back - wall, -outer, ceiling), (0, outer, ceiling + wall), _ENAMEL)
    add_box(body, (back - wall, -outer, 0), (back, outer, ceiling), _ENAMEL)
    for side in (-1, 1):
        add_box(body, (back, side * half, 0), (0, side * outer, ceiling), _ENAMEL)
    lamps = [
        ((-0.095, side * outer, 0.06), (-0.01, side * (outer + 0.006), 0.14)) for side in (-1, 1)
    ]
    add_lamp(spec, body, name, lamps)

    hinge, thickness = 0.03, 0.014
    height = ceiling + wall - hinge
    door = Door(hinged=True, travel=math.pi / 2, handle=(0.008, 0, height + 0.027))
    # Half its weight is sprung. The rest lays it flat, so all open doors look alike too.
    leaf = body.add_body(name=name, pos=[0, 0, hinge], gravcomp=0.5)
    _add_soft_closing_joint(spec, leaf, door)
    add_box(leaf, (0, -outer, 0), (thickness, outer, height), _STEEL, density=300)
    window = (thickness + 0.002, 0.09, height - 0.035)
    add_box(leaf, (thickness, -0.155, 0.035), window, _CHARCOAL, DECORATION)
    keypad = (thickness + 0.002, 0.165, height - 0.035)
    add_box(leaf, (thickness, 0.11, 0.1), keypad, (0.25, 0.3, 0.36), DECORATION)
    tab = (0.023, _HANDLE_HALF_WIDTH, height + 0.044)
    add_box(leaf, (-0.007, -_HANDLE_HALF_WIDTH, height + 0.001), tab, _CHARCOAL)
    return [
        Place(
            name,
            body=body.name,
            floor=(back / 2, 0, floor),
            half_size=(-back / 2, half),
            depth=ceiling - floor,
            slots=((0.045, -0.045), (0.045, 0.045)),
            door=door,
            has_lamp=True,
        )
    ]


def _add_soft_closing_joint(spec: mujoco.MjSpec, body: mujoco.MjsBody, door: Door) -> None:
    """Over the last eighth of its travel a spring pulls it shut, so all shut doors look alike."""
    damping, pull = (0.12, 0.35) if door.hinged else (12.0, 4.0)
    body.add_joint(
        name=body.name,
        type=mujoco.mjtJoint.mjJNT_HINGE if door.hinged else mujoco.mjtJoint.mjJNT_SLIDE,
        axis=[0, 1, 0] if door.hinged else [1, 0, 0],
        range=[0, door.travel],
        damping=damping,
        solref_limit=[0.01, 1],
    )
    spring = spec.add_actuator(
        target=body.name,
        trntype=mujoco.mjtTrn.mjTRN_JOINT,
        biastype=mujoco.mjtBias.mjBIAS_AFFINE,
        forcerange=[-pull, 0],
    )
    spring.biasprm[:2] = [-2 * pull, 2 * pull / (door.travel / 8)]
