"""An episode without its images, the same whatever format it came from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from robomem.memory.subtask_rules import Segment, find_segments


@dataclass(frozen=True)
class Evidence:
    """One thing that a decision depends on, and the `[start, stop)` steps at which it was seen."""

    name: str
    visible: tuple[tuple[int, int], ...]

    def shown_in(self, step: int) -> bool:
        return any(start <= step < stop for start, stop in self.visible)


@dataclass(frozen=True)
class MemoryDecision:
    """A subtask that fell due at `step`, and that the view at that step does not determine."""

    step: int
    subtask: str
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Episode:
    """Row t of each array is the observation at step t, or the action that follows it.

    An array that the dataset lacks has no columns, and a step with no label has the subtask "".
    """

    task: str
    seed: int  # the episode's number, in a dataset that records no seeds
    instruction: str
    subtasks: tuple[str, ...]
    states: NDArray[np.float32]
    actions: NDArray[np.float32]
    joints: NDArray[np.float32]
    title: str = ""
    category: str = ""
    keyframes: tuple[int, ...] = ()
    decisions: tuple[MemoryDecision, ...] = ()
    requests: tuple[tuple[int, str], ...] = ()  # each later prompt, and the step that it came at
    events: tuple[int, ...] = ()  # steps that show what a demonstrator did

    def __len__(self) -> int:
        return len(self.subtasks)

    def prompt_at(self, step: int) -> str:
        return [self.instruction, *(text for start, text in self.requests if start <= step)][-1]

    @property
    def prompts(self) -> list[str]:
        return list(dict.fromkeys([self.instruction, *(text for _, text in self.requests)]))

    @property
    def name(self) -> str:
        return f"task {self.task}, seed {self.seed}"

    @property
    def segments(self) -> list[Segment]:
        return find_segments(self.subtasks)


def later_prompts(prompts: Sequence[str]) -> tuple[tuple[int, str], ...]:
    """From the prompt at each step to `Episode.requests`."""
    return tuple((start, text) for text, start, _ in find_segments(prompts)[1:])
