"""Drawing a stream's events, and then the items that the instruction names."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from robomem.core.conventions import CONTROL_HZ
from robomem.sim.groceries import Grocery
from robomem.tasks.acts import GESTURE_SECONDS, Act
from robomem.tasks.planning.draws import Draws
from robomem.tasks.planning.variables import Variables
from robomem.tasks.streams.settings import QUIET_SECONDS, EventStream

Event = tuple[int, Act]  # with the step at which it starts


class DrawnStream:
    """One episode's stream.

    Args:
        settings: The task's.
        dials: What its dials are set to.
        groceries: What each item is.
        events: Draws all that the video shows.
        instruction: Draws which items are watched and asked about, and nothing of the video.

    Attributes:
        stated: The variables that twins share.
        answers: The episode's own values of the draws that `hide` makes.
    """

    def __init__(
        self,
        settings: EventStream,
        dials: Variables,
        groceries: Mapping[str, Grocery],
        events: np.random.Generator,
        instruction: np.random.Generator,
    ) -> None:
        self._settings, self._size = settings, settings.size(dials)
        self._draw_events(events)
        chosen = instruction.permutation(list(self._starts))[: self._size.watched].tolist()
        self._watched = [item for item in settings.items if item in chosen]
        self._asked: list[str] = chosen[: self._size.asked]
        self.stated = {
            "watched": self._watched,
            "others": [item for item in settings.items if item not in chosen],
            "asked": self._asked,
            "stream.seconds": self._size.seconds,
            **self._descriptions(groceries, instruction),
        }
        self.answers: dict[str, Any] = {"in_order": sorted(self._asked, key=self._starts.get)}  # type: ignore[arg-type]
        for item in self._asked:
            self.answers[f"{item}.place"] = self._places[item][-1]
            self.answers[f"{item}.count"] = self._counts[item]

    def hide(self, draws: Draws) -> dict[str, Any]:
        """The variables that are to be remembered. Twins differ in these, and in nothing else."""
        settings, hidden = self._settings, dict[str, Any]()
        if settings.is_about_timing:
            hidden["in_order"] = draws.order("in_order", self._asked)
        for item in self._asked:
            place, count = f"{item}.place", f"{item}.count"
            if not settings.is_about_timing:
                hidden[place] = draws.choice(place, settings.places)
            if settings.recall == "count":
                hidden[count] = draws.choice(count, settings.counts)
            if settings.recall == "time":
                ((start, _),) = self._events_of(item, hidden)
                hidden[f"{item}.second"] = start / CONTROL_HZ + GESTURE_SECONDS / 2
        return hidden

    def acts(self, drawn: Variables) -> Iterator[Act]:
        """What opens the plan: the cues, and the pauses that the distractors fill."""
        cues = (event for item in self._watched for event in self._events_of(item, drawn))
        for start, cue in sorted(cues):
            yield from (Act("waits until", seconds=start / CONTROL_HZ), cue)
        yield Act("waits until", seconds=self._size.seconds)

    def distractors(self) -> tuple[Event, ...]:
        others = (item for item in self._starts if item not in self._watched)
        return tuple(sorted(event for item in others for event in self._events_of(item, {})))

    def _draw_events(self, rng: np.random.Generator) -> None:
        """Each item gets room for its most events, so that no time tells how many it has."""
        settings, size = self._settings, self._size
        items: list[str] = rng.permutation(settings.items)[: size.items].tolist()
        shape, apart = (size.items, settings.times[1]), round(settings.apart * CONTROL_HZ)
        slots = np.arange(shape[0] * shape[1])
        free = max(round((size.seconds - QUIET_SECONDS) * CONTROL_HZ) - apart * len(slots), 0)
        starts = np.sort(rng.integers(free + 1, size=len(slots))) + apart * slots
        self._starts = dict(
            zip(items, rng.permutation(starts).reshape(shape).tolist(), strict=True)
        )
        self._places = dict(zip(items, rng.choice(settings.places, shape).tolist(), strict=True))
        self._counts = dict(zip(items, rng.choice(settings.counts, shape[0]).tolist(), strict=True))

    def _events_of(self, item: str, drawn: Variables) -> list[Event]:
        """As the stream drew them, but for what a twin has drawn anew."""
        settings, owner = self._settings, item
        if item in drawn.get("in_order", ()):
            owner = self.answers["in_order"][drawn["in_order"].index(item)]
        count = drawn.get(f"{item}.count", self._counts[item])
        last = drawn.get(f"{item}.place", self._places[owner][-1])
        places = [last] * count if settings.recall == "count" else self._places[item][:count]
        acts = [Act(settings.act, item, place) for place in (*places[:-1], last)]
        return list(zip(sorted(self._starts[owner][:count]), acts, strict=True))

    def _descriptions(
        self, groceries: Mapping[str, Grocery], rng: np.random.Generator
    ) -> dict[str, str]:
        """A watched item's `kind`, and an item `alike` in colour, where those two single it out."""
        described = {}
        for item in self._watched:
            own = groceries[item]
            alike = [name for name in groceries if groceries[name].colour == own.colour]
            alike.remove(item)
            if alike and all(groceries[name].noun != own.noun for name in alike):
                described[f"{item}.kind"] = own.noun
                described[f"{item}.alike"] = alike[rng.integers(len(alike))]
        return described
