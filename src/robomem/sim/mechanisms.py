"""Parts of a scene that change without physics: geoms that are drawn or not, by a rule."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol, TypeVar

import mujoco

from robomem.sim.arm import Arm
from robomem.sim.grains import SCOOP, Grains, add_heaps
from robomem.sim.places import Place
from robomem.sim.stations import lid_name, mark_name
from robomem.sim.things import Item, Site

_LID_OPENS_METRES = 0.215  # above a box's floor. Skills cross the table higher than this


class Mechanism(Protocol):
    switches: dict[str, bool]  # for the name of each of its geoms, whether it is drawn

    def reset(self) -> None: ...

    def update(self) -> None:
        """Called after every step of physics."""


Kind = TypeVar("Kind", bound=Mechanism)


class Lids:
    """A box's lid is off while a hand is low over the box."""

    def __init__(self, boxes: Sequence[Site], arms: Sequence[Arm]) -> None:
        self._boxes, self._arms = boxes, arms
        self.switches = {lid_name(box.name): True for box in boxes}

    def is_open(self, box: str) -> bool:
        return not self.switches[lid_name(box)]

    def reset(self) -> None:
        self.switches.update(dict.fromkeys(self.switches, True))

    def update(self) -> None:
        for box in self._boxes:
            self.switches[lid_name(box.name)] = not any(_is_over(box, arm) for arm in self._arms)


class Gauges:
    """The marks in front of measuring mugs. Whoever counts the pours calls `show`."""

    def __init__(self, mugs: Sequence[Site]) -> None:
        self._marks = {mug.name: mug.place.marks for mug in mugs}
        self.switches = {
            mark_name(mug, number): False
            for mug, marks in self._marks.items()
            for number in range(1, marks + 1)
        }

    def show(self, mug: str, pours: int) -> None:
        for number in range(1, self._marks[mug] + 1):
            self.switches[mark_name(mug, number)] = number <= pours

    def reset(self) -> None:
        self.switches.update(dict.fromkeys(self.switches, False))

    def update(self) -> None:
        pass


def add_mechanisms(spec: mujoco.MjSpec, items: Collection[str], places: Collection[Place]) -> None:
    """Add the geoms that depend on both a scene's items and its places."""
    if SCOOP in items:
        add_heaps(spec, places)


def mechanisms_of(
    items: Mapping[str, Item], sites: Mapping[str, Site], arms: Sequence[Arm]
) -> list[Mechanism]:
    found: list[Mechanism] = [Grains(items[SCOOP], sites)] if SCOOP in items else []
    if boxes := [site for site in sites.values() if site.place.has_lid]:
        found.append(Lids(boxes, arms))
    if mugs := [site for site in sites.values() if site.place.marks]:
        found.append(Gauges(mugs))
    return found


def mechanism(mechanisms: Sequence[Mechanism], kind: type[Kind]) -> Kind:
    """The scene's one mechanism of a kind."""
    return next(found for found in mechanisms if isinstance(found, kind))


def _is_over(box: Site, arm: Arm) -> bool:
    x, y, z = box.local(arm.position)
    half_x, half_y = box.place.half_size
    return z < _LID_OPENS_METRES and abs(x) < half_x and abs(y) < half_y
