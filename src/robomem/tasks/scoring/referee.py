"""Scoring by points, for a task whose steps may come in any order."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence

from robomem.core.subtask import Subtask
from robomem.sim.simulation import Simulation
from robomem.tasks.planning.variables import Variables
from robomem.tasks.scoring.events import Detector, Event
from robomem.tasks.world import TABLE, Fact


class Referee(ABC):
    """Judges one episode from its events, and says what is due after them.

    `due` is the task's one statement of its solution. The oracle asks it at every step, and the
    plan is what it answers when every subtask goes well.

    Attributes:
        drawn: The episode's variables.
        locations: Where each item was last set down, or "table" while it is carried.
        stages: A name for each point.
        verbs_after_a_rest: The hand must have spent a second at rest before it begins these.
        tallies: Those of `metrics` that an operator of a real robot counts by hand.
        request: Which of the script's `requests` stands, once the hand is back at rest.
    """

    stages: list[str]
    verbs_after_a_rest: tuple[str, ...] = ("pick", "place")
    tallies: tuple[str, ...] = ()
    request = 0

    def __init__(self, drawn: Variables, locations: Mapping[str, str]) -> None:
        self.drawn, self.locations = drawn, dict(locations)
        self.has_erred = False  # a point is lost for good
        self.outcome: str | None = None
        self.reason = ""
        self._mistakes: list[str] = []

    @abstractmethod
    def due(self, lifted: Collection[str]) -> Subtask:
        """The right subtask now. `lifted` names what the hands hold."""

    @abstractmethod
    def record(self, event: Event) -> None:
        """Judge an event, with `lose_point`, `conclude` or `fail` as it deserves."""

    @abstractmethod
    def earned(self) -> list[bool]:
        """For each of `stages`."""

    def metrics(self) -> dict[str, int]:
        """Further figures for the episode's result."""
        return {}

    def watches(self, sim: Simulation) -> Sequence[Detector]:
        """Sources of events beyond picks, placements, doors, pours and wipes."""
        return ()

    def ignores(self, event: Event) -> bool:
        """Whether an event is part of another subtask, and none of its own."""
        return False

    def rehearse(self, subtask: Subtask) -> Fact | None:
        """Take the events of a subtask done well. Return what its last pose shows, if unusual."""
        if subtask.ends_away:
            self.take(Event(subtask, finished=False))
        self.take(Event(subtask))
        return None

    def take(self, event: Event) -> None:
        """Bring `locations` up to date, and `record` the event."""
        done = event.subtask
        if done.verb in ("pick", "place"):
            self.locations[done.thing] = done.target if done.verb == "place" else TABLE
        self.record(event)

    def lose_point(self, mistake: str) -> None:
        """Note a mistake, as a sentence. The episode goes on."""
        self.has_erred = True
        self._mistakes.append(mistake)

    def conclude(self) -> None:
        """End the episode: in `success` if no point was lost, and otherwise in `lost_points`."""
        self.reason = " ".join(dict.fromkeys(self._mistakes))
        self.outcome = "lost_points" if self.reason else "success"

    def fail(self, reason: str) -> None:
        """End the episode in `wrong_choice`."""
        self.outcome, self.reason = "wrong_choice", reason
