"""Changes to an image that leave its meaning alone."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow

from robomem.core.conventions import Image

BACKGROUND, FURNITURE = 1, 2  # regions of a simulated image
_LEVELS = np.linspace(0, 1, 256)
_MOST_DEGREES, _MOST_ZOOM, _MOST_SHIFT = 3.0, 0.06, 0.035


class Relighting:
    """A random exposure, colour cast and gamma."""

    def __init__(self, random: np.random.Generator) -> None:
        gains = np.exp(random.uniform(-0.7, 0.45) + random.normal(0, 0.11, (3, 1)))
        levels = gains * _LEVELS ** math.exp(random.normal(0, 0.12))
        self._table = (255 * levels).clip(0, 255).astype(np.uint8)

    def __call__(self, image: Image) -> Image:
        return np.stack([row.take(image[..., at]) for at, row in enumerate(self._table)], -1)


class Warp:
    """A small random turn, zoom and shift, as if the camera had been knocked."""

    def __init__(self, random: np.random.Generator) -> None:
        angle = math.radians(random.uniform(-_MOST_DEGREES, _MOST_DEGREES))
        cos, sin = math.cos(angle), math.sin(angle)
        zoom = 1 + random.uniform(-_MOST_ZOOM, _MOST_ZOOM)
        self._turn = zoom * np.array([[cos, -sin], [sin, cos]])
        self._shift = 0.5 + random.uniform(-_MOST_SHIFT, _MOST_SHIFT, 2) - self._turn @ [0.5, 0.5]

    def __call__(self, image: Image) -> Image:
        source = np.column_stack([self._turn, self._shift * len(image)]).ravel().tolist()
        warped = Pillow.fromarray(image).transform(
            image.shape[:2],
            Pillow.Transform.AFFINE,
            source,
            Pillow.Resampling.NEAREST,  # as sharp as the simulator draws
            fillcolor=tuple(image[-1, 0]),
        )
        return np.asarray(warped)

    def moved(self, points: NDArray[np.float32]) -> NDArray[np.float32]:
        """Where points of (..., 2), across and down from 0 to 1, lie afterwards."""
        return ((points - self._shift) @ np.linalg.inv(self._turn).T).astype(np.float32)


def repainted(image: Image, regions: NDArray[np.uint8], random: np.random.Generator) -> Image:
    """With blotches of random colours over the background, and the furniture in another."""
    picture, size = Pillow.fromarray(image), image.shape[:2]
    grain = random.integers(2, len(image) // 2 + 1, 2)
    blotches = random.uniform(30, 225, 3) + random.uniform(5, 60) * (
        random.standard_normal((*grain, 1)) + 0.5 * random.standard_normal((*grain, 3))
    )
    resampling = Pillow.Resampling.NEAREST if random.random() < 0.5 else Pillow.Resampling.BILINEAR
    backdrop = Pillow.fromarray(blotches.clip(0, 255).astype(np.uint8)).resize(size, resampling)
    cover = (regions == BACKGROUND) * np.uint8(random.integers(100, 256))
    picture.paste(backdrop, mask=Pillow.fromarray(cover))
    if random.random() < 0.6:
        tint = np.outer(np.arange(256), random.uniform(0.45, 1.6, 3)).clip(0, 255).astype(np.uint8)
        painted = Pillow.fromarray(tint.take(np.asarray(picture.convert("L")), axis=0))
        picture.paste(painted, mask=Pillow.fromarray(regions == FURNITURE))
    return np.asarray(picture)
