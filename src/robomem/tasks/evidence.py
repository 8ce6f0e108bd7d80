"""When the evidence for each memory decision could be seen in a recorded episode."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from robomem.core.conventions import CAMERA_KEYS, Array
from robomem.core.subtask import REST
from robomem.sim.geometry import UP, length
from robomem.sim.sightlines import clear_distance, in_frame
from robomem.sim.simulation import Simulation
from robomem.sim.things import Item, Site
from robomem.tasks.decisions import Decisions, Moment
from robomem.tasks.env import TaskEnv
from robomem.tasks.events import OPEN, UPRIGHT
from robomem.tasks.scorer import REST_METRES
from robomem.tasks.world import HAND, Fact, View

_STRIDE = 4  # steps between looks


class Clue(NamedTuple):
    """Facts that hold before the subtask at `position`. With none, the moment itself tells."""

    position: int
    facts: View


@dataclass(frozen=True)
class Piece:
    """Something that a decision depends on, and the [start, stop) steps that show it."""

    name: str
    visible: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class DecisionEvidence:
    position: int
    step: int  # at which it fell due: the hand was back at rest
    pieces: tuple[Piece, ...]


def clues_for(decisions: Decisions, moment: Moment) -> list[tuple[Clue, ...]]:
    """What tells this history from each of its twins'. Any one clue of a tuple is enough.

    A twin that comes later in its plan needs none: what tells is that less has happened.
    """
    history = _history(decisions, moment)
    groups = set()
    for twin in decisions.twins(moment):
        if twin.position > moment.position:
            continue
        theirs = _history(decisions, twin)
        aligned = theirs if len(theirs) == len(history) else [history[-1]] * len(history)
        clues = [
            Clue(at, view - aligned[at] or frozenset(f for f in view if f.kind == "open"))
            for at, view in enumerate(history[:-1])
        ]
        if unseen := [clue for clue in clues if history[clue.position] not in theirs]:
            groups.add(tuple(unseen))
        else:  # they saw the same things, so every repeat of which they saw fewer counts
            surplus = Counter(history) - Counter(theirs)
            groups.update((c,) for c in clues if c.facts and history[c.position] in surplus)
    needed = [one for one in groups if not any(set(other) < set(one) for other in groups)]
    return sorted(needed, key=lambda clues: [(c.position, sorted(c.facts)) for c in clues])


def find_evidence(
    env: TaskEnv, snapshots: Sequence[Array], positions: Sequence[int]
) -> list[DecisionEvidence]:
    """`snapshots` and `positions` are the simulation's and the scorer's, at every step."""
    resting = [env.episode.plan[position] == REST for position in positions]
    sight = _Sight(env.sim, snapshots, resting)
    found = []
    for position in env.episode.decisions:
        due = [step for step, at in enumerate(positions) if at == position]
        step = next((step for step in due if sight.hand_is_at_rest(step)), due[0])
        pieces = {
            Piece(_describe(clues[0]), _spans(sight.steps_showing(clues, positions[:step]), step))
            for clues in clues_for(env.decisions, Moment(env.episode.variant, position))
        }
        ordered = sorted(pieces, key=lambda piece: (piece.visible, piece.name))
        found.append(DecisionEvidence(position, step, tuple(ordered)))
    return found


def _history(decisions: Decisions, moment: Moment) -> list[View]:
    return [decisions.view(Moment(moment.variant, at)) for at in range(moment.position + 1)]


def _describe(clue: Clue) -> str:
    words = {"lit": "{} lit", "open": "{} open", "pour": "{} poured", "item": "{}: {}"}
    facts = [words[fact.kind].format(fact.thing, fact.where) for fact in sorted(clue.facts)]
    return ", ".join(facts) or "everything shut"


def _spans(steps: set[int], end: int) -> tuple[tuple[int, int], ...]:
    """Runs of looks that all showed it. A step between two such looks is taken to show it too."""
    runs = groupby(range(0, end, _STRIDE), key=steps.__contains__)
    shown = [list(run) for is_shown, run in runs if is_shown]
    return tuple((run[0], run[-1] + 1) for run in shown)


class _Sight:
    """Tests facts on recorded snapshots, with one ray from each camera in place of a rendering."""

    def __init__(
        self, sim: Simulation, snapshots: Sequence[Array], resting: Sequence[bool]
    ) -> None:
        self._sim, self._snapshots, self._resting = sim, snapshots, resting
        model, data = sim.model, sim.cameras.data
        self._items = {name: Item(model, data, name) for name in sim.items}
        self._sites = {name: Site(model, data, site.place) for name, site in sim.sites.items()}
        self._hand = data.site_xpos[sim.arm.site]
        self._shown: dict[tuple[int, Fact], bool] = {}
        self._posed = -1

    def hand_is_at_rest(self, step: int, within: float = 0.02) -> bool:
        self._pose(step)
        return length(self._hand - self._sim.arm.rest_position) < within

    def steps_showing(self, clues: Sequence[Clue], positions: Sequence[int]) -> set[int]:
        # A fact comes about during the subtask before its position, and ends during the one at it.
        return {
            step
            for step in range(0, len(positions), _STRIDE)
            for clue in clues
            if positions[step] in (clue.position - bool(clue.facts), clue.position)
            and (not clue.facts or self._shows_any(step, clue.facts))
        }

    def _shows_any(self, step: int, facts: View) -> bool:
        for fact in sorted(facts):
            if (step, fact) not in self._shown:
                self._pose(step)
                self._shown[step, fact] = self._shows(fact, step)
            if self._shown[step, fact]:
                return True
        return False

    def _pose(self, step: int) -> None:
        if step != self._posed:
            self._sim.cameras.show(self._snapshots[step])
            self._posed = step

    def _shows(self, fact: Fact, step: int) -> bool:
        model, data = self._sim.model, self._sim.cameras.data
        if fact.kind == "lit":
            material = model.material(f"{fact.thing} lamp").id
            lamps = data.geom_xpos[model.geom_matid == material]
            return bool(model.mat_emission[material]) and any(self._sees(at, 0.02) for at in lamps)
        if fact.kind == "open":
            site = self._sites[fact.thing]
            slots = (site.slot(index) + 0.03 * UP for index in range(len(site.place.slots)))
            return site.openness > OPEN and all(self._sees(slot, 0.05) for slot in slots)
        item = self._items[fact.thing]
        in_hand = length(self._hand - item.position) < item.half_size[2] + 0.02
        if fact.kind == "pour":
            just_poured = self._resting[step] and not self.hand_is_at_rest(step, REST_METRES)
            holds = in_hand and (item.tilt > UPRIGHT or just_poured)
        elif fact.where in self._sites:
            holds = self._sites[fact.where].holds(item)
        else:
            holds = in_hand == (fact.where == HAND)
        return bool(holds) and self._sees(item.position, length(item.half_size))

    def _sees(self, point: Array, radius: float) -> bool:
        """Whether some camera has the point in frame, with nothing before it but its own bulk."""
        model, cameras = self._sim.model, self._sim.cameras
        for camera in CAMERA_KEYS:
            eye, rotation, field_of_view = cameras.pose(camera)
            if in_frame(point, eye, rotation, field_of_view):
                clear = clear_distance(model, cameras.data, eye, point)
                if clear > length(point - eye) - radius:
                    return True
        return False
