"""Groceries with rounded edges, shouldered bottles and printed labels."""

from functools import lru_cache

import mujoco
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from robomem.sim.detail.materials import add_part, hide
from robomem.sim.drawing.meshes import Mesh, lathe, rounded_box
from robomem.sim.groceries import NECK_HEIGHT, NECK_RADIUS, Grocery, add_lid
from robomem.sim.looks.surfaces import add_textured_material
from robomem.sim.shapes import rgb

_TEXTURE_PIXELS, _PIXELS_A_METRE, _SIDES = 384, 5000, 32
_METAL, _CAP = (0.78, 0.8, 0.83), (0.1, 0.45, 0.85)


def refine_packet(spec: mujoco.MjSpec, body: mujoco.MjsBody, grocery: Grocery) -> None:
    hide(body.geoms)
    radius, _, top = (side / 2 for side in grocery.size)
    if grocery.shape == "bottle":
        _add_bottle(spec, body, grocery)
    elif grocery.is_round:
        lid = [(radius - 0.002, top), (radius - 0.003, top - 0.002), (0, top - 0.002)]
        can = lathe([(0, -top), (radius, -top), (radius, -top), (radius, top), *lid], _SIDES)
        add_part(spec, body, can, _METAL, "glossy")
        _add_sleeve(spec, body, grocery, 0.003 - top, top - 0.003)
    else:
        _add_box(spec, body, grocery)
    if grocery.lid:
        add_lid(body, grocery)
    if grocery.shape == "carton":
        cap = [(0.012, top), (0.012, top + 0.004), (0.011, top + 0.005), (0, top + 0.005)]
        add_part(spec, body, lathe(cap, _SIDES), _CAP, "satin")


def _add_box(spec: mujoco.MjSpec, body: mujoco.MjsBody, grocery: Grocery) -> None:
    x, y, z = grocery.size
    mesh = rounded_box(np.array(grocery.size) / 2, radius=0.003)
    if not grocery.label:
        add_part(spec, body, mesh, rgb(grocery.colour), "satin")
        return
    panels = (y, z), (x, z), None if grocery.pours else (x, y)
    # The texture has a row for each panel. The box has four sides, then a top and a bottom.
    rows = np.repeat([0, 1, 0, 1, 2, 2], len(mesh.points) // 6)
    across, down = (0.02 + 0.96 * mesh.texture_points).T
    mesh = mesh._replace(texture_points=np.column_stack((across, (down + rows) / len(panels))))
    _add_printed(spec, body, mesh, _texture(grocery.label, grocery.colour, grocery.ink, panels))


def _add_bottle(spec: mujoco.MjSpec, body: mujoco.MjsBody, grocery: Grocery) -> None:
    radius, _, top = (side / 2 for side in grocery.size)
    neck, shoulder, lip = 0.85 * NECK_RADIUS, top - NECK_HEIGHT, top - 0.016
    shares = np.linspace(0, 1, 7)
    widths = neck + (radius - neck) * (1 + np.cos(np.pi * shares)) / 2
    slope = list(zip(widths, shoulder - 0.012 + 0.034 * shares, strict=True))
    foot = [(0, -top), (radius - 0.004, -top), (radius, 0.004 - top)]
    add_part(spec, body, lathe([*foot, *slope, (neck, lip)], _SIDES), rgb(grocery.colour), "glossy")
    cap = [(neck, lip), (NECK_RADIUS, lip), (NECK_RADIUS, lip), (NECK_RADIUS, top - 0.002)]
    cap += [(NECK_RADIUS - 0.002, top), (NECK_RADIUS - 0.002, top), (0, top)]
    add_part(spec, body, lathe(cap, _SIDES), rgb(grocery.colour, 330), "satin")
    if grocery.label:
        _add_sleeve(spec, body, grocery, 0.01 - top, shoulder - 0.012)


def _add_sleeve(
    spec: mujoco.MjSpec, body: mujoco.MjsBody, grocery: Grocery, bottom: float, top: float
) -> None:
    """A label that goes round three times."""
    radius = grocery.size[0] / 2 + 3e-4
    mesh = lathe([(radius, bottom), (radius, top)], _SIDES)
    mesh = mesh._replace(texture_points=mesh.texture_points * (3, 1))
    panel = 2 * np.pi * radius / 3, top - bottom
    _add_printed(spec, body, mesh, _texture(grocery.label, grocery.colour, grocery.ink, (panel,)))


def _add_printed(spec: mujoco.MjSpec, body: mujoco.MjsBody, mesh: Mesh, texture: bytes) -> None:
    name = f"label/{body.name}"
    add_textured_material(spec, name, _TEXTURE_PIXELS).data = texture
    add_part(spec, body, mesh, (1, 1, 1)).material = name


@lru_cache(maxsize=64)
def _texture(
    text: str, colour: str, ink: str, panels: tuple[tuple[float, float] | None, ...]
) -> bytes:
    """A row for each panel, which has a width and a height or is blank. A third is a box's top."""
    size, rows = (_TEXTURE_PIXELS, _TEXTURE_PIXELS // len(panels)), list[bytes]()
    for metres in panels:
        panel = _label(text, colour, ink, *metres) if metres else Image.new("RGB", (1, 1), colour)
        turned = panel.rotate(90, expand=True) if len(rows) == 2 else panel
        rows.append(turned.resize(size, Image.Resampling.LANCZOS).tobytes())
    return b"".join(rows)


def _label(text: str, colour: str, ink: str, metres_wide: float, metres_high: float) -> Image.Image:
    """The name on a badge, between a rule and lines of small print."""
    width, height = round(metres_wide * _PIXELS_A_METRE), round(metres_high * _PIXELS_A_METRE)
    label = Image.new("RGB", (width, height), colour)
    if not text:
        return label
    pen = ImageDraw.Draw(label)
    _, _, text_width, text_height = pen.textbbox((0, 0), text, ImageFont.load_default(100))
    scale = min(0.72 * width / text_width, 0.4 * height / text_height)
    middle, half = 0.44 * height, scale * text_height / 2 + 0.04 * min(width, height)
    badge = (0.08 * width, middle - half, 0.92 * width, middle + half)
    pen.rounded_rectangle(badge, 0.5 * half, ink)
    font, stroke = ImageFont.load_default(100 * scale), max(1, round(2.5 * scale))
    centre = (width / 2, middle)
    pen.text(centre, text, colour, font, "mm", 0, "center", stroke_width=stroke)
    for share, inset in ((0.1, 0.08), (0.78, 0.22), (0.86, 0.32)):
        line = [(inset * width, share * height), ((1 - inset) * width, share * height)]
        pen.line(line, ink, 5)
    return label
