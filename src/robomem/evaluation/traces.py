"""What a learned planner held and said during an episode, and what a failure is put down to."""

from collections import Counter
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from robomem.core.conventions import Array
from robomem.core.files import write_text
from robomem.core.json_files import JsonFile
from robomem.core.subtask import WAIT
from robomem.data.episode import Evidence, MemoryDecision
from robomem.evaluation.results import EpisodeResult, Run
from robomem.memory.subtask_rules import Segment, find_segments
from robomem.policies.controller import Controller
from robomem.policies.dual_system import DualSystem, PromptedPolicy
from robomem.policies.loop import PlannerCall
from robomem.policies.planners import LearnedPlanner
from robomem.tasks.env import TaskEnv
from robomem.tasks.evidence import find_evidence

Cause = Literal["not stored", "stored but misread", "execution"]


class Diagnosis(BaseModel):
    cause: Cause
    step: int
    explanation: str


class Trace(JsonFile):
    calls: list[PlannerCall]
    needed: list[Segment]  # what the oracle would have said
    decisions: list[MemoryDecision]
    diagnosis: Diagnosis | None = None  # of a failure

    def save(self, path: Path) -> None:
        write_text(path, self.model_dump_json())


def trace_path(run: Run, result: EpisodeResult) -> Path:
    return run.path / "traces" / f"task{result.task}-seed{result.seed}.json"


def missing_evidence(decision: MemoryDecision, call: PlannerCall) -> list[str]:
    """The pieces of a decision's evidence that no frame of the call's context shows."""
    frames = [*call.keyframes, *call.window]
    names = Counter(one.name for one in decision.evidence if not any(map(one.shown_in, frames)))
    return [name if count == 1 else f"{name} ({count} times)" for name, count in names.items()]


class Tracer:
    """A controller that notes the true state beside a learned planner, which sees none of it."""

    def __init__(self, policy: DualSystem | PromptedPolicy, planner: LearnedPlanner) -> None:
        self._policy, self._planner = policy, planner

    @property
    def subtask(self) -> str:
        return self._policy.subtask

    def reset(self, env: TaskEnv, seed: int) -> None:
        self._env = env
        self._snapshots: list[Array] = []
        self._positions: list[int] = []
        self._needed: list[str] = []
        self._steps_on_plan = self._steps_unspoilt = 0
        self._policy.reset(env, seed)

    def act(self) -> Array:
        self._snapshots.append(self._env.sim.snapshot())
        self._positions.append(self._env.scorer.position)
        self._needed.append(str(self._env.next_subtask()))
        self._steps_on_plan += self._env.scorer.is_on_plan
        self._steps_unspoilt += not self._env.scorer.has_erred
        return self._policy.act()

    def close(self) -> None:
        self._policy.close()

    def trace(self, result: EpisodeResult) -> Trace:
        """Describe the episode that has just ended."""
        decisions, calls, diagnosis = self._decisions_reached(), self._planner.calls, None
        if not result.success:
            end = self._steps_unspoilt  # where mistakes are forgiven, the first is explained
            position, until = self._positions[end - 1], [one for one in calls if one.step < end]
            diagnosis = diagnose(
                [call for call in until if self._positions[call.step] == position] or until[-1:],
                self._needed[:end],
                str(self._env.scorer.done[position - 1] if position else WAIT),
                decisions.get(position),
            )
        return Trace(
            calls=calls,
            needed=find_segments(self._needed),
            decisions=list(decisions.values()),
            diagnosis=diagnosis,
        )

    def _decisions_reached(self) -> dict[int, MemoryDecision]:
        env, whole = self._env, self._env.episode
        positions = self._positions[: self._steps_on_plan]
        # `find_evidence` expects every decision of the episode to have fallen due.
        reached = tuple(position for position in whole.decisions if position in positions)
        env.episode = replace(whole, decisions=reached)
        found = find_evidence(env, self._snapshots, positions)
        env.episode = whole
        return {
            one.position: MemoryDecision(
                one.step,
                str(whole.plan[one.position]),
                tuple(Evidence(piece.name, piece.visible) for piece in one.pieces),
            )
            for one in found
        }


def tracer_for(policy: Controller) -> Tracer | None:
    if isinstance(policy, DualSystem | PromptedPolicy) and isinstance(
        policy.planner, LearnedPlanner
    ):
        return Tracer(policy, policy.planner)
    return None


def diagnose(
    calls: list[PlannerCall], needed: list[str], previous: str, decision: MemoryDecision | None
) -> Diagnosis:
    """Explain a failure from the calls made since the last subtask that succeeded, `previous`.

    `needed` is the oracle's subtask at each step. A reply that is early, or late with `previous`,
    is no mistake, unless the planner never moves on or goes back to it.
    """
    if not calls:
        explanation = "The episode ended before the planner's first reply."
        return Diagnosis(cause="execution", step=len(needed), explanation=explanation)
    right = set(needed[calls[0].step :]) - {previous} | {needed[-1]}
    moved_on = dropwhile(lambda call: call.subtask == previous, calls)
    wrong = [call for call in moved_on if call.subtask not in right]
    if not wrong and calls[-1].subtask == needed[-1]:
        explanation = f"The planner rightly asked for '{calls[-1].subtask}', and it was not done."
        return Diagnosis(cause="execution", step=calls[-1].step, explanation=explanation)

    last = (wrong or calls)[-1]
    call = next((one for one in wrong if one.subtask == last.subtask), last)
    said = f"The planner said '{call.subtask}' when '{needed[-1]}' was due"
    if decision and (missing := missing_evidence(decision, call)):
        explanation = f"{said}. No frame that it held shows: {'; '.join(missing)}."
        return Diagnosis(cause="not stored", step=call.step, explanation=explanation)
    if decision is None:
        held = "The present view decides this subtask"
    elif decision.evidence:
        held = "Its frames hold the evidence"
    else:
        held = "What decides it is that something has not happened yet"
    return Diagnosis(cause="stored but misread", step=call.step, explanation=f"{said}. {held}.")
