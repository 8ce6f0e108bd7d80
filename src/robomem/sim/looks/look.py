"""One episode's look, as plain data. A part that is left out is as in the standard scene."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

Detail: TypeAlias = Literal["fast", "full"]
DETAILS: tuple[Detail, ...] = get_args(Detail)


@dataclass(frozen=True)
class Light:
    """A distant lamp, over light that comes from everywhere. Angles are in degrees."""

    azimuth: float = -35.5  # 0 is from behind the scene camera, and 90 from its right
    elevation: float = 66.7
    strength: float = 0.4
    ambient: float = 0.45
    colour: str = "#ffffff"


@dataclass(frozen=True)
class Surface:
    pattern: str
    colour: str


@dataclass(frozen=True)
class Viewpoint:
    """How a camera differs from the standard one. `back` is in metres, and the rest in degrees."""

    orbit: float = 0.0  # to the right, round the point that it looks at
    rise: float = 0.0  # upwards, round that point
    back: float = 0.0
    pan: float = 0.0  # to the right
    tilt: float = 0.0  # upwards
    roll: float = 0.0
    widen: float = 0.0  # its field of view


@dataclass(frozen=True)
class Prop:
    """A piece of clutter. It is drawn, but nothing can touch it."""

    kind: str
    colour: str
    spot: float  # from 0 to 1, through the spots that the scene leaves free
    turn: float  # from -1 to 1, through the angles at which it can stand


@dataclass(frozen=True)
class Sensor:
    """What every camera adds to the frames that are drawn."""

    exposure: float = 1.0  # the factor on each level
    blur: float = 0.0  # the radius of a box filter, in percent of the image's side
    noise: float = 0.0  # its standard deviation, in levels of 255
    seed: int = 0  # of the noise


@dataclass(frozen=True)
class Look:
    light: Light | None = None
    table: Surface | None = None
    wall: Surface | None = None
    furniture: str | None = None  # a colour
    scene_camera: Viewpoint | None = None
    wrist_camera: Viewpoint | None = None
    clutter: tuple[Prop, ...] = ()
    sensor: Sensor | None = None


STANDARD_LOOK = Look()
