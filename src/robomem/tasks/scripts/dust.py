"""MemER's Dust & Replace: clear two shelves, dust each once, and put the items back."""

from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

from robomem.sim.simulation import AWAY
from robomem.tasks.scripts import Event, Referee, Script, Subtask, Variables

_ROLES = ("first", "second")
_SHELVES = ("bottom shelf", "top shelf")


class DustReferee(Referee):
    """It ends when both items, having both been put down elsewhere, are on shelves again."""

    verbs_after_a_rest = ("pick", "place", "dust")

    def __init__(self, drawn: Variables, locations: Mapping[str, str]) -> None:
        super().__init__(drawn, locations)
        points = ("dust the {} once", "put the {}'s item back")
        self.stages = [point.format(shelf) for point in points for shelf in _SHELVES]
        item_of = {at: item for item, at in locations.items()}
        self._homes = {item_of[shelf]: shelf for shelf in _SHELVES}
        self._dustings = Counter[str]()
        self._was_cleared = False

    def due(self, lifted: Collection[str]) -> Subtask:
        dusty = [shelf for shelf in _SHELVES if not self._dustings[shelf]]
        shelved = [item for item in self._homes if self.locations[item] in _SHELVES]
        is_clearing = bool(dusty) or not self._was_cleared
        if "duster" in lifted:
            bare = [shelf for shelf in dusty if shelf not in self.locations.values()]
            return Subtask("dust", bare[0]) if bare else Subtask("place", "duster", "on", "mat")
        for item in (item for item in self._homes if item in lifted):
            return Subtask("place", item, "on", "board" if is_clearing else self._homes[item])
        if is_clearing and shelved:
            return Subtask("pick", shelved[0])
        if dusty or self.locations["duster"] != "mat":
            return Subtask("pick", "duster")
        return Subtask("pick", next(item for item in self._homes if not self._is_home(item)))

    def record(self, event: Event) -> None:
        done = event.subtask
        if done.verb == "dust" and event.finished and done.thing not in self.locations.values():
            self._dustings[done.thing] += 1
            if self._dustings[done.thing] > 1:
                self.lose_point(f"Dusted the {done.thing} again.")
        if done.verb != "place":
            return
        on_shelves = [self.locations[item] in _SHELVES for item in self._homes]
        self._was_cleared |= not any(on_shelves)
        self.has_erred |= done.target in _SHELVES and self._homes.get(done.thing) != done.target
        if self._was_cleared and all(on_shelves):
            for shelf in (shelf for shelf in _SHELVES if not self._dustings[shelf]):
                self.lose_point(f"Did not dust the {shelf}.")
            for item in (item for item in self._homes if not self._is_home(item)):
                self.lose_point(f"Put the {item} on the {self.locations[item]}.")
            if self.locations["duster"] != "mat":
                self.lose_point("Did not put the duster back.")
            self.conclude()

    def earned(self) -> list[bool]:
        dusted = [self._dustings[shelf] == 1 for shelf in _SHELVES]
        return dusted + [self._was_cleared and self._is_home(item) for item in self._homes]

    def metrics(self) -> dict[str, int]:
        names = ("dust_bottom", "dust_top", "replace_bottom", "replace_top")
        return dict(zip(names, map(int, self.earned()), strict=True))

    def _is_home(self, item: str) -> bool:
        return self.locations[item] == self._homes[item]


class Dust(Script):
    rules = (
        "Have both items off the shelves at once, and dust only a bare shelf. After every pick, "
        "placement and dusting, hold the hand at its rest pose for a second."
    )
    referee = DustReferee

    def deal(self, drawn: Variables, rng: np.random.Generator) -> Variables:
        pool = [item for item, start in self.task.items.items() if start == AWAY]
        return dict(zip(_ROLES, rng.permutation(pool).tolist(), strict=False))

    def starts(self, drawn: Variables) -> Mapping[str, str]:
        return {drawn[role]: drawn[f"shelf.{role}"] for role in _ROLES}
