"""The numbers and texts of episodes, held in memory for samples to be made of."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import PROMPT_KEY
from robomem.core.sensors import checked_sensors, is_stream, reading_of
from robomem.data.episode import Episode
from robomem.data.store.demonstration import planner_labels
from robomem.memory.subtask_rules import find_segments


class _Texts:
    """A text for each step, held as its runs."""

    def __init__(self, runs: Sequence[tuple[int, str]]) -> None:
        self._starts, self._texts = zip(*runs, strict=True)

    def at(self, step: int) -> str:
        return self._texts[bisect_right(self._starts, step) - 1]


class Rows:
    """The part of an episode that samples are made of."""

    def __init__(self, index: int, episode: Episode, fps: float, sensors: Sequence[str]) -> None:
        self.index, self.states, self.actions = index, episode.states, episode.actions
        self._fps, self._times = fps, None if episode.times is None else episode.seconds(fps)
        names = checked_sensors(sensors, episode.sensors, "Samples")
        self.sensors = {name: episode.sensors[name] for name in names}
        self.keyframes = frozenset(episode.keyframes)
        labels = {"subtask": episode.subtasks, "due_subtask": planner_labels(episode)}
        self.texts = {
            key: _Texts([(start, text) for text, start, _ in find_segments(one)])
            for key, one in labels.items()
        }
        self.texts[PROMPT_KEY] = _Texts([(0, episode.instruction), *episode.requests])
        self.features: list[NDArray[np.float32]] = []  # by look, with a row for each sample
        self.recalled: NDArray[np.int32] | None = None  # as `Recall.steps` gives them

    def __len__(self) -> int:
        return len(self.states)

    def seconds(self, step: int) -> float:
        return step / self._fps if self._times is None else float(self._times[step])

    def prompt_at(self, step: int) -> str:
        return self.texts[PROMPT_KEY].at(step)

    def reading(self, sensor: str, step: int, span: int, pads: bool = True) -> NDArray[np.float32]:
        """A sensor's reading at a step. A stream's covers `span` steps, of zeros before step 0."""
        rows = self.sensors[sensor][max(0, step + 1 - span) : step + 1]
        if pads and is_stream(sensor):
            rows = np.pad(rows, ((span - len(rows), 0), (0, 0)))
        return reading_of(sensor, rows)
