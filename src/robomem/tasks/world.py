"""A scene as symbols: enough to check a plan, and to say what a camera can see along it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from robomem.core.errors import InputError, unknown_choice
from robomem.core.subtask import Subtask
from robomem.sim.groceries import GROCERIES
from robomem.sim.places import Place

HAND, TABLE = "hand", "table"


class Fact(NamedTuple):
    """Something that can be seen: an `item` at `where`, a `lit` lamp, an `open` door, a `pour`."""

    kind: str
    thing: str
    where: str = ""


View: TypeAlias = frozenset[Fact]


@dataclass(frozen=True)
class World:
    """The state between two subtasks."""

    places: Mapping[str, Place]
    locations: Mapping[str, str]  # of each item: a place, HAND or TABLE
    lit: frozenset[str] = frozenset()
    opened: frozenset[str] = frozenset()
    just_poured: bool = False  # the hand is still in its pose beside the target

    @property
    def held(self) -> str | None:
        return next((item for item, where in self.locations.items() if where == HAND), None)

    def is_hidden(self, item: str) -> bool:
        place = self.places.get(self.locations[item])
        return place is not None and (place.is_deep or self._is_shut(place))

    @property
    def view(self) -> View:
        items = [item for item in self.locations if not self.is_hidden(item)]
        return frozenset(
            [Fact("item", item, self.locations[item]) for item in items]
            + [Fact("lit", place) for place in self.lit]
            + [Fact("open", place) for place in self.opened]
            + [Fact("pour", self.held or "")] * self.just_poured
        )

    def after(self, subtask: Subtask) -> "World":
        """The state that follows. An InputError says why the subtask cannot be done."""
        world, thing = replace(self, just_poured=False), subtask.thing
        if subtask.verb in ("open", "close"):
            self._check_door(subtask)
            return replace(world, opened=self.opened ^ {thing})
        if subtask.verb == "pick":
            self._check_pick(thing)
            return replace(world, locations={**self.locations, thing: HAND})
        if subtask.verb == "place":
            self._check_place(thing, subtask.target)
            locations = {**self.locations, thing: subtask.target}
            return replace(world, locations=locations, lit=self.lit - {subtask.target})
        if subtask.verb == "pour":
            self._check_pour(thing, subtask.target)
            return replace(world, just_poured=True)
        return world

    def _is_shut(self, place: Place) -> bool:
        return place.door is not None and place.name not in self.opened

    def _check_door(self, subtask: Subtask) -> None:
        doors = [name for name, place in self.places.items() if place.door]
        if subtask.thing not in doors:
            raise unknown_choice("drawer or door", subtask.thing, doors)
        self._check_hand(None)
        if (subtask.thing in self.opened) == (subtask.verb == "open"):
            state = "open" if subtask.verb == "open" else "shut"
            raise InputError(f"The {subtask.thing} is already {state}.")
        if subtask.verb == "open" and self.opened:
            raise InputError(f"The open {min(self.opened)} is in the way: close it first.")

    def _check_pick(self, item: str) -> None:
        self._check_item(item)
        self._check_hand(None)
        place = self.places.get(self.locations[item])
        if place and (place.is_deep or (place.door and place.door.hinged)):
            raise InputError(f"The hand cannot reach the {item} inside the {place.name}.")
        if place and self._is_shut(place):
            raise InputError(f"The {item} is in the shut {place.name}: open it first.")

    def _check_place(self, item: str, target: str) -> None:
        self._check_item(item)
        if target not in self.places:
            raise unknown_choice("place", target, self.places)
        self._check_hand(item)
        place = self.places[target]
        if self._is_shut(place):
            raise InputError(f"The {target} is shut: open it first.")
        if place.door and GROCERIES[item].pours:
            raise InputError(f"The {item} is too tall to be put in the {target}.")

    def _check_pour(self, item: str, target: str) -> None:
        self._check_item(item)
        if not GROCERIES[item].pours:
            raise InputError(f"The {item} cannot be poured: only bottles and cartons can.")
        targets = [name for name in self.locations if name != item and not self.is_hidden(name)]
        targets += [name for name, place in self.places.items() if not place.door]
        if target not in targets:
            raise unknown_choice("target of a pour", target, targets)
        self._check_hand(item)

    def _check_item(self, item: str) -> None:
        if item not in self.locations:
            raise unknown_choice("item", item, self.locations)

    def _check_hand(self, wanted: str | None) -> None:
        if self.held and self.held != wanted:
            raise InputError(f"The hand is full: place the {self.held} first.")
        if wanted and not self.held:
            raise InputError(f"The hand is empty: pick the {wanted} first.")
