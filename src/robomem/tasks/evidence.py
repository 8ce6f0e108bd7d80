"""When the evidence for each memory decision could be seen in a recorded episode."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from robomem.core.conventions import Array
from robomem.core.subtask import REST
from robomem.tasks.decisions import Decisions, PlanStep
from robomem.tasks.env import TaskEnv
from robomem.tasks.sight import Sight
from robomem.tasks.world import View

_STRIDE = 4  # steps between looks
_REVEALS = ("open", "look")  # these tell even if all that they show is that something is absent
_WORDS = {
    "lit": "{0} lit",
    "open": "{0} open",
    "pour": "{0} poured",
    "item": "{0}: {1}",
    "look": "inside of {1}",
    "scoop": "{0} scooped into {1}",
    "brush": "{0} brushed",
    "dust": "{0} dusted",
    "lifts": "{0} on {1} lifted",
    "swaps": "{0} and {1} swapped",
    "arm": "{0} arm at work",
    "hands": "demonstrator in sight",
}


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


def clues_for(decisions: Decisions, moment: PlanStep) -> list[tuple[Clue, ...]]:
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
            Clue(at, view - aligned[at] or frozenset(f for f in view if f.kind in _REVEALS))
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
    sight = Sight(env.sim, snapshots, [env.episode.plan[at] == REST for at in positions])
    found = []
    for position in env.episode.decisions:
        due = [step for step, at in enumerate(positions) if at == position]
        step = next((step for step in due if sight.hand_is_at_rest(step)), due[0])
        pieces = {
            Piece(_describe(clues[0]), _spans(_steps_showing(sight, clues, positions[:step]), step))
            for clues in clues_for(env.decisions, PlanStep(env.episode.variant, position))
        }
        ordered = sorted(pieces, key=lambda piece: (piece.visible, piece.name))
        found.append(DecisionEvidence(position, step, tuple(ordered)))
    return found


def _history(decisions: Decisions, moment: PlanStep) -> list[View]:
    return [decisions.view(PlanStep(moment.variant, at)) for at in range(moment.position + 1)]


def _describe(clue: Clue) -> str:
    facts = [_WORDS[fact.kind].format(fact.thing, fact.where) for fact in sorted(clue.facts)]
    return ", ".join(facts) or "everything shut"


def _spans(steps: set[int], end: int) -> tuple[tuple[int, int], ...]:
    """Runs of looks that all showed it. A step between two such looks is taken to show it too."""
    runs = groupby(range(0, end, _STRIDE), key=steps.__contains__)
    shown = [list(run) for is_shown, run in runs if is_shown]
    return tuple((run[0], run[-1] + 1) for run in shown)


def _steps_showing(sight: Sight, clues: Sequence[Clue], positions: Sequence[int]) -> set[int]:
    # A fact comes about during the subtask before its position, and ends during the one at it.
    return {
        step
        for step in range(0, len(positions), _STRIDE)
        for clue in clues
        if positions[step] in (clue.position - bool(clue.facts), clue.position)
        and (not clue.facts or sight.shows_any(step, clue.facts))
    }
