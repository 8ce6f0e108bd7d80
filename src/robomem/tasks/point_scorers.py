"""Scorers for MemER's tasks, where a mistake costs a point and the episode goes on."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

from robomem.core.subtask import REST, WAIT, Subtask
from robomem.sim.grains import SCOOP, Grains
from robomem.sim.mechanisms import mechanism
from robomem.sim.simulation import Simulation
from robomem.tasks.events import Event, LookWatch, ScoopWatch
from robomem.tasks.scorer import ARRIVED_METRES, Scorer
from robomem.tasks.scripts import BINS, COUNTS, JARS, ROLES, SHELVES
from robomem.tasks.variants import Variant
from robomem.tasks.world import TABLE


class PointScorer(Scorer):
    """Steps may come in any order. The oracle works out what is due from what has been done."""

    _VERBS_AFTER_A_REST: tuple[str, ...]

    def __init__(self, sim: Simulation, variant: Variant, decisions: Collection[int]) -> None:
        super().__init__(sim, variant, decisions)
        self._locations = dict(variant.worlds[0].locations)
        self._underway: Subtask | None = None
        self._mistakes: list[str] = []
        self._begin()

    @property
    def is_on_plan(self) -> bool:
        planned = [step.by_either_arm for step in self._variant.plan[: self.position]]
        return self.done == planned and self.position < len(self._variant.plan)

    def update(self) -> None:
        if self._sim.distance_from_rest < ARRIVED_METRES:
            self._underway = None
        super().update()

    def next_subtask(self) -> Subtask:
        if self.outcome:
            return WAIT
        if self._underway:
            return self._underway
        if self.has_arrived:
            return self._due()
        return REST if self._owes_rest else self.done[-1]

    @abstractmethod
    def _begin(self) -> None: ...

    @abstractmethod
    def _due(self) -> Subtask: ...

    @abstractmethod
    def _record(self, event: Event) -> None: ...

    def _judge(self, event: Event) -> None:
        done = event.subtask
        if done.verb == "place" and self._locations[done.thing] == done.target:
            return  # it was jostled, and has settled
        is_commitment = not (event.finished and done.ends_away)
        if is_commitment and done.verb in self._VERBS_AFTER_A_REST and not self._rested:
            self._end_for_no_rest(done)
            return
        self._underway = None if event.finished else self.next_subtask()
        if done.verb in ("pick", "place"):
            self._locations[done.thing] = done.target if done.verb == "place" else TABLE
        if event.finished:
            self._finish(done)
        self._record(event)

    def _lose_point(self, mistake: str) -> None:
        self.has_erred = True
        self._mistakes.append(mistake)

    def _conclude(self) -> None:
        reason = " ".join(dict.fromkeys(self._mistakes))
        self._end("lost_points" if reason else "success", reason)


class SearchScorer(PointScorer):
    """A look is needless if what has been seen rules the bin out. Unseen ones have no order."""

    _VERBS_AFTER_A_REST = ("look",)

    def _begin(self) -> None:
        self._looks = [LookWatch(self._sim, self._sim.sites[name]) for name in BINS]
        self._wanted = [self._variant.hidden[role] for role in ROLES]
        self._seen: set[str] = set()
        self._is_direct: list[bool] = []  # for each item retrieved
        self._has_strayed = self._is_fetching = False

    @property
    def earned(self) -> list[bool]:
        points = [point for is_direct in self._is_direct for point in (True, is_direct)]
        return points + [False] * (2 * len(ROLES) - len(points))

    @property
    def metrics(self) -> dict[str, int]:
        return {"retrieved": len(self._is_direct), "optimal_path": sum(self._is_direct)}

    def update(self) -> None:
        super().update()
        if self.has_arrived:
            self.request = min(len(self._is_direct), len(ROLES) - 1)

    def _due(self) -> Subtask:
        item = self._wanted[len(self._is_direct)]
        if self._is_lifted(item):
            return Subtask("place", item, "in", "white bin")
        if self._locations[item] in self._seen:
            return Subtask("pick", item, "from", self._locations[item])
        if self._locations[item] not in BINS:
            return Subtask("pick", item)
        return Subtask("look", "", "in", next(one for one in BINS if one not in self._seen))

    def _events(self) -> Iterator[Event]:
        for watch in self._looks:
            for event in watch.events():
                # To take an item is to see its bin again, and that is no look of its own.
                if not event.finished:
                    self._is_fetching = self._is_known(event.subtask.target)
                if not (event.finished and self._is_fetching):
                    yield event
        yield from super()._events()

    def _is_known(self, place: str) -> bool:
        return place in self._seen and self._locations[self._wanted[len(self._is_direct)]] == place

    def _record(self, event: Event) -> None:
        done, item = event.subtask, self._wanted[len(self._is_direct)]
        if done.verb == "look" and not event.finished:
            is_ruled_out = done.target in self._seen or self._locations[item] in self._seen
            if is_ruled_out and not self._is_known(done.target):
                self._has_strayed = True
                self._lose_point(f"Looked into the {done.target} needlessly for the {item}.")
            self._seen.add(done.target)
        elif done.verb == "pick" and done.thing != item:
            self._end("wrong_choice", f"Lifted the {done.thing} when the {item} was wanted.")
        elif done == Subtask("place", item, "in", "white bin"):
            self._is_direct.append(not self._has_strayed)
            self._has_strayed = False
            if len(self._is_direct) == len(ROLES):
                self._conclude()


class ScoopScorer(PointScorer):
    """It ends when the scoop is put back."""

    _VERBS_AFTER_A_REST = ("scoop", "place")

    def _begin(self) -> None:
        self._grains, hidden = mechanism(self._sim.mechanisms, Grains), self._variant.hidden
        self._scoops = ScoopWatch(self._grains, self._sim.items[SCOOP])
        self._wanted = Counter({(jar, hidden[f"bowl.{jar}"]): COUNTS[hidden[jar]] for jar in JARS})

    @property
    def earned(self) -> list[bool]:
        wrong_jars = {jar for jar, _ in self._wrong}
        return [*(jar not in wrong_jars for jar in JARS), self.outcome == "success"]

    @property
    def metrics(self) -> dict[str, int]:
        return {"wrong_scoops": self._wrong.total()}

    @property
    def _delivered(self) -> Counter[tuple[str, str]]:
        return Counter((one.jar, one.bowl) for one in self._grains.tippings if one.was_full)

    @property
    def _wrong(self) -> Counter[tuple[str, str]]:
        return (self._wanted - self._delivered) + (self._delivered - self._wanted)

    def _due(self) -> Subtask:
        if not self._is_lifted(SCOOP):
            return Subtask("pick", SCOOP)
        for jar, bowl in self._wanted - self._delivered:
            return replace(
                Subtask("scoop", jar, "into", bowl), ordinal=self._delivered[jar, bowl] + 1
            )
        return Subtask("place", SCOOP, "on", "mat")

    def _events(self) -> Iterator[Event]:
        yield from self._scoops.events()
        yield from super()._events()

    def _record(self, event: Event) -> None:
        for jar, bowl in self._delivered - self._wanted:
            self._lose_point(f"Too many scoops of {jar} went into the {bowl}.")
        if event.subtask == Subtask("place", SCOOP, "on", "mat"):
            for jar, bowl in self._wanted - self._delivered:
                self._lose_point(f"Too few scoops of {jar} went into the {bowl}.")
            self._conclude()


class DustScorer(PointScorer):
    """It ends when both items, having both been put down elsewhere, are on shelves again."""

    _VERBS_AFTER_A_REST = ("pick", "place", "dust")

    def _begin(self) -> None:
        item_of = {at: item for item, at in self._locations.items()}
        self._homes = {item_of[shelf]: shelf for shelf in SHELVES}
        self._dustings = Counter[str]()
        self._was_cleared = False

    @property
    def earned(self) -> list[bool]:
        dusted = [self._dustings[shelf] == 1 for shelf in SHELVES]
        return dusted + [self._was_cleared and self._is_home(item) for item in self._homes]

    @property
    def metrics(self) -> dict[str, int]:
        names = ("dust_bottom", "dust_top", "replace_bottom", "replace_top")
        return dict(zip(names, map(int, self.earned), strict=True))

    def _is_home(self, item: str) -> bool:
        return self._locations[item] == self._homes[item]

    def _due(self) -> Subtask:
        dusty = [shelf for shelf in SHELVES if not self._dustings[shelf]]
        shelved = [item for item in self._homes if self._locations[item] in SHELVES]
        is_clearing = bool(dusty) or not self._was_cleared
        if self._is_lifted("duster"):
            bare = [shelf for shelf in dusty if shelf not in self._locations.values()]
            return Subtask("dust", bare[0]) if bare else Subtask("place", "duster", "on", "mat")
        for item in filter(self._is_lifted, self._homes):
            return Subtask("place", item, "on", "board" if is_clearing else self._homes[item])
        if is_clearing and shelved:
            return Subtask("pick", shelved[0])
        if dusty or self._locations["duster"] != "mat":
            return Subtask("pick", "duster")
        return Subtask("pick", next(item for item in self._homes if not self._is_home(item)))

    def _record(self, event: Event) -> None:
        done = event.subtask
        if done.verb == "dust" and event.finished and done.thing not in self._locations.values():
            self._dustings[done.thing] += 1
            if self._dustings[done.thing] > 1:
                self._lose_point(f"Dusted the {done.thing} again.")
        if done.verb != "place":
            return
        on_shelves = [self._locations[item] in SHELVES for item in self._homes]
        self._was_cleared |= not any(on_shelves)
        self.has_erred |= done.target in SHELVES and self._homes.get(done.thing) != done.target
        if self._was_cleared and all(on_shelves):
            for shelf in (shelf for shelf in SHELVES if not self._dustings[shelf]):
                self._lose_point(f"Did not dust the {shelf}.")
            for item in (item for item in self._homes if not self._is_home(item)):
                self._lose_point(f"Put the {item} on the {self._locations[item]}.")
            if self._locations["duster"] != "mat":
                self._lose_point("Did not put the duster back.")
            self._conclude()


POINT_SCORERS: dict[str | None, type[Scorer]] = {
    "search": SearchScorer,
    "scoops": ScoopScorer,
    "dust": DustScorer,
}
