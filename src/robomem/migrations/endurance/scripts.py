"""The scripts that tasks of version 0 name."""

from collections.abc import Iterator

import numpy as np

from robomem.tasks.acts import GESTURE_SECONDS
from robomem.tasks.scripts import Chores, Draws, Each, Line, Script, Spread, Variables

_LEAD_IN = "{delay / 4}"


class Where(Script):
    """Each watched item is put in a box. One is asked for."""

    def deal(self, drawn: Variables, rng: np.random.Generator) -> Variables:
        return {"turns": rng.permutation(drawn["watched"]).tolist()}

    def hide(self, drawn: Variables, draws: Draws) -> Variables:
        boxes = {item: draws.choice(item, drawn["boxes"]) for item in drawn["watched"]}
        return boxes | {"wanted": draws.choice("wanted", drawn["watched"])}

    def plan(self, drawn: Variables) -> Iterator[Line]:
        wanted = drawn["wanted"]
        yield Spread(spread=_LEAD_IN, steps=self._cues(drawn))
        yield from ("wait {delay} seconds", "ask")
        yield from (f"pick {wanted} from {drawn[wanted]}", f"place {wanted} in tray")

    def _cues(self, drawn: Variables) -> list[Line]:
        return [f"demonstrator puts {item} in {drawn[item]}" for item in drawn["turns"]]


class Latest(Where):
    """Each watched item goes from box to box, three to five times.

    A move may end in the box where it began, so that an earlier move tells nothing of the last.
    """

    def deal(self, drawn: Variables, rng: np.random.Generator) -> Variables:
        moves = np.repeat(drawn["watched"], rng.integers(3, 6, len(drawn["watched"])))
        return {"turns": rng.permutation(moves).tolist()}

    def _cues(self, drawn: Variables) -> list[Line]:
        turns = drawn["turns"]
        boxes = [
            "{any boxes}" if item in turns[turn + 1 :] else drawn[item]
            for turn, item in enumerate(turns)
        ]
        moves = zip(turns, boxes, strict=True)
        return [f"demonstrator transfers {item} to {box}" for item, box in moves]


class Timer(Script):
    """Items are started one by one, and each is due the same stated time after its start."""

    _APART = 25  # seconds between starts: enough to put one item away before the next is due
    _EARLY, _LATE = 3, 10  # seconds before the stated time that the hand may set off, and after it

    def deal(self, drawn: Variables, rng: np.random.Generator) -> Variables:
        load, delay = drawn["load"], drawn["delay"]
        slack = max(delay // 4 - self._APART * (load - 1), 30)
        starts = np.sort(rng.integers(5, slack, load)) + self._APART * np.arange(load)
        return {"starts": starts.tolist(), "seconds": delay + int(starts[-1] - starts[0]) + 5}

    def plan(self, drawn: Variables) -> Iterator[Line]:
        timers = list(zip(drawn["started"], drawn["starts"], strict=True))
        for item, start in timers:
            yield f"wait until second {start - GESTURE_SECONDS / 2}"
            yield f"demonstrator shows {item} over {drawn['side.timed']}"
        for item, start in timers:
            due = start + drawn["seconds"]
            yield f"wait until second {due - self._EARLY}"
            yield f"pick {item} by second {due + self._LATE}"
            yield f"place {item} on back cloth"


class Errand(Script):
    """Items arrive now and then, and go in the tray. One that a note named goes where it said."""

    def hide(self, drawn: Variables, draws: Draws) -> Variables:
        mats = [drawn["mats.first"], drawn["mats.second"]]
        notes = range(drawn["load"])
        return {
            "destinations": [draws.choice(f"destination {note}", mats) for note in notes],
            "signal": draws.choice("signal", notes),
        }

    def plan(self, drawn: Variables) -> Iterator[Line]:
        notes = list(zip(drawn["noted"], drawn["destinations"], strict=True))
        cues: list[Line] = [f"demonstrator shows {item} over {mat}" for item, mat in notes]
        chore = self._delivery("{parcel}", "tray")
        yield Spread(spread=_LEAD_IN, steps=cues)
        yield Chores(
            wait="{delay}", every="{max(60, delay / 20)}", chores=[self._with_any_parcel(chore)]
        )
        yield from self._delivery(*notes[drawn["signal"]])
        yield self._with_any_parcel(chore[:-1])

    def _delivery(self, item: str, place: str) -> list[Line]:
        return [
            f"demonstrator brings {item} to counter",
            f"pick {item}",
            f"place {item} on {place}",
            f"demonstrator removes {item}",
        ]

    def _with_any_parcel(self, steps: list[Line]) -> Each:
        return Each(each="parcel", of="{any noted.rest}", steps=steps)


VERSION_0_SCRIPTS = {"where": Where, "latest": Latest, "timer": Timer, "errand": Errand}
