"""What a scoop carries. It is a modelled fill: heaps are drawn or not, and have no physics."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import mujoco

from robomem.sim.geometry import length
from robomem.sim.places import Place
from robomem.sim.shapes import DECORATION, UNSEEN_GROUP, add_disc
from robomem.sim.things import Item, Site
from robomem.sim.utensils import SCOOP_RIM

SCOOP = "scoop"
DIP_METRES = 0.03  # a scoop's foot this low in a jar is under the surface
_SPILLING = math.radians(60)
_HEAP_STAYS_METRES = 0.17


class Tipping(NamedTuple):
    jar: str
    bowl: str
    was_full: bool


def add_heaps(spec: mujoco.MjSpec, places: Collection[Place]) -> None:
    for jar in (place for place in places if place.grain):
        assert jar.grain
        foot = spec.body(SCOOP).geoms[0].pos[2] + SCOOP_RIM / 2
        holders = [(SCOOP, SCOOP, 0.033, foot)]
        holders += [
            (place.name, place.body, 0.05, place.floor[2]) for place in places if place.is_funnel
        ]
        for name, body, radius, height in holders:
            heap = add_disc(spec.body(body), radius, (height, height + 0.02), jar.grain, DECORATION)
            heap.name, heap.group = heap_name(jar.name, name), UNSEEN_GROUP


def heap_name(jar: str, holder: str) -> str:
    return f"heap of {jar} in {holder}"


class Grains:
    """A dip fills the scoop, unless it is one of the `misses`. A tip over a bowl leaves a heap
    there, which runs out of sight when the scoop moves off."""

    def __init__(self, scoop: Item, sites: Mapping[str, Site]) -> None:
        self._scoop = scoop
        self._jars = [site for site in sites.values() if site.place.grain]
        self._bowls = [site for site in sites.values() if site.place.is_funnel]
        holders = [SCOOP, *(bowl.name for bowl in self._bowls)]
        self.switches = {
            heap_name(jar.name, holder): False for jar in self._jars for holder in holders
        }
        self.reset()

    def reset(self) -> None:
        self.misses: Collection[int] = ()  # the dips that come up empty, counted from 1
        self._is_dipping = False
        self._last_jar: str | None = None
        self.dips = 0
        self.tippings: list[Tipping] = []
        self.switches.update(dict.fromkeys(self.switches, False))

    def update(self) -> None:
        scoop = self._scoop
        jar = self._under_scoop(self._jars)
        is_dipping = bool(jar and scoop.foot[2] < jar.floor[2] + DIP_METRES)
        if jar and is_dipping and not self._is_dipping:
            self.dips, self._last_jar = self.dips + 1, jar.name
            self._fill(SCOOP, None if self.dips in self.misses else jar.name)
        self._is_dipping = is_dipping
        if self._last_jar and scoop.tilt > _SPILLING:
            was_full = self.switches[heap_name(self._last_jar, SCOOP)]
            if bowl := self._under_scoop(self._bowls):
                self.tippings.append(Tipping(self._last_jar, bowl.name, was_full))
                self._fill(bowl.name, self._last_jar if was_full else None)
            self._fill(SCOOP, None)
            self._last_jar = None
        for bowl in self._bowls:
            if length((scoop.foot - bowl.floor)[:2]) > _HEAP_STAYS_METRES:
                self._fill(bowl.name, None)

    def _fill(self, holder: str, contents: str | None) -> None:
        for jar in self._jars:
            self.switches[heap_name(jar.name, holder)] = jar.name == contents

    def _under_scoop(self, sites: Iterable[Site]) -> Site | None:
        foot = self._scoop.foot
        return next((s for s in sites if length((foot - s.floor)[:2]) < s.place.half_size[0]), None)
