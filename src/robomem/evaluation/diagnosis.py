"""What a planner's failed episode is put down to."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import dropwhile
from typing import Literal

from pydantic import BaseModel

from robomem.agent.planner_session import PlannerCall
from robomem.core.errors import InputError
from robomem.core.protocols import Vocabulary
from robomem.core.subtask import Subtask
from robomem.data.episode import MemoryDecision

Cause = Literal[
    "not stored",
    "stored but misread",
    "not remembered",
    "absence missed",
    "present misread",
    "cannot say",
    "execution",
]
CAUSES: dict[Cause, str] = {
    "not stored": "A memory decision was wrong, and no frame shown has some of its evidence.",
    "stored but misread": "A memory decision was wrong, although the frames shown decide it.",
    "not remembered": "A memory decision was wrong. Its memory is tokens, text or its own state.",
    "absence missed": "A memory decision was wrong. What decides it is that nothing has happened.",
    "present misread": "A subtask that the present view decides was wrong.",
    "cannot say": "The subtask that was due is not among those that the planner can say.",
    "execution": "The subtask was right, and was not carried out.",
}


class Diagnosis(BaseModel):
    cause: Cause
    step: int
    explanation: str


def missing_evidence(decision: MemoryDecision, call: PlannerCall) -> list[str]:
    """The pieces of a decision's evidence that no frame of the call's context shows."""
    frames = [*call.keyframes, *call.window]
    names = Counter(one.name for one in decision.evidence if not any(map(one.shown_in, frames)))
    return [name if count == 1 else f"{name} ({count} times)" for name, count in names.items()]


def cannot_say(vocabulary: Vocabulary, subtasks: Collection[str]) -> list[str]:
    """Those of `subtasks` whose motion is not in a vocabulary. An empty one allows any."""
    if callable(vocabulary):
        return [one for one in subtasks if not vocabulary(one)]
    sayable = set(map(_motion, vocabulary))
    return [one for one in subtasks if sayable and _motion(one) not in sayable]


def diagnose(
    calls: Sequence[PlannerCall],
    needed: Sequence[str],
    previous: str,
    decision: MemoryDecision | None,
    vocabulary: Vocabulary = (),
) -> Diagnosis:
    """Explain a failure from the calls made since the last subtask that succeeded, `previous`.

    `needed` is what the oracle said over the same time, in turn. A reply that is early, or late
    with `previous`, is no mistake, unless the planner never moves on or goes back to it.
    """
    if not calls:
        explanation = "The episode ended before the planner's first reply."
        return Diagnosis(cause="execution", step=0, explanation=explanation)
    due, right = _motion(needed[-1]), {*needed} - {previous} | {needed[-1]}
    moved_on = dropwhile(lambda call: call.subtask == previous, calls)
    wrong = [call for call in moved_on if call.subtask not in right]
    if not wrong and _motion(calls[-1].subtask) == due:
        explanation = f"The planner rightly asked for '{calls[-1].subtask}', and it was not done."
        return Diagnosis(cause="execution", step=calls[-1].step, explanation=explanation)

    last = (wrong or calls)[-1]
    call = next((one for one in wrong if one.subtask == last.subtask), last)
    cause: Cause
    if cannot_say(vocabulary, needed[-1:]):
        cause, why = "cannot say", "It cannot say that"
    else:
        cause, why = _cause_of_wrong_reply(call, decision)
    said = "gave no readable reply" if call.bad_reply else f"said '{call.subtask}'"
    explanation = f"The planner {said} when '{needed[-1]}' was due. {why}."
    return Diagnosis(cause=cause, step=call.step, explanation=explanation)


def _cause_of_wrong_reply(call: PlannerCall, decision: MemoryDecision | None) -> tuple[Cause, str]:
    if decision is None:
        return "present misread", "The present view decides this subtask"
    if not decision.evidence:
        return "absence missed", "What decides it is that something has not happened yet"
    if not call.shows_only_frames:
        evidence = "; ".join(dict.fromkeys(piece.name for piece in decision.evidence))
        return "not remembered", f"It had to remember: {evidence}"
    if missing := missing_evidence(decision, call):
        return "not stored", f"No frame that it held shows: {'; '.join(missing)}"
    return "stored but misread", "Its frames hold the evidence"


def _motion(text: str) -> str:
    try:
        return str(Subtask.parse(text).motion)
    except InputError:
        return text
