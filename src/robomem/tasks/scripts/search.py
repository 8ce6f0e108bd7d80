"""MemER's Object Search: three requests, and a point lost for each needless look."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from robomem.sim.simulation import Simulation
from robomem.tasks.scoring.events import Detector, LookDetector
from robomem.tasks.scripts import Event, Referee, Script, Subtask, Variables

_ROLES = ("first", "second", "third")
_BINS = ("left bin", "middle bin", "right bin")
_ITEMS_A_BIN = 3


class SearchReferee(Referee):
    """A look is needless if what has been seen rules the bin out. Unseen ones have no order."""

    verbs_after_a_rest = ("look",)

    def __init__(self, drawn: Variables, locations: Mapping[str, str]) -> None:
        super().__init__(drawn, locations)
        self._wanted = [drawn[role] for role in _ROLES]
        points = ("retrieve the {}", "find the {} with no needless look")
        self.stages = [point.format(item) for item in self._wanted for point in points]
        self._seen: set[str] = set()
        self._is_direct: list[bool] = []  # for each item retrieved
        self._has_strayed = self._is_fetching = False

    def due(self, lifted: Collection[str]) -> Subtask:
        item = self._wanted[self.request]
        if item in lifted:
            return Subtask("place", item, "in", "white bin")
        if self.locations[item] in self._seen:
            return Subtask("pick", item, "from", self.locations[item])
        if self.locations[item] not in _BINS:
            return Subtask("pick", item)
        return Subtask("look", "", "in", next(place for place in _BINS if place not in self._seen))

    def record(self, event: Event) -> None:
        done, item = event.subtask, self._wanted[self.request]
        if done.verb == "look" and not event.finished:
            self._is_fetching = done.target in self._seen and self.locations[item] == done.target
            is_ruled_out = done.target in self._seen or self.locations[item] in self._seen
            if is_ruled_out and not self._is_fetching:
                self._has_strayed = True
                self.lose_point(f"Looked into the {done.target} needlessly for the {item}.")
            self._seen.add(done.target)
        elif done.verb == "pick" and done.thing != item:
            self.fail(f"Lifted the {done.thing} when the {item} was wanted.")
        elif done == Subtask("place", item, "in", "white bin"):
            self._is_direct.append(not self._has_strayed)
            self._has_strayed = False
            if item == self._wanted[-1]:
                self.conclude()
            else:
                self.request += 1

    def earned(self) -> list[bool]:
        points = [point for is_direct in self._is_direct for point in (True, is_direct)]
        return points + [False] * (len(self.stages) - len(points))

    def metrics(self) -> dict[str, int]:
        return {"retrieved": len(self._is_direct), "optimal_path": sum(self._is_direct)}

    def watches(self, sim: Simulation) -> Sequence[Detector]:
        return [LookDetector(sim, sim.sites[name]) for name in _BINS]

    def ignores(self, event: Event) -> bool:
        """To take an item is to see its bin again, and that is no look of its own."""
        return event.subtask.verb == "look" and event.finished and self._is_fetching


class Search(Script):
    rules = (
        "Do not look into a bin that you know does not hold it, and go straight to it if you have "
        "seen it. Lift nothing else. After every look and placement, hold the hand at its rest "
        "pose for a second."
    )
    referee = SearchReferee

    def deal(self, drawn: Variables, rng: np.random.Generator) -> Variables:
        items = rng.permutation(list(self.task.items)).tolist()
        others = items[len(_ROLES) :][: rng.integers(3)]
        return dict(zip(_ROLES, items, strict=False)) | {
            item: _BINS[rng.integers(len(_BINS))] for item in others
        }

    def starts(self, drawn: Variables) -> Mapping[str, str]:
        starts = {drawn[role]: drawn[f"{role} bin"] for role in _ROLES}
        for item in (name for name in drawn if name in self.task.items):
            roomy = [place for place in _BINS if list(starts.values()).count(place) < _ITEMS_A_BIN]
            starts[item] = drawn[item] if drawn[item] in roomy else roomy[0]
        return starts

    def requests(self, drawn: Variables) -> list[Variables]:
        return [{"wanted": drawn[role]} for role in _ROLES]
