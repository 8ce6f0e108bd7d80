"""The compact planner's training examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from robomem.core.planning import Context
from robomem.models.compact.network import Features
from robomem.training.calls import MemoryFeed, TrainingCall, draw_calls
from robomem.training.labelled_episode import LabelledEpisode
from robomem.training.recipes import CompactRecipe

_BATCHES_SORTED_TOGETHER = 3  # by length, which saves padding


@dataclass(frozen=True)
class Example:
    """Each array has a row for each frame of the context."""

    instruction: str
    context: Context[Features]
    subtasks: NDArray[np.int64]
    is_asked: NDArray[np.bool_]  # the frame's subtask answers this instruction, not an earlier one
    to_nominate: NDArray[np.bool_]
    next_features: Features  # of the frame that follows in the episode
    has_next: NDArray[np.bool_]


class ExampleBatches:
    def __init__(
        self,
        episodes: Sequence[LabelledEpisode],
        features: Sequence[Features],
        subtasks: Sequence[str],
        recipe: CompactRecipe,
        feed: MemoryFeed | None = None,
    ) -> None:
        self._episodes, self._features, self._recipe = episodes, features, recipe
        self._feed = feed
        numbers = {subtask: number for number, subtask in enumerate(subtasks)}
        self._labels = [np.array([numbers[text] for text in one.subtasks]) for one in episodes]

    def __call__(self, random: np.random.Generator, count: int) -> Iterator[list[Example]]:
        size = self._recipe.planner.batch_size
        drawn = draw_calls(self._episodes, self._recipe, random, count * size, self._feed)
        for start in range(0, len(drawn), _BATCHES_SORTED_TOGETHER * size):
            group = drawn[start : start + _BATCHES_SORTED_TOGETHER * size]
            group.sort(key=lambda call: len(call.context.keyframes))
            for part in random.permutation(len(group) // size):
                yield [self._example(one, random) for one in group[part * size :][:size]]

    def _example(self, call: TrainingCall, random: np.random.Generator) -> Example:
        episode, features = self._episodes[call.episode], self._features[call.episode]
        frames = np.array([*call.context.keyframes, *call.context.window])
        noise = random.standard_normal((len(frames), *features.shape[1:]), np.float32)
        seen = list(features[frames] + np.float32(self._recipe.feature_noise) * noise)
        kept, prompt = len(call.context.keyframes), episode.prompts[frames[-1]]
        return Example(
            instruction=prompt,
            is_asked=np.array([episode.prompts[frame] == prompt for frame in frames]),
            context=Context(seen[:kept], seen[kept:], call.context.said),
            subtasks=self._labels[call.episode][frames],
            # Of a frozen view, only the last copy is nominated.
            to_nominate=episode.to_nominate[frames] & (frames != np.append(frames[1:], -1)),
            next_features=features[np.minimum(frames + 1, len(episode) - 1)],
            has_next=frames + 1 < len(episode),
        )
