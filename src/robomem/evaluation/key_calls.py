"""The calls of an episode that are worth a closer look, and the frames to show of each."""

from dataclasses import dataclass

from robomem.agent.planner_session import PlannerCall
from robomem.data.episode import MemoryDecision
from robomem.evaluation.diagnosis import missing_evidence
from robomem.evaluation.traces import Trace

_MOST_FRAMES = 40  # of a call
_FRAMES_OF_A_PIECE = 2  # of evidence, that are never left out


@dataclass(frozen=True)
class KeyCall:
    """One at a memory decision, or the one that a failure is put on."""

    call: PlannerCall
    due: str
    missing: list[str]
    frames: list[tuple[int, bool]]  # each step, and whether it holds evidence
    left_out: int  # how many more frames the planner was shown


def key_calls(trace: Trace) -> list[KeyCall]:
    decisions: dict[int, MemoryDecision | None] = {}
    if trace.diagnosis:
        decisions[trace.diagnosis.step] = None
    for decision in trace.decisions if trace.calls else ():
        later = (call.step for call in trace.calls if call.step >= decision.step)
        decisions[next(later, trace.calls[-1].step)] = decision
    calls = (call for call in trace.calls if call.step in decisions)
    return [_describe(call, decisions[call.step], trace) for call in calls]


def _describe(call: PlannerCall, decision: MemoryDecision | None, trace: Trace) -> KeyCall:
    evidence = decision.evidence if decision else ()
    shown = steps = [*call.keyframes, *call.window]
    if len(shown) > _MOST_FRAMES:
        telling = (list(filter(piece.shown_in, shown))[:_FRAMES_OF_A_PIECE] for piece in evidence)
        spaced = shown[:: -(len(shown) // (_MOST_FRAMES // 2))]
        steps = sorted({*spaced}.union(*telling))
    needed = next((label for label, _, stop in trace.needed if call.step < stop), "")
    return KeyCall(
        call=call,
        due=decision.subtask if decision else needed,
        missing=missing_evidence(decision, call) if decision and call.shows_only_frames else [],
        frames=[(step, any(piece.shown_in(step) for piece in evidence)) for step in steps],
        left_out=len(shown) - len(steps),
    )
