"""What left a planner's memory, when, and in favour of what. Any memory's trace tells it."""

from dataclasses import dataclass
from itertools import pairwise

from robomem.evaluation.traces import Trace

_MOST_LISTED = 12
_MOST_PICTURED = 3  # of the frames that left at one call, and of those that entered


@dataclass(frozen=True)
class Eviction:
    """A call that no longer recalled frames which the one before did. Frames are named by step."""

    step: int
    left: list[int]  # those with evidence first
    entered: list[int]
    evidence: frozenset[int]  # those of both that show evidence for a later decision
    lost: list[str]  # the pieces of evidence that went with them, and that the decision lacked

    @property
    def pictured(self) -> tuple[list[int], list[int]]:
        return self.left[:_MOST_PICTURED], self.entered[:_MOST_PICTURED]


def evictions(trace: Trace) -> list[Eviction]:
    """Every one, in order. A piece of evidence is lost at the last call that lets go of it."""
    pieces = [(one.step, piece) for one in trace.decisions for piece in one.evidence]
    losses: dict[int, list[str]] = {}
    for due, piece in pieces:
        last = next((at for at, call in enumerate(trace.calls) if call.step >= due), None)
        calls = trace.calls[: None if last is None else last + 1]
        for later, call in pairwise(reversed(calls)):
            if any(map(piece.shown_in, (*later.keyframes, *later.window))):
                break
            if any(map(piece.shown_in, call.keyframes)):
                losses.setdefault(later.step, []).append(piece.name)
                break

    found = []
    for earlier, call in pairwise(trace.calls):
        if earlier.keyframes == call.keyframes:
            continue
        before, now = set(earlier.keyframes), set(call.keyframes)
        if left := before - now:
            needed = [piece for due, piece in pieces if due > earlier.step]
            evidence = frozenset(
                frame for frame in before ^ now if any(piece.shown_in(frame) for piece in needed)
            )
            sides = (
                sorted(side & evidence) + sorted(side - evidence) for side in (left, now - before)
            )
            lost = list(dict.fromkeys(losses.get(call.step, ())))
            found.append(Eviction(call.step, next(sides), next(sides), evidence, lost))
    return found


def worth_listing(every: list[Eviction]) -> list[Eviction]:
    """A pageful, in order: those that lost evidence, and an even sample of the others."""
    listed = [one for one in every if one.lost][:_MOST_LISTED]
    others = [one for one in every if not one.lost]
    count = min(_MOST_LISTED - len(listed), len(others))
    listed += [others[number * len(others) // count] for number in range(count)]
    return sorted(listed, key=lambda one: one.step)


def pictured_steps(listed: list[Eviction]) -> set[int]:
    return {step for one in listed for side in one.pictured for step in side}
