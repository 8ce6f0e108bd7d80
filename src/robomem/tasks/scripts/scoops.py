"""MemER's Counting Scoops, in which some dips come up empty."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from robomem.sim.grains import SCOOP, Grains, heap_name
from robomem.sim.mechanisms import mechanism
from robomem.sim.simulation import Simulation
from robomem.tasks.scoring.events import UPRIGHT, Detector
from robomem.tasks.scripts import Event, Referee, Script, Subtask, Variables
from robomem.tasks.world import Fact

_JARS = ("peanuts", "jelly beans")
_COUNTS = {"one scoop": 1, "two scoops": 2, "three scoops": 3}
_NOTHING = "nothing"
_DIP = Event(Subtask("scoop"), finished=False)
_PUT_BACK = Subtask("place", SCOOP, "on", "mat")


class ScoopDetector:
    """Sees a scoop dip, tip its load or nothing into a bowl, and come upright again."""

    def __init__(self, sim: Simulation) -> None:
        self._grains, self._scoop = mechanism(sim.mechanisms, Grains), sim.items[SCOOP]
        self._dips = self._tipped = self._righted = 0

    def events(self) -> Iterator[Event]:
        dips, tippings = self._grains.dips, self._grains.tippings
        if dips > self._dips:
            self._dips = dips
            yield _DIP
        if len(tippings) > self._tipped:
            self._tipped, (jar, bowl, was_full) = len(tippings), tippings[-1]
            yield _tipping(jar if was_full else _NOTHING, bowl)
        if len(tippings) > self._righted and self._scoop.tilt < UPRIGHT:
            self._righted = len(tippings)
            yield Event(Subtask("scoop", tippings[-1].jar, "into", tippings[-1].bowl))


class ScoopReferee(Referee):
    """It ends when the scoop is put back."""

    verbs_after_a_rest = ("scoop", "place")
    tallies = ("wrong_scoops",)

    def __init__(self, drawn: Variables, locations: Mapping[str, str]) -> None:
        super().__init__(drawn, locations)
        self.stages = [*(f"exactly {drawn[jar]} of {jar}" for jar in _JARS), str(_PUT_BACK)]
        self._wanted = Counter({(jar, drawn[f"bowl.{jar}"]): _COUNTS[drawn[jar]] for jar in _JARS})
        self._delivered = Counter[tuple[str, str]]()
        self._rehearsed_dips = 0

    def due(self, lifted: Collection[str]) -> Subtask:
        if SCOOP not in lifted:
            return Subtask("pick", SCOOP)
        for jar, bowl in self._wanted - self._delivered:
            return Subtask("scoop", jar, "into", bowl, ordinal=self._delivered[jar, bowl] + 1)
        return _PUT_BACK

    def record(self, event: Event) -> None:
        done = event.subtask
        if done.verb == "scoop" and not event.finished and done.thing not in ("", _NOTHING):
            self._delivered[done.thing, done.target] += 1
            for jar, bowl in self._delivered - self._wanted:
                self.lose_point(f"Too many scoops of {jar} went into the {bowl}.")
        if done == _PUT_BACK:
            for jar, bowl in self._wanted - self._delivered:
                self.lose_point(f"Too few scoops of {jar} went into the {bowl}.")
            self.conclude()

    def earned(self) -> list[bool]:
        wrong_jars = {jar for jar, _ in self._wrong}
        return [*(jar not in wrong_jars for jar in _JARS), self.outcome == "success"]

    def metrics(self) -> dict[str, int]:
        return {"wrong_scoops": self._wrong.total()}

    def watches(self, sim: Simulation) -> Sequence[Detector]:
        return [ScoopDetector(sim)]

    def rehearse(self, subtask: Subtask) -> Fact | None:
        if subtask.verb != "scoop":
            return super().rehearse(subtask)
        self._rehearsed_dips += 1
        jar, bowl = subtask.thing, subtask.target
        if self._rehearsed_dips in _misses(self.drawn):
            return Fact("scoop", _NOTHING, bowl)
        self.take(_tipping(jar, bowl))
        return Fact("scoop", jar, bowl, geom=heap_name(jar, bowl))

    @property
    def _wrong(self) -> Counter[tuple[str, str]]:
        return (self._wanted - self._delivered) + (self._delivered - self._wanted)


class Scoops(Script):
    rules = (
        "A scoop that comes up empty does not count. Put the scoop back on its mat to finish. "
        "After the pick and after every scoop, hold the hand at its rest pose for a second."
    )
    referee = ScoopReferee

    def prepare(self, drawn: Variables, sim: Simulation) -> None:
        mechanism(sim.mechanisms, Grains).misses = _misses(drawn)

    def notes(self, drawn: Variables) -> list[str]:
        return [f"Let dip number {dip} come up empty." for dip in _misses(drawn)]


def _misses(drawn: Variables) -> list[int]:
    return sorted(int(word) for word in drawn.get("empty dips", "").split() if word.isdecimal())


def _tipping(load: str, bowl: str) -> Event:
    return Event(Subtask("scoop", load, "into", bowl), finished=False)
