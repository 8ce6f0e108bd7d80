"""What left a planner's memory, when, and in favour of what. Any memory's trace tells it."""

from bisect import bisect_left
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
    """Every one, in order.

    A frame is not recalled while it is in the window. So where fewer frames enter than leave, the
    room went to recent ones, which are known by being recalled as soon as they leave the window.
    """
    changes = [two for two in pairwise(trace.calls) if two[0].keyframes != two[1].keyframes]
    admitted = {
        frame for earlier, call in changes for frame in set(earlier.window) & set(call.keyframes)
    }
    losses, found, credited = _losses(trace), [], set[int]()
    for earlier, call in changes:
        before, now = set(earlier.keyframes), set(call.keyframes)
        left, entered = before - now, now - before - credited
        credited -= now
        if not left:
            continue
        waiting = sorted(admitted.intersection(call.window) - credited - now, reverse=True)
        early = set(waiting[: max(len(left) - len(entered), 0)])
        credited |= early
        entered |= early
        needed = [
            piece for one in trace.decisions if one.step > earlier.step for piece in one.evidence
        ]
        evidence = frozenset(
            frame for frame in left | entered if any(piece.shown_in(frame) for piece in needed)
        )
        out, into = (sorted(side & evidence) + sorted(side - evidence) for side in (left, entered))
        found.append(Eviction(call.step, out, into, evidence, losses.get(call.step, [])))
    return found


def _losses(trace: Trace) -> dict[int, list[str]]:
    """By the step of the last call that let go of each piece that a decision then lacked."""
    losses: dict[int, list[str]] = {}
    for decision in trace.decisions:
        deciding = bisect_left(trace.calls, decision.step, key=lambda call: call.step)
        for piece in decision.evidence:
            for later, call in pairwise(reversed(trace.calls[: deciding + 1])):
                if any(map(piece.shown_in, (*later.keyframes, *later.window))):
                    break
                if any(map(piece.shown_in, call.keyframes)):
                    losses.setdefault(later.step, []).append(piece.name)
                    break
    return {step: list(dict.fromkeys(names)) for step, names in losses.items()}


def worth_listing(every: list[Eviction]) -> list[Eviction]:
    """A pageful, in order: those that lost evidence, and an even sample of the others."""
    listed = [one for one in every if one.lost][:_MOST_LISTED]
    others = [one for one in every if not one.lost]
    count = min(_MOST_LISTED - len(listed), len(others))
    listed += [others[number * len(others) // count] for number in range(count)]
    return sorted(listed, key=lambda one: one.step)


def pictured_steps(listed: list[Eviction]) -> set[int]:
    return {step for one in listed for side in one.pictured for step in side}
