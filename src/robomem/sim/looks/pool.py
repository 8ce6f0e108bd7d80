"""The looks that a seed can draw, as a split's or a user's YAML file gives them."""

import random
import zlib
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Annotated, Any, Self, TypeAlias

import numpy as np
from PIL import ImageColor
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from robomem.core.errors import unknown_choice
from robomem.sim.looks.look import Light, Look, Prop, Sensor, Surface, Viewpoint
from robomem.sim.looks.patterns import PATTERNS
from robomem.sim.looks.props import PROPS


class _QuickStream(random.Random):
    """With the methods of NumPy's generator that pools call, which take far longer there."""

    def integers(self, low: int, high: int | None = None) -> int:
        low, high = (0, low) if high is None else (low, high)
        return low + int((high - low) * self.random())

    def permutation(self, names: list[str]) -> list[str]:
        return sorted(names, key=lambda _: self.random())


Stream: TypeAlias = np.random.Generator | _QuickStream
Ranges: TypeAlias = tuple[tuple[float, float], ...]


def _as_ranges(value: Any) -> Any:
    """A number, a [low, high] range and a list of ranges all become the last."""
    if _is_number(value):
        return [(value, value)]
    ranges = [value] if _is_range(value) else value
    if not (ranges and isinstance(ranges, list | tuple) and all(map(_is_range, ranges))):
        raise ValueError("give a number, a range such as [0, 10], or a list of ranges")
    return ranges


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_range(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2 and all(map(_is_number, value))


def _within(least: float, most: float) -> AfterValidator:
    def check(ranges: Ranges) -> Ranges:
        for low, high in ranges:
            if not least <= low <= high <= most:
                raise ValueError(f"[{low:g}, {high:g}] must rise, within {least:g} to {most:g}")
        return ranges

    return AfterValidator(check)


def _as_choices(value: Any) -> Any:
    if value == [] or (isinstance(value, list) and None in value):
        raise ValueError('it is empty. A colour such as "#c0ffee" needs its quotes')
    return [value] if isinstance(value, str) else value


def _known(kind: str, names: Collection[str], name: str) -> str:
    if name not in names:
        raise unknown_choice(kind, name, names)
    return name


def hex_colour(colour: str) -> str:
    """Any CSS colour, such as "teal" or "#0aa", as #rrggbb."""
    try:
        red, green, blue, *alpha = ImageColor.getrgb(colour.strip())
    except ValueError:
        raise ValueError(f'{colour!r} is not a colour, such as teal or "#008080"') from None
    if alpha or max(red, green, blue) > 255:
        raise ValueError(f"{colour!r} must be an opaque colour, with channels up to 255")
    return f"#{red:02x}{green:02x}{blue:02x}"


Spread = Annotated[Ranges, BeforeValidator(_as_ranges)]
Angle = Annotated[Spread, _within(-45, 45)]
Colour = Annotated[str, AfterValidator(hex_colour)]
Colours = Annotated[tuple[Colour, ...], BeforeValidator(_as_choices)]
Pattern = Annotated[str, AfterValidator(partial(_known, "pattern", PATTERNS))]
PropKind = Annotated[str, AfterValidator(partial(_known, "kind of clutter", PROPS))]


class _Pool(BaseModel):
    model_config = ConfigDict(frozen=True, validate_default=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            raise ValueError(f"give a mapping with some of the keys {', '.join(cls.model_fields)}")
        for key, value in data.items():
            _known("key", cls.model_fields, key)
            if value is None:
                raise ValueError(f'{key} is empty. A colour such as "#c0ffee" needs its quotes')
        return data

    def _values(self, rng: Stream) -> dict[str, Any]:
        return {name: _pick(options, rng) for name, options in vars(self).items()}


class LightPool(_Pool):
    azimuth: Annotated[Spread, _within(-90, 90)] = ((Light.azimuth,) * 2,)
    elevation: Annotated[Spread, _within(15, 90)] = ((Light.elevation,) * 2,)
    strength: Annotated[Spread, _within(0, 1)] = ((Light.strength,) * 2,)
    ambient: Annotated[Spread, _within(0, 1)] = ((Light.ambient,) * 2,)
    colour: Colours = (Light.colour,)

    def draw(self, rng: Stream) -> Light:
        return Light(**self._values(rng))


class SurfacePool(_Pool):
    pattern: Annotated[tuple[Pattern, ...], BeforeValidator(_as_choices)] = ("plain",)
    colour: Colours

    def draw(self, rng: Stream) -> Surface:
        return Surface(**self._values(rng))


class FurniturePool(_Pool):
    colour: Colours

    def draw(self, rng: Stream) -> str:
        return str(_pick(self.colour, rng))


class ViewpointPool(_Pool):
    orbit: Angle = ((0, 0),)
    rise: Angle = ((0, 0),)
    back: Annotated[Spread, _within(-0.5, 0.5)] = ((0, 0),)
    pan: Angle = ((0, 0),)
    tilt: Angle = ((0, 0),)
    roll: Angle = ((0, 0),)
    widen: Annotated[Spread, _within(-30, 45)] = ((0, 0),)

    def draw(self, rng: Stream) -> Viewpoint:
        return Viewpoint(**self._values(rng))


class ClutterPool(_Pool):
    count: Spread
    kind: Annotated[tuple[PropKind, ...], BeforeValidator(_as_choices)]
    colour: Colours

    @model_validator(mode="after")
    def _countable(self) -> Self:
        most = len(set(self.kind))
        for low, high in self.count:
            if not (0 <= low <= high <= most and low % 1 == high % 1 == 0):
                raise ValueError(
                    f"count must be whole numbers that rise, from 0 to {most}: no kind shows twice"
                )
        return self

    def draw(self, rng: Stream) -> tuple[Prop, ...]:
        low, high = self.count[rng.integers(len(self.count))]
        kinds = rng.permutation(sorted(set(self.kind)))[: rng.integers(int(low), int(high) + 1)]
        return tuple(
            Prop(str(kind), _pick(self.colour, rng), spot=rng.random(), turn=rng.uniform(-1, 1))
            for kind in kinds
        )


class SensorPool(_Pool):
    exposure: Annotated[Spread, _within(0.05, 8)] = ((1, 1),)
    blur: Annotated[Spread, _within(0, 5)] = ((0, 0),)
    noise: Annotated[Spread, _within(0, 100)] = ((0, 0),)

    def draw(self, rng: Stream) -> Sensor:
        return Sensor(**self._values(rng), seed=int(rng.integers(2**31)))


_left_out: Any = Field(default=None, exclude_if=lambda pool: pool is None)


class LookPool(_Pool):
    """Where it has no pool for a part of the look, that part stays standard."""

    light: LightPool | None = _left_out
    table: SurfacePool | None = _left_out
    wall: SurfacePool | None = _left_out
    furniture: FurniturePool | None = _left_out
    scene_camera: ViewpointPool | None = _left_out
    wrist_camera: ViewpointPool | None = _left_out
    clutter: ClutterPool | None = _left_out
    sensor: SensorPool | None = _left_out

    def draw(self, entropy: Sequence[int]) -> Look:
        """Each part has a stream of its own, so it is the same whichever other parts vary."""
        parts = {}
        for name in _PARTS:
            if (pool := getattr(self, name)) is not None:
                parts[name] = pool.draw(_stream([zlib.crc32(name.encode()), *entropy]))
        return Look(**parts)

    def fresh_looks(self, seed: int) -> Iterator[Look]:
        """Looks without end, each as likely as with `draw`, but all from one stream."""
        rng = _QuickStream(seed)
        pools = {name: pool for name in _PARTS if (pool := getattr(self, name)) is not None}
        while True:
            yield Look(**{name: pool.draw(rng) for name, pool in pools.items()})


_PARTS = tuple(LookPool.model_fields)


def _stream(entropy: list[int]) -> np.random.Generator:
    """NumPy seeds the same stream from an array as from a list, in half the time."""
    return np.random.default_rng(np.array(entropy, np.uint32) if max(entropy) < 2**32 else entropy)


def _pick(options: Sequence[Any], rng: Stream) -> Any:
    """One of some names, or a number from one of some ranges."""
    option = options[int(rng.integers(len(options))) if len(options) > 1 else 0]
    if isinstance(option, str):
        return option
    low, high = option
    return low + (high - low) * rng.random()
