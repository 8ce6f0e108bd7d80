"""What every scorer does: it watches an episode's events, and the hand's rests between them."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator

from robomem.core.conventions import CONTROL_HZ
from robomem.core.subtask import REST, WIPES, Subtask
from robomem.sim.simulation import Simulation
from robomem.sim.things import Item, Site
from robomem.tasks.events import DoorWatch, Event, ItemWatch, PourWatch, WipeWatch
from robomem.tasks.variants import Variant

REST_METRES, REST_STEPS = 0.10, CONTROL_HZ
ARRIVED_METRES = 0.02


class Scorer(ABC):
    """Call `update` after every step. `outcome` is None until the episode is over."""

    def __init__(self, sim: Simulation, variant: Variant, decisions: Collection[int]) -> None:
        self._sim, self._variant, self._decisions = sim, variant, decisions
        self._doors = [DoorWatch(site) for site in sim.sites.values() if site.place.door]
        self._items = {item: ItemWatch(sim, item) for item in sim.items.values()}
        poured = {step.target for step in variant.plan if step.verb == "pour"}
        self._pours = PourWatch(sim, poured)
        things: dict[str, Item | Site] = {**sim.items, **sim.sites}
        self._wipes = WipeWatch(sim, [things[s.thing] for s in variant.plan if s.verb in WIPES])
        self._steps_near_rest = 0
        # Since the last subtask was done: the hand came back, and it stayed for a second.
        self.has_arrived = self._rested = True

        self.done: list[Subtask] = []
        self.request = 0  # which of the variant's prompts stands
        self.has_erred = False  # a point is lost for good
        self.outcome: str | None = None
        self.reason = ""

    @property
    def position(self) -> int:
        return len(self.done)

    @property
    def is_on_plan(self) -> bool:
        """Whether `position` is one of the variant's plan."""
        return True

    @property
    @abstractmethod
    def earned(self) -> list[bool]:
        """For each of the variant's stages."""

    @property
    def stages_done(self) -> int:
        return sum(self.earned)

    @property
    def metrics(self) -> dict[str, int]:
        """A paper's own figures for the task."""
        return {}

    def update(self) -> None:
        distance = self._sim.distance_from_rest
        self._steps_near_rest = self._steps_near_rest + 1 if distance <= REST_METRES else 0
        self._rested |= self._steps_near_rest >= REST_STEPS
        self.has_arrived |= self._rested or distance < ARRIVED_METRES
        if self.has_arrived and self._owes_rest:
            self.done.append(REST)
        for event in self._events():
            if self.outcome is None:
                self._judge(event)

    @abstractmethod
    def next_subtask(self) -> Subtask:
        """What the oracle asks for now. A subtask lasts until the hand is back at rest."""

    @abstractmethod
    def _judge(self, event: Event) -> None: ...

    @property
    def _owes_rest(self) -> bool:
        return bool(self.done) and self.done[-1].ends_away

    def _is_lifted(self, label: str) -> bool:
        return any(watch.is_lifted for item, watch in self._items.items() if item.label == label)

    def _events(self) -> Iterator[Event]:
        held = [self._sim.held_by(arm) for arm in self._sim.arms]
        for door in self._doors:
            yield from door.events()
        for item in self._items.values():
            yield from item.events(held)
        if any(item.is_lifted for item in self._items.values()):
            for one in held:
                yield from self._pours.events(one)
                yield from self._wipes.events(one)
        else:
            self._pours.forget()

    def _finish(self, subtask: Subtask) -> None:
        self.done += [REST] * self._owes_rest + [subtask]
        self._leave_rest()

    def _leave_rest(self) -> None:
        self.has_arrived = self._rested = False
        self._steps_near_rest = 0

    def _end(self, outcome: str, reason: str) -> None:
        self.outcome, self.reason = outcome, reason

    def _end_for_no_rest(self, subtask: Subtask) -> None:
        self._end("no_rest", f"Did not spend a second at the rest pose before '{subtask}'.")
