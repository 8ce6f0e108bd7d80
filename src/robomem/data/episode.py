"""An episode without its images, the same whatever format it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from robomem.memory.subtask_rules import Segment, find_segments

MOST_SENSOR_NUMBERS = 4096  # a step. A wider column, such as a point cloud, is not read
_CLOCK_TOLERANCE = 1e-3  # seconds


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
        sensors: The other sensors but cameras, by name, such as `force`. Each is (T, n) float32.
        state_names: The name of each number in a state, or none if the dataset gives none.
        action_names: The same for an action.
        times: (T,) the true time of each step, if they are not 1 / `fps` apart. See `seconds`.
        labelled_by: "person" or "model" if the subtasks came from `robomem label`, or else "".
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
    sensors: Mapping[str, NDArray[np.float32]] = field(default_factory=dict)
    state_names: tuple[str, ...] = ()
    action_names: tuple[str, ...] = ()
    times: NDArray[np.float64] | None = None
    labelled_by: str = ""
    title: str = ""
    category: str = ""
    keyframes: tuple[int, ...] = ()
    decisions: tuple[MemoryDecision, ...] = ()
    requests: tuple[tuple[int, str], ...] = ()
    events: tuple[int, ...] = ()

    def __len__(self) -> int:
        return len(self.subtasks)

    def seconds(self, fps: float) -> NDArray[np.float64]:
        """Return the time of each step since the first, given the dataset's `fps`."""
        return np.arange(len(self)) / fps if self.times is None else self.times - self.times[0]

    def true_fps(self, fps: float) -> float:
        """Return the usual steps a second by its own clock, given the dataset's `fps`."""
        if self.times is None or len(self) < 2:
            return fps
        return float(1 / np.median(np.diff(self.times)))

    def with_subtasks(self, subtasks: tuple[str, ...], labelled_by: str) -> Self:
        """Return the same episode with other labels."""
        return replace(self, subtasks=subtasks, labelled_by=labelled_by)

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


def step_labels(segments: Sequence[Segment]) -> tuple[str, ...]:
    """From `Episode.segments` to `Episode.subtasks`."""
    return tuple(label for label, start, stop in segments for _ in range(start, stop))


def uneven(times: NDArray[np.float64], fps: float) -> NDArray[np.float64] | None:
    """From the time of each step to `Episode.times`, which is None for an even clock."""
    is_even = np.abs(times - np.arange(len(times)) / fps).max() <= _CLOCK_TOLERANCE
    return None if is_even else times


def later_prompts(prompts: Sequence[str]) -> tuple[tuple[int, str], ...]:
    """From the prompt at each step to `Episode.requests`."""
    return tuple((start, text) for text, start, _ in find_segments(prompts)[1:])
