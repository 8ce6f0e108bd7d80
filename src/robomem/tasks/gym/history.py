"""An episode so far, as its seed and actions. Replay is exact, so that is all of its state."""

from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class SavedState:
    """What `TaskEnv.save_state` returns. Equal actions in a row are kept once, with their count."""

    setting: str  # the task and the conditions, as JSON
    seed: int
    options: Mapping[str, int]
    _numbers: array = field(default_factory=lambda: array("f"), repr=False)
    _repeats: array = field(default_factory=lambda: array("L"), repr=False)

    def add(self, action: list[float] | None) -> None:
        """Note a step. None means the same action as before."""
        if action is None:
            self._repeats[-1] += 1
        else:
            self._numbers.fromlist(action)
            self._repeats.append(1)

    def copy(self) -> "SavedState":
        return replace(self, _numbers=self._numbers[:], _repeats=self._repeats[:])

    def actions(self, size: int) -> Iterator[NDArray[np.float32]]:
        rows = np.array(self._numbers, np.float32).reshape(-1, size)
        return (row for row, count in zip(rows, self._repeats, strict=True) for _ in range(count))
