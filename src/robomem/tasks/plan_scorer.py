"""The strict scorer: it holds an episode's events against its plan."""

from collections.abc import Collection, Iterator

from robomem.core.subtask import REST, WAIT, Subtask
from robomem.sim.geometry import length
from robomem.sim.simulation import Simulation
from robomem.tasks.events import AJAR, Event, sees_into
from robomem.tasks.scorer import Scorer
from robomem.tasks.variants import Variant, is_stage
from robomem.tasks.world import label_of

_HANDLE_METRES = 0.04


class PlanScorer(Scorer):
    """It also puts a lamp out when the first item lands in its place."""

    def __init__(self, sim: Simulation, variant: Variant, decisions: Collection[int]) -> None:
        super().__init__(sim, variant, decisions)
        self._plan, self._credited = variant.plan, 0
        used = {step.target for step in self._plan}
        self._off_limits = [
            site for site in sim.sites.values() if site.place.is_deep and site.name not in used
        ]

    @property
    def earned(self) -> list[bool]:
        return [number < self._credited for number in range(len(self._variant.stages))]

    def update(self) -> None:
        super().update()
        if self.outcome is None and not any(self._sim.lamps.values()):
            for site in self._off_limits:
                if sees_into(self._sim, site):
                    self._end("wrong_choice", f"Looked into the {site.name}.")

    def next_subtask(self) -> Subtask:
        if self.position == len(self._plan):
            return WAIT
        due = self._plan[self.position]
        if due.holding and not self._is_lifted(due.holding):
            return Subtask("pick", due.holding)
        if due == REST or self.has_arrived:
            return due
        if due.holding and self.done[-1] in (REST, WAIT):
            return Subtask("pick", due.holding)  # it was dropped, and has just been lifted again
        return self.done[-1]

    def _judge(self, event: Event) -> None:
        position = self.position + self._owes_rest
        due, done = self._plan[position], event.subtask
        is_where_it_belongs = (
            self._variant.worlds[position].locations.get(done.thing) == done.target
        )
        if done.verb == "place" and (is_where_it_belongs or due == WAIT):
            return  # it was jostled and has settled, or the demonstrator put it there
        if done == Subtask("pick", due.holding):
            self._leave_rest()
        elif done != due.by_either_arm:
            began = "Did" if event.finished else "Began"
            self._end("wrong_choice", f"{began} '{done}' when '{due}' was due.")
        elif position in self._decisions and not self._rested:
            self._end_for_no_rest(due)
        elif event.finished:
            self._advance(due)

    def _advance(self, done: Subtask) -> None:
        self._finish(done)
        if is_stage(done) and not self._was_knocked_open(done):
            self._credited = sum(map(is_stage, self.done))
        if done.verb == "place" and done.target in self._sim.lamps:
            self._sim.lamps[done.target] = False
        if self.position == len(self._plan):
            undone = next(self._undone(), "")
            self._end("undone" if undone else "success", undone)

    def _was_knocked_open(self, done: Subtask) -> bool:
        """Flailing can open a door. That earns its stage only along with the next one."""
        if done.verb != "open" or self.position == len(self._plan):
            return False
        handle = self._sim.sites[done.thing].handle
        return all(length(handle - arm.position) > _HANDLE_METRES for arm in self._sim.arms)

    def _undone(self) -> Iterator[str]:
        """What the plan brought about that no longer holds."""
        final = self._variant.worlds[-1]
        placed = {step.thing for step in self._plan if step.verb == "place"}
        for item in sorted(item for item in final.locations if label_of(item) in placed):
            site = self._sim.sites.get(final.locations[item])
            if site and not site.holds(self._sim.items[item]):
                yield f"The {item} is no longer {site.place.preposition} the {site.name}."
        for name, site in self._sim.sites.items():
            if site.place.door and name not in final.opened and site.openness > AJAR:
                yield f"The {name} is not shut."
