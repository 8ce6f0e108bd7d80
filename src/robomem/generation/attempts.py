"""The record of each attempt at a demonstration, and the totals of many."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from pydantic import BaseModel


class Attempt(BaseModel):
    """A line of a store's episodes.jsonl."""

    task: str
    seed: int
    outcome: str
    reason: str
    steps: int
    segments: int
    picks: int
    held_at_first_try: int
    held: int
    cpu_seconds: float
    # Since the line before, so that the lines add up to the time of all runs.
    wall_seconds: float = 0.0

    @property
    def success(self) -> bool:
        return self.outcome == "success"


def totals(attempts: Collection[Attempt]) -> dict[str, Any]:
    """Rates are percentages. Grasps count in failed attempts too; steps and segments do not."""
    kept = [attempt for attempt in attempts if attempt.success]
    picks = sum(attempt.picks for attempt in attempts)
    return {
        "episodes": len(kept),
        "attempts": len(attempts),
        "success_rate": _percent(len(kept), len(attempts)),
        "failures": dict(Counter(attempt.outcome for attempt in attempts if not attempt.success)),
        "picks": picks,
        "grasp_rate_first_try": _percent(sum(a.held_at_first_try for a in attempts), picks),
        "grasp_rate_after_retries": _percent(sum(a.held for a in attempts), picks),
        "steps": sum(attempt.steps for attempt in kept),
        "segments": sum(attempt.segments for attempt in kept),
        "cpu_seconds": round(sum(attempt.cpu_seconds for attempt in attempts), 1),
        "wall_seconds": round(sum(attempt.wall_seconds for attempt in attempts), 1),
    }


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 2) if whole else None
