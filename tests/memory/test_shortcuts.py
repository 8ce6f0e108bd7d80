import random

import numpy as np
import pytest

from robomem.core.errors import InputError
from robomem.memory import shortcuts
from robomem.memory.settings import MemorySettings
from robomem.memory.working_memory import WorkingMemory


def recalled(memory, patches):
    """Each frame is black but for a white patch of so many rows."""
    working = WorkingMemory(memory, MemorySettings(strategy="a:b", capacity=None, window=2))
    working.reset()
    for number, rows in enumerate(patches):
        image = np.zeros((32, 32, 3), np.uint8)
        image[:rows] = 255
        working.add(number / 2, {"scene": image}, None)
    return [frame.number for frame in working.recall("")]


@pytest.mark.parametrize(
    ("memory", "numbers"),
    [
        (shortcuts.FirstFrames(2), [0, 1]),
        (shortcuts.LastFrames(2), [8, 9]),
        (shortcuts.MostChanged(2), [6, 8]),
        (shortcuts.FirstEvents(2), [2, 7]),
        (shortcuts.Everything(None), list(range(10))),
    ],
)
def test_each_keeps_the_frames_that_its_name_says(memory, numbers):
    assert recalled(memory, [0, 4, 4, 0, 0, 0, 9, 9, 0, 0, 0, 0]) == numbers


def test_random_frames_are_uniform_over_the_episode():
    random.seed(0)
    kept = [n for _ in range(500) for n in recalled(shortcuts.RandomFrames(3), [0] * 12)]
    assert np.bincount(kept) == pytest.approx([500 * 3 / 12] * 10, rel=0.25)


def test_a_capacity_that_would_be_ignored_is_refused():
    with pytest.raises(InputError, match="no capacity"):
        shortcuts.Everything(8)
