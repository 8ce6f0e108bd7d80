"""Where items can be put, and the doors that guard some of those places."""

from dataclasses import dataclass
from typing import TypeAlias

Point: TypeAlias = tuple[float, float, float]


@dataclass(frozen=True)
class Door:
    """A drawer's slide or a door's hinge. Its body and joint bear the name of its place."""

    hinged: bool
    travel: float  # metres or radians
    handle: Point  # in the moving body's frame


@dataclass(frozen=True)
class Place:
    """A container's inside or a support's top, in the frame of `body`, whose +x is its front."""

    name: str
    body: str
    floor: Point  # the centre of the surface that items lie on
    half_size: tuple[float, float]
    depth: float = 0.0  # of a container; a support has none
    is_round: bool = False
    slots: tuple[tuple[float, float], ...] = ((0.0, 0.0),)  # offsets from `floor`
    door: Door | None = None
    is_deep: bool = False  # only a look from straight above shows what is inside
    has_lamp: bool = False
    is_opaque: bool = False  # the same, but a hand fits in
    grain: Point | None = None  # the colour of what a jar is full of
    is_funnel: bool = False  # what is scooped into it runs out of sight
    has_lid: bool = False  # which comes off when a hand is low over it
    marks: int = 0  # of a gauge that counts the pours into it

    @property
    def is_entered_from_side(self) -> bool:
        return bool(self.door and self.door.hinged)

    @property
    def preposition(self) -> str:
        return "in" if self.depth else "on"
