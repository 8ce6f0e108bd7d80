"""The numbers and texts of episodes, held in memory for samples to be made of."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from robomem.core.conventions import PROMPT_KEY
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode
from robomem.data.samples.recall import Recall
from robomem.data.store.demonstration import planner_labels
from robomem.memory.subtask_rules import find_segments


class _Texts:
    """A text for each step, held as its runs."""

    def __init__(self, runs: Sequence[tuple[int, str]]) -> None:
        self._starts, self._texts = zip(*runs, strict=True)

    def at(self, step: int) -> str:
        return self._texts[bisect_right(self._starts, step) - 1]


@dataclass(frozen=True)
class Rows:
    """The part of an episode that samples are made of."""

    index: int
    states: NDArray[np.float32]
    actions: NDArray[np.float32]
    texts: dict[str, _Texts]
    keyframes: frozenset[int]
    recalled: NDArray[np.int32] | None


def read_rows(dataset: Dataset, indices: Sequence[int], recall: Recall | None) -> list[Rows]:
    console, episodes = Console(stderr=True), []
    quiet = not (console.is_terminal or console.is_jupyter)
    for index in track(indices, "Reading", console=console, transient=True, disable=quiet):
        episode, index = dataset[index], int(index) % len(dataset)
        recalled = recall.steps(index, episode) if recall else None
        keyframes = frozenset(episode.keyframes)
        episodes.append(
            Rows(index, episode.states, episode.actions, _texts(episode), keyframes, recalled)
        )
    return episodes


def _texts(episode: Episode) -> dict[str, _Texts]:
    labels = {"subtask": episode.subtasks, "due_subtask": planner_labels(episode)}
    runs = {
        key: [(start, text) for text, start, _ in find_segments(one)] for key, one in labels.items()
    }
    runs[PROMPT_KEY] = [(0, episode.instruction), *episode.requests]
    return {key: _Texts(one) for key, one in runs.items()}
