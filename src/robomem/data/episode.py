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
    """One episode of `len(episode)` steps, without its images, which `Dataset.frames` gives.

    Row t of each array is the observation at step t, or the action that follows it. An array that
    the dataset lacks has no columns.

    Attributes:
        task: The task's id. Another tool's LeRobot dataset gives its task index.
        seed: The seed, or the episode's number in a dataset that records none.
        instruction: The whole task, as it is asked at the first step.
        subtasks: The label of each step, or "" where there is none.
        states: (T, n) float32. In the simulator each arm has 8 numbers: the hand's position in
            metres, its rotation vector in radians, and the two finger positions in metres.
        actions: (T, m) float32. In the simulator each arm has 7 numbers from -1 to 1: a move, a
            turn and the gripper command.
        joints: (T, k) float32 joint angles, in radians.
        title: The task's title, or "".
        category: The task's category, or "".
        keyframes: The steps that the dataset marks, ascending.
        decisions: The subtasks that need memory, with their evidence. Only a store has them.
        requests: Each later prompt as `(step, text)`, in a task that asks more than once.
        events: The steps that show what a demonstrator did.
    """

    task: str
    seed: int
    instruction: str
    subtasks: tuple[str, ...]
    states: NDArray[np.float32]
    actions: NDArray[np.float32]
    joints: NDArray[np.float32]
    title: str = ""
    category: str = ""
    keyframes: tuple[int, ...] = ()
    decisions: tuple[MemoryDecision, ...] = ()
    requests: tuple[tuple[int, str], ...] = ()
    events: tuple[int, ...] = ()

    def __len__(self) -> int:
        return len(self.subtasks)

    def prompt_at(self, step: int) -> str:
        """Return the instruction, or the latest request that had come by `step`."""
        return [self.instruction, *(text for start, text in self.requests if start <= step)][-1]

    @property
    def prompts(self) -> list[str]:
        """The instruction and the later requests, each once."""
        return list(dict.fromkeys([self.instruction, *(text for _, text in self.requests)]))

    @property
    def name(self) -> str:
        """Words for messages, such as "task 4, seed 100"."""
        return f"task {self.task}, seed {self.seed}"

    @property
    def segments(self) -> list[Segment]:
        """The runs of one subtask, each as `(label, start, stop)` with `stop` excluded."""
        return find_segments(self.subtasks)


def later_prompts(prompts: Sequence[str]) -> tuple[tuple[int, str], ...]:
    """From the prompt at each step to `Episode.requests`."""
    return tuple((start, text) for text, start, _ in find_segments(prompts)[1:])
