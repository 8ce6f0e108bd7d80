"""The one scorer: it holds an episode's events against its plan."""

from collections.abc import Collection, Iterator

from robomem.core.conventions import CONTROL_HZ
from robomem.core.subtask import REST, WAIT, Subtask
from robomem.sim.geometry import length
from robomem.sim.simulation import Simulation
from robomem.tasks.events import AJAR, DoorWatch, Event, ItemWatch, PourWatch, sees_into
from robomem.tasks.variants import Variant, is_stage

REST_METRES, REST_STEPS = 0.10, CONTROL_HZ
_ARRIVED_METRES = 0.02
_HANDLE_METRES = 0.04


class Scorer:
    """Call `update` after every step. `outcome` is None until the episode is over.

    It also puts a lamp out when the first item lands in its place.
    """

    def __init__(self, sim: Simulation, variant: Variant, decisions: Collection[int]) -> None:
        self._sim, self._variant, self._plan = sim, variant, variant.plan
        self._decisions = decisions
        self._doors = [DoorWatch(site) for site in sim.sites.values() if site.place.door]
        self._items = {name: ItemWatch(sim, item) for name, item in sim.items.items()}
        self._pours = PourWatch(sim, {step.target for step in self._plan if step.verb == "pour"})
        used = {step.target for step in self._plan}
        self._off_limits = [
            site for site in sim.sites.values() if site.place.is_deep and site.name not in used
        ]
        self._steps_near_rest = 0
        # Since the last subtask was done: the hand came back, and it stayed for a second.
        self._arrived = self._rested = True

        self.position = 0
        self.stages_done = 0
        self.outcome: str | None = None
        self.reason = ""

    def update(self) -> None:
        self._watch_rest()
        for event in self._events():
            if self.outcome is None:
                self._judge(event)
        if self.outcome is None and not any(self._sim.lamps.values()):
            for site in self._off_limits:
                if sees_into(self._sim, site):
                    self._end("wrong_choice", f"Looked into the {site.name}.")

    def next_subtask(self) -> Subtask:
        """What the oracle asks for now. A subtask lasts until the hand is back at rest."""
        if self.position == len(self._plan):
            return WAIT
        due = self._plan[self.position]
        if due.verb in ("place", "pour") and not self._items[due.thing].is_lifted:
            return Subtask("pick", due.thing)
        if due == REST or self._arrived:
            return due
        if due.verb in ("place", "pour") and self._plan[self.position - 1] == REST:
            return Subtask("pick", due.thing)  # it was dropped, and has just been lifted again
        return self._plan[self.position - 1]

    def _events(self) -> Iterator[Event]:
        held = self._sim.held
        for door in self._doors:
            yield from door.events()
        for item in self._items.values():
            yield from item.events(held)
        if any(item.is_lifted for item in self._items.values()):
            yield from self._pours.events(held)
        else:
            self._pours.forget()

    def _watch_rest(self) -> None:
        distance = self._sim.arm.distance_from_rest
        self._steps_near_rest = self._steps_near_rest + 1 if distance <= REST_METRES else 0
        self._rested |= self._steps_near_rest >= REST_STEPS
        self._arrived |= self._rested or distance < _ARRIVED_METRES
        if self._arrived and self._plan[self.position] == REST:
            self.position += 1

    def _judge(self, event: Event) -> None:
        position = self.position + (self._plan[self.position] == REST)
        due, done = self._plan[position], event.subtask
        if (
            self._variant.worlds[position].locations.get(done.thing) == done.target
            and done.verb == "place"
        ):
            return  # it was jostled, and has settled where it belongs
        if done == Subtask("pick", due.thing) and due.verb in ("place", "pour"):
            self._leave_rest()
        elif done != due.motion:
            began = "Did" if event.finished else "Began"
            self._end("wrong_choice", f"{began} '{done}' when '{due}' was due.")
        elif position in self._decisions and not self._rested:
            self._end("no_rest", f"Did not spend a second at the rest pose before '{due}'.")
        elif event.finished:
            self._advance(position)

    def _advance(self, position: int) -> None:
        done = self._plan[position]
        self.position = position + 1
        if is_stage(done) and not self._was_knocked_open(done):
            self.stages_done = sum(map(is_stage, self._plan[: self.position]))
        self._leave_rest()
        if done.verb == "place" and done.target in self._sim.lamps:
            self._sim.lamps[done.target] = False
        if self.position == len(self._plan):
            undone = next(self._undone(), "")
            self._end("undone" if undone else "success", undone)

    def _was_knocked_open(self, done: Subtask) -> bool:
        """Flailing can open a door. That earns its stage only along with the next one."""
        if done.verb != "open" or self.position == len(self._plan):
            return False
        return length(self._sim.sites[done.thing].handle - self._sim.arm.position) > _HANDLE_METRES

    def _undone(self) -> Iterator[str]:
        """What the plan brought about that no longer holds."""
        final = self._variant.worlds[-1]
        for item in sorted({step.thing for step in self._plan if step.verb == "place"}):
            site = self._sim.sites[final.locations[item]]
            if not site.holds(self._sim.items[item]):
                yield f"The {item} is no longer {site.place.preposition} the {site.name}."
        for name, site in self._sim.sites.items():
            if site.place.door and name not in final.opened and site.openness > AJAR:
                yield f"The {name} is not shut."

    def _leave_rest(self) -> None:
        self._arrived = self._rested = False
        self._steps_near_rest = 0

    def _end(self, outcome: str, reason: str) -> None:
        self.outcome, self.reason = outcome, reason
