"""Playing a varied demonstration through a memory, to get the calls that a reader learns from."""

import copy
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils.checkpoint import checkpoint

from robomem.agent.planning import PLANNER_HZ
from robomem.core.sensors import reading_of
from robomem.data.readings import last_rows
from robomem.memory.settings import MemorySettings
from robomem.memory.working_memory import WorkingMemory
from robomem.models.description import StackDescription
from robomem.models.planner import as_recalled
from robomem.models.readers.tokens import Call, with_noise
from robomem.training.stack.difficulty import Difficulty
from robomem.training.stack.hindsight import Hindsight, hindsight_of
from robomem.training.stack.images import FrameFile
from robomem.training.stack.readings import sudden_frames
from robomem.training.stack.sequences import FrameSequence
from robomem.training.stack.variations import Variation, draw_variation

CHUNK_FRAMES = 256  # of a long episode: the most whose activations are kept for the backward pass
_MOST_CHUNKS_WHOLE = 3  # chunks double the time, so an episode of a few minutes is kept whole


class Example(NamedTuple):
    call: Call
    spelling: Sequence[int]  # of the subtask that is due
    target: NDArray[np.float32]  # the true forecast
    is_keyframe: NDArray[np.bool_]  # of each frame in the window but the newest
    part: int | None  # of the `Difficulty`, unless its label is borderline


@dataclass(frozen=True)
class Replayer:
    """A memory, with all that its frames carry."""

    memory: Any
    description: StackDescription
    features: Mapping[FrameSequence, NDArray[np.floating]]
    images: FrameFile | None = None  # None if the memory asks for no camera

    @property
    def settings(self) -> MemorySettings:
        return self.description.memory

    @property
    def period(self) -> int:
        """The frames from one call of the planner to the next, as by default in a run."""
        return max(1, round(self.settings.frame_hz / PLANNER_HZ))

    @property
    def is_trained(self) -> bool:
        weights = self.memory.parameters() if isinstance(self.memory, nn.Module) else ()
        return any(weight.requires_grad for weight in weights)

    @cached_property
    def difficulty(self) -> Difficulty:
        return Difficulty(self.features)

    @cached_property
    def _hindsights(self) -> dict[FrameSequence, Hindsight]:
        return {}

    def vary(self, sequence: FrameSequence, random: np.random.Generator) -> Variation:
        if sequence not in self._hindsights:
            self._hindsights[sequence] = hindsight_of(sequence, self.features[sequence])
        first = self.description.feature_size - self.description.sensor_size
        sudden = sudden_frames(self.features[sequence][:, first:])
        return draw_variation(sequence, self._hindsights[sequence], random, sudden)

    def play(self, variation: Variation, calls: Collection[int]) -> tuple[dict[int, Example], Any]:
        """Return the example at each frame of `calls`, and the memory as the episode left it.

        `calls` must lie whole periods apart.

        A gradient reaches back to the first frame. In a long episode, the activations of each chunk
        are not kept, but computed again from a copy of the memory as that chunk found it.
        """
        working, inputs = WorkingMemory(self.memory, self.settings), self._inputs(variation)
        working.reset()
        play = partial(self._play_chunk, variation, inputs, calls)
        has_graph = self.is_trained and torch.is_grad_enabled()
        is_short = len(variation) <= _MOST_CHUNKS_WHOLE * CHUNK_FRAMES
        if is_short or not has_graph or self.description.recalls == "frames":
            return play(working, range(len(variation))), self.memory

        def play_a_copy(before: WorkingMemory, frames: range) -> tuple[Any, WorkingMemory]:
            after = _copy_with_gradients(before, self.memory)
            return play(after, frames), after

        # The backward pass begins from this again, after other episodes have used the memory.
        working = _copy_with_gradients(working, self.memory)
        examples: dict[int, Example] = {}
        for start in range(0, len(variation), CHUNK_FRAMES):
            frames = range(start, min(start + CHUNK_FRAMES, len(variation)))
            more, working = checkpoint(play_a_copy, working, frames, use_reentrant=False)
            examples |= more
        return examples, working.memory

    def unroll(
        self, variations: Sequence[Variation], calls: Sequence[Sequence[int]]
    ) -> list[Example]:
        """The examples at each variation's `calls`, from one call of the memory's `unroll`."""
        inputs = [torch.as_tensor(self._inputs(variation)) for variation in variations]
        self.memory.reset()
        tokens = self.memory.unroll(nn.utils.rnn.pad_sequence(inputs, batch_first=True))
        pairs = [(row, frame) for row, frames in enumerate(calls) for frame in frames]
        chosen = tokens[tuple(torch.tensor(pairs).T)].float().unbind()
        return [
            self._example(variations[row], frame, [], recalled)
            for (row, frame), recalled in zip(pairs, chosen, strict=True)
        ]

    def _inputs(self, variation: Variation) -> Any:
        """The features that the memory is given. One that is being trained gets them with noise."""
        features = self.features[variation.sequence][variation.rows].astype(np.float32)
        if self.is_trained and self.memory.training:
            return with_noise(torch.from_numpy(features), self.description.forecast_size).numpy()
        return features

    def _play_chunk(
        self,
        variation: Variation,
        inputs: NDArray[np.float32],
        calls: Collection[int],
        working: WorkingMemory,
        frames: range,
    ) -> dict[int, Example]:
        sequence, phase, examples = variation.sequence, min(calls) % self.period, {}
        sensors = getattr(self.memory, "sensors", ())
        subtasks = [*map(self.description.grammar.say, sequence.spellings)]
        for frame in frames:
            row, prompt = variation.rows[frame], variation.prompt(frame)
            last_call = frame - 1 - (frame - 1 - phase) % self.period
            working.add(
                frame / self.settings.frame_hz,
                partial(_images_of, self.images, sequence, row) if self.images else None,
                inputs[frame],
                prompt=prompt,
                state=sequence.states[row] if sequence.states.size else None,
                subtask=subtasks[variation.said[last_call]] * (last_call >= 0),
                sensors={name: _reading(variation, frame, name) for name in sensors},
            )
            if frame % self.period != phase:
                continue
            recalled = working.recall(prompt)
            if frame in calls and isinstance(recalled, list):
                numbers = [kept.number for kept in recalled]
                examples[frame] = self._example(variation, frame, numbers, None)
            elif frame in calls:
                examples[frame] = self._example(variation, frame, [], as_recalled(recalled))
            if self.settings.takes_nominations:
                for recent in list(working.window)[:-1]:
                    if variation.is_nominated[recent.number]:
                        recent.nominated += 1
        return examples

    def _example(
        self, variation: Variation, frame: int, kept: list[int], memory: Tensor | str | None
    ) -> Example:
        first, sequence = max(0, frame + 1 - self.settings.window_length), variation.sequence
        shown = np.array([*kept, *range(first, frame + 1)])
        rows, ages = variation.rows[shown], (frame - shown) / self.settings.frame_hz
        # A stall must not move what is due at a set time after a recalled frame.
        elapsed = sequence.seconds[rows[-1]] - sequence.seconds[rows[: len(kept)]]
        ages[: len(kept)] = np.maximum(elapsed, ages[len(kept)] + 1 / self.settings.frame_hz)
        features, stage = self.features[sequence][rows], variation.stages[frame]
        call = Call(variation.prompt(frame), features, ages, frame + 1 - first, memory)
        is_keyframe = variation.is_keyframe[first:frame]
        part = None if variation.is_borderline(frame) else self.difficulty.part(variation, frame)
        return Example(call, sequence.spellings[stage], sequence.targets[stage], is_keyframe, part)


def _images_of(images: FrameFile, sequence: FrameSequence, row: int) -> dict[str, Any]:
    views = images.read(sequence.source, slice(row, row + 1))
    return {camera: pixels[0] for camera, pixels in views.items()}


def _reading(variation: Variation, frame: int, sensor: str) -> Any:
    """What a sensor read since the frame before."""
    steps, rows = variation.sequence.steps, variation.rows
    step = steps[rows[frame]]
    since = min(step, steps[rows[frame - 1]] + 1) if frame else 0
    return reading_of(sensor, last_rows(variation.sequence.sensors, sensor, step, step + 1 - since))


class _CloningTensors(TorchFunctionMode):
    """Under this mode, a deep copy of a tensor stays joined to the original's gradient."""

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, arguments: Any = (), keywords: Any = None
    ) -> Any:
        if function is Tensor.__deepcopy__:
            return arguments[0].clone()
        return function(*arguments, **(keywords or {}))


def _copy_with_gradients(working: WorkingMemory, memory: nn.Module) -> WorkingMemory:
    """A copy that shares the memory's weights."""
    with _CloningTensors():
        return copy.deepcopy(working, {id(weight): weight for weight in memory.parameters()})
