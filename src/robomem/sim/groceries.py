"""The loose items: procedural boxes, cartons and bottles with printed labels."""

import math
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import mujoco
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from robomem.core.conventions import Array
from robomem.sim.shapes import DECORATION, ITEM, UNSEEN_GROUP, Colour, add_box, add_disc, rgb
from robomem.sim.utensils import UTENSILS

NECK_RADIUS, NECK_HEIGHT = 0.017, 0.045
_LABEL_PIXELS = 64
_ROUND_SIDES = 12


@dataclass(frozen=True)
class Grocery:
    """An item's shape and look. Its body's origin is the centre of its bounding box."""

    shape: str  # box, tin, carton or bottle; or one of UTENSILS
    size: tuple[float, float, float]  # the fingers close across y
    colour: str
    ink: str = "#ffffff"
    label: str = ""
    mass: float = 0.06
    kind: str = ""  # what a subtask calls it, if others look just like it
    mesh: Array | None = field(default=None, compare=False)  # (n, 3, 3), drawn in its place
    lid: str = ""  # a colour
    material: str = ""  # what it sounds like, if not as its shape does

    @property
    def noun(self) -> str:
        """The word for what sort of thing it is."""
        return self.label.lower() if self.lid else {"box": "packet"}.get(self.shape, self.shape)

    @property
    def pours(self) -> bool:
        return self.shape in ("carton", "bottle")

    @property
    def is_tipped(self) -> bool:
        """Whether using it means turning it on its side."""
        return self.pours or self.shape == "scoop"

    @property
    def is_round(self) -> bool:
        return self.shape in ("bottle", "tin", "can", "cover", "dish", "scoop")

    @property
    def wipe(self) -> str | None:
        """The verb for what it does to a surface."""
        return {"brush": "brush", "duster": "dust"}.get(self.shape)


_BLOCK_COLOURS = {
    "red": "#e01818",
    "green": "#18b030",
    "blue": "#1848f0",
    "yellow": "#ffe014",
    "purple": "#a030d8",
    "white": "#ffffff",
}
GROCERIES = {
    "butter": Grocery("box", (0.084, 0.042, 0.038), "#ffd91f", "#5a3b00", "BUTTER"),
    "cookies": Grocery("box", (0.086, 0.052, 0.046), "#1f4fd6", "#ffffff", "COOKIES"),
    "cream cheese": Grocery("box", (0.078, 0.054, 0.040), "#19cfc4", "#ffffff", "CREAM\nCHEESE"),
    "popcorn": Grocery("box", (0.074, 0.046, 0.052), "#f04fa8", "#ffffff", "POP\nCORN"),
    "chocolate pudding": Grocery("box", (0.062, 0.055, 0.044), "#3d1c0e", "#f3d9b1", "CHOC"),
    "milk": Grocery("carton", (0.050, 0.050, 0.130), "#fafcff", "#1b6fd1", "MILK", 0.1),
    "orange juice": Grocery("carton", (0.046, 0.046, 0.115), "#ff8500", "#ffffff", "JUICE", 0.1),
    "tomato sauce": Grocery("bottle", (0.058, 0.058, 0.125), "#d81414", "#ffffff", "TOMATO", 0.1),
    "wine": Grocery("bottle", (0.056, 0.056, 0.170), "#12502a", "#f1e2b0", "WINE", 0.1),
    "bbq sauce": Grocery("bottle", (0.050, 0.050, 0.115), "#5b2a86", "#ffd27a", "BBQ", 0.1),
    "ketchup": Grocery("bottle", (0.046, 0.046, 0.140), "#8f1230", "#ffe14d", "KETCHUP", 0.1),
    "bread": Grocery("box", (0.08, 0.05, 0.045), "#b5651d", "#fff1d0", "BREAD"),
    "watermelon": Grocery("box", (0.075, 0.056, 0.05), "#1d8a34", "#ff6b6b", "MELON"),
    "carrot": Grocery("box", (0.088, 0.034, 0.036), "#ff7410", "#ffffff", "CARROT"),
    "ruby": Grocery("gem", (0.039, 0.039, 0.066), "#ff1030", mass=0.02),
    **{
        f"{name} block": Grocery("box", (0.036, 0.036, 0.04), colour, colour, mass=0.03)
        for name, colour in _BLOCK_COLOURS.items()
    },
    **{
        f"{name} dish": Grocery("dish", (0.1, 0.1, 0.024), _BLOCK_COLOURS[name], mass=0.3)
        for name in ("red", "green", "blue")
    },
    **{
        f"cup {number}": Grocery("cover", (0.066, 0.066, 0.074), "#2f6fb0", kind="cup")
        for number in (1, 2, 3)
    },
    "glass": Grocery("can", (0.056, 0.056, 0.07), "#35c8e8"),
    "scoop": Grocery("scoop", (0.068, 0.068, 0.13), "#c9ced6", mass=0.08),
    "brush": Grocery("brush", (0.06, 0.044, 0.11), "#ffd91f"),
    "duster": Grocery("duster", (0.1, 0.06, 0.12), "#ff8500"),
}
_FOODS = {
    "yellow": "butter",
    "blue": "cookies",
    "teal": "cream cheese",
    "pink": "popcorn",
    "brown": "chocolate pudding",
    "tan": "bread",
    "green": "watermelon",
    "orange": "carrot",
}
_CONTAINERS = {
    "tin": Grocery("tin", (0.058, 0.058, 0.054), "", label="TIN", lid="#ffffff"),
    "jar": Grocery("tin", (0.058, 0.058, 0.054), "", label="JAR", lid="#e01818"),
    "tub": Grocery("box", (0.07, 0.056, 0.054), "", label="TUB", lid="#8a2be2"),
}
# Eight foods, and a tin, a jar and a tub in the colour of each. Only the foods' names are reserved.
PANTRY = {food: GROCERIES[food] for food in _FOODS.values()} | {
    f"{colour} {noun}": replace(container, colour=GROCERIES[food].colour, ink=GROCERIES[food].ink)
    for noun, container in _CONTAINERS.items()
    for colour, food in _FOODS.items()
}
LIDS = "Tins have white lids, jars red ones and tubs purple ones."


def add_grocery(spec: mujoco.MjSpec, name: str, grocery: Grocery) -> None:
    body = spec.worldbody.add_body(name=name)
    # A little drag stops a fallen bottle from rolling for ever.
    body.add_joint(name=name, type=mujoco.mjtJoint.mjJNT_FREE, damping=2e-4)
    x, y, z = (side / 2 for side in grocery.size)
    if grocery.shape in UTENSILS:
        UTENSILS[grocery.shape](body, (x, y, z), rgb(grocery.colour), grocery.mass)
        return
    shoulder = z - NECK_HEIGHT if grocery.shape == "bottle" else z
    solid: dict[str, Any] = {
        "role": ITEM,
        "colour": (0, 0, 0),
        "group": UNSEEN_GROUP,
        "mass": grocery.mass,
    }
    if grocery.is_round:
        add_disc(body, x, (-z, shoulder), **solid)
    else:
        add_box(body, (-x, -y, -z), (x, y, z), **solid)
    if grocery.shape == "bottle":
        add_disc(body, NECK_RADIUS, (shoulder, z), rgb(grocery.colour, 320), ITEM, mass=0.01)
    if grocery.mesh is not None:
        _add_own_mesh(spec, body, grocery.mesh, rgb(grocery.colour))
        return
    if grocery.shape == "carton":
        add_disc(body, 0.013, (z, z + 0.003), (0.1, 0.45, 0.85), DECORATION)
    if grocery.lid:
        add_lid(body, grocery)
    _add_wrapper(spec, body, grocery, -z, shoulder)


def add_lid(body: mujoco.MjsBody, grocery: Grocery) -> None:
    """It leaves a rim free, so that the item's own colour shows from above too."""
    x, y, z = np.array(grocery.size) / 2 - (0.005, 0.005, 0)
    if grocery.is_round:
        add_disc(body, x, (z, z + 0.002), rgb(grocery.lid), DECORATION)
    else:
        add_box(body, (-x, -y, z), (x, y, z + 0.002), rgb(grocery.lid), DECORATION)


def _add_own_mesh(spec: mujoco.MjSpec, body: mujoco.MjsBody, mesh: Array, colour: Colour) -> None:
    for geom in body.geoms:
        geom.group = UNSEEN_GROUP
    points, faces = np.unique(mesh.reshape(-1, 3), axis=0, return_inverse=True)
    spec.add_mesh(
        name=f"item/{body.name}",
        uservert=points.ravel().tolist(),
        userface=faces.ravel().tolist(),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )
    body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_MESH,
        meshname=f"item/{body.name}",
        rgba=[*colour, 1],
        **DECORATION,
    )


def _add_wrapper(
    spec: mujoco.MjSpec, body: mujoco.MjsBody, grocery: Grocery, bottom: float, top: float
) -> None:
    """Add what is seen of the item: a prism with the label on every side."""
    name = f"item/{body.name}"
    x, y = grocery.size[0] / 2, grocery.size[1] / 2
    if grocery.is_round:
        angles = 2 * math.pi * (np.arange(_ROUND_SIDES) / _ROUND_SIDES - 0.25)
        outline = [(x * math.cos(angle), y * math.sin(angle)) for angle in angles]
    else:
        outline = [(x, -y), (x, y), (-x, y), (-x, -y)]
    sides_per_label = _ROUND_SIDES // 2 if grocery.is_round else 1

    polygons: list[list[tuple[float, ...]]] = []
    for index, (start, end) in enumerate(zip(outline, [*outline[1:], outline[0]], strict=True)):
        left = index % sides_per_label / sides_per_label
        right = left + 1 / sides_per_label
        low, high = (*start, bottom, left, 1), (*end, top, right, 0)
        polygons.append([low, (*end, bottom, right, 1), high, (*start, top, left, 0)])
    # Tall items have a plain top: every corner takes the label's corner pixel.
    scale = 0 if grocery.pours else 0.5
    edge = 0.02 if grocery.pours else 0.5
    polygons.append([(a, b, top, edge + scale * b / y, edge + scale * a / x) for a, b in outline])
    polygons.append([(a, b, bottom, 0.02, 0.02) for a, b in reversed(outline)])
    corners = np.array(
        [
            corner
            for polygon in polygons
            for index in range(1, len(polygon) - 1)
            for corner in (polygon[0], polygon[index], polygon[index + 1])
        ]
    )
    spec.add_mesh(
        name=name,
        uservert=corners[:, :3].ravel(),
        usertexcoord=corners[:, 3:].ravel(),
        userface=list(range(len(corners))),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )
    texture = spec.add_texture(
        name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, width=_LABEL_PIXELS, height=_LABEL_PIXELS
    )
    texture.data = _print_label(grocery.label, grocery.colour, grocery.ink)
    material = spec.add_material(name=name, specular=0)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
    body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, material=name, **DECORATION)


@lru_cache(maxsize=256)
def _print_label(text: str, colour: str, ink: str) -> bytes:
    size = 4 * _LABEL_PIXELS
    label = Image.new("RGB", (size, size), colour)
    pen = ImageDraw.Draw(label)
    longest = max(len(line) for line in text.split("\n"))
    font = ImageFont.load_default(1.25 * size / max(longest, 4))
    centre = (size / 2, size / 2)
    pen.text(centre, text, ink, font, "mm", align="center", stroke_width=1)
    for height in (0.14, 0.86):
        pen.line([(0.1 * size, height * size), (0.9 * size, height * size)], ink, 6)
    return label.reduce(4).tobytes()
