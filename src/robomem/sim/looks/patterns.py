"""The patterns of surfaces: grey images that repeat, and that take any colour."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import scipy  # which loads a submodule on first use, so that start-up stays quick
from PIL import Image, ImageOps

from robomem.core.conventions import Array
from robomem.sim.drawing.mipmaps import Mipmaps, mipmaps_of
from robomem.sim.shapes import kitchen_asset


class Pattern(NamedTuple):
    """`shades` makes a square of a given size: 0 is the surface's colour, -1 black, 1 white."""

    shades: Callable[[int], Array]
    metres: float  # after which it repeats


def painted(pattern: str, colour: str, size: int, strength: float = 1) -> Image.Image:
    """One repeat of a pattern, in RGB."""
    return ImageOps.colorize(_grey(pattern, size, strength), "black", "white", colour)


@cache
def pattern_mipmaps(pattern: str, size: int) -> Mipmaps:
    """A pattern in grey, which the renderer tints as `painted` would."""
    return mipmaps_of(_grey(pattern, size, 1))


@cache
def _grey(pattern: str, size: int, strength: float) -> Image.Image:
    shades = np.clip(strength * PATTERNS[pattern].shades(size), -1, 1)
    return Image.fromarray(np.round(127 + 127 * shades).astype(np.uint8))


def _photograph(name: str, contrast: float, size: int) -> Array:
    with Image.open(kitchen_asset(f"kitchen_assets/textures/{name}.png")) as file:
        grey = np.asarray(file.convert("L").resize((size, size), Image.Resampling.LANCZOS), float)
    return np.asarray(contrast * (grey - grey.mean()) / grey.std())


def _noise(size: int, blur: float | tuple[float, float], seed: int = 0) -> Array:
    """Smooth noise of unit variance that repeats. `blur` is a share of the side."""
    spectrum = np.fft.fft2(np.random.default_rng(seed).normal(size=(128, 128)))
    coarse = np.fft.ifft2(scipy.ndimage.fourier_gaussian(spectrum, 128 * np.asarray(blur))).real
    # Three repeats are enlarged and the middle one is kept, so that its edges still meet.
    tiled = Image.fromarray(np.tile(coarse / coarse.std(), (3, 3)).astype(np.float32))
    enlarged = tiled.resize((size, size), Image.Resampling.BICUBIC, (128, 128, 256, 256))
    return np.asarray(enlarged, float)


def _grid(size: int, rows: int, columns: int, stagger: float = 0.0) -> tuple[Array, Array, Array]:
    """For each pixel: how far down and across its cell it lies, and a tone for that cell."""
    down, across = (np.mgrid[:size, :size] + 0.5) / size
    row, down = np.divmod(down * rows, 1)
    column, across = np.divmod(across * columns + stagger * row, 1)
    tones = np.random.default_rng(1).uniform(-1, 1, (rows, columns))
    return down, across, tones[row.astype(int), column.astype(int) % columns]


def _line(share: Array, width: float) -> Array:
    """1 at the edges of cells, fading to 0 over `width` of a cell."""
    return np.clip(1.5 - np.minimum(share, 1 - share) / width, 0, 1)


def _planks(size: int) -> Array:
    down, across, tone = _grid(size, 8, 1, stagger=0.375)
    grain = _photograph("wood1", 0.05, size)
    strips = [np.roll(strip, 3 * n * size // 8, 1) for n, strip in enumerate(np.split(grain, 8))]
    joints = np.maximum(_line(down, 0.008), _line(across, 0.001))
    return np.asarray(np.vstack(strips) + 0.045 * tone - 0.03 - 0.25 * joints)


def _tiles(rows: int, columns: int, stagger: float, grout: float, size: int) -> Array:
    down, across, tone = _grid(size, rows, columns, stagger)
    joints = np.maximum(_line(down, 0.004 * rows), _line(across, 0.004 * columns))
    glaze = 0.035 * tone + 0.012 * _noise(size, 0.02) + 0.05 * (0.5 - down)
    return np.asarray(glaze * (1 - joints) + grout * joints)


def _marble(size: int) -> Array:
    warp = _noise(size, 0.07, 1) + 0.22 * _noise(size, 0.02, 2) + 0.06 * _noise(size, 0.006, 3)
    veins = np.exp(-np.abs(warp) / 0.12) * np.clip(0.6 + 0.5 * _noise(size, 0.06, 4), 0, 1)
    return np.asarray(_photograph("marble1", 0.025, size) + 0.05 - 0.32 * veins)


def _checks(size: int) -> Array:
    down, across, _ = _grid(size, 4, 4)
    return np.asarray(0.22 * (down < 0.5) + 0.22 * (across < 0.5) - 0.12)


def _stripes(size: int) -> Array:
    _, across, _ = _grid(size, 1, 4)
    return np.asarray(0.3 * _line(across, 0.12) - 0.08 + 0.012 * _noise(size, (0.03, 0.002)))


def _dots(size: int) -> Array:
    down, across, _ = _grid(size, 6, 6, stagger=0.5)
    return np.asarray(0.4 * np.clip((0.2 - np.hypot(down - 0.5, across - 0.5)) * 40, 0, 1) - 0.04)


def _terrazzo(size: int) -> Array:
    dark, pale = (np.clip(6 * (_noise(size, 0.009, seed) - 1.25), 0, 1) for seed in (5, 6))
    return np.asarray(0.45 * pale - 0.4 * dark)


def _weave(size: int) -> Array:
    down, across, _ = _grid(size, 16, 4, stagger=0.5)
    strand = np.sqrt(np.sin(np.pi * down)) * (0.55 + 0.45 * np.sin(np.pi * across))
    return np.asarray(0.55 * strand - 0.33 + 0.025 * _noise(size, (0.003, 0.03)))


PATTERNS = {
    "plain": Pattern(lambda size: 0.012 * _noise(size, 0.02), 1.0),
    "planks": Pattern(_planks, 1.04),
    "wood": Pattern(partial(_photograph, "wood1", 0.06), 0.7),
    "marble": Pattern(_marble, 1.2),
    "concrete": Pattern(partial(_photograph, "metal1", 0.06), 0.9),
    "tiles": Pattern(partial(_tiles, 4, 2, 0.5, 0.7), 0.36),
    "stripes": Pattern(_stripes, 0.5),
    "weave": Pattern(_weave, 0.2),
    "flagstones": Pattern(partial(_photograph, "white_marble_tile2", 0.08), 0.7),
    "mosaic": Pattern(partial(_photograph, "tile1", 0.16), 1.0),
    "bricks": Pattern(partial(_tiles, 8, 3, 0.5, -0.45), 0.6),
    "terrazzo": Pattern(_terrazzo, 0.6),
    "checks": Pattern(_checks, 0.45),
    "dots": Pattern(_dots, 0.5),
}
