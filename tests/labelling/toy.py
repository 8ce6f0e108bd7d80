"""A toy robot with three joints and one camera, which handles colours in any order.

Each subtask has the same motion, so only the picture tells which it is.
"""

import hashlib

import numpy as np
from data.synthetic import write_all

from robomem.data import Dataset, Episode
from robomem.data.keyframes import stored_keyframes
from robomem.data.lerobot.writer import LeRobotWriter

COLOURS = {"red": (220, 40, 40), "green": (40, 220, 40), "blue": (40, 40, 220), "pale": (250,) * 3}
PROMPT = "<img src=x onerror=alert(1)> Sort & stack"
# The third episode has another order, the fourth another number, and the last a new subtask.
PLANS = [
    "red green blue",
    "green red blue",
    "blue green red",
    "red blue red green blue",
    "green",
    "red green blue",
    "red pale blue",
]


class Toy(Dataset):
    cameras, fps = ("top",), 10

    def __init__(self, root, labelled=(), tasks="aaaaaaa"):
        super().__init__(root)
        self._labelled, self._tasks = labelled, list(tasks)

    @property
    def episode_tasks(self):
        return self._tasks

    def episode(self, index):
        labels, phases = truth(index), _phases(index)
        states = np.stack([np.sin(np.pi * phases), phases * (1 - phases) ** 2, phases > 0.5], 1)
        states += np.random.default_rng(index).normal(0, 0.01, states.shape)
        return Episode(
            task=self._tasks[index],
            seed=index,
            instruction=PROMPT,
            subtasks=labels if index in self._labelled else ("",) * len(labels),
            states=np.float32(states),
            actions=np.float32(states[:, :2]),
            joints=np.zeros((len(labels), 0), np.float32),
        )

    def _frames(self, index, camera, steps):
        labels, phases = truth(index), _phases(index)
        for step in steps:
            image, left = np.full((32, 48, 3), 90, np.uint8), int(30 * phases[step])
            image[8:24, left : left + 16] = COLOURS[labels[step]]
            yield image


def truth(index):
    return tuple(np.repeat(PLANS[index].split(), _lengths(index)).tolist())


def marks(index):
    starts = np.cumsum([0, *_lengths(index)]).tolist()
    return dict(zip(starts, PLANS[index].split(), strict=False))


def write_toy(folder, **options):
    return write_all(LeRobotWriter(Toy(folder, **options), folder, [], stored_keyframes, "h264"))


def digest(folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return [(path, hashlib.sha256(path.read_bytes()).digest()) for path in files]


def _lengths(index):
    return np.random.default_rng(index).integers(24, 48, len(PLANS[index].split()))


def _phases(index):
    return np.concatenate([np.arange(length) / length for length in _lengths(index)])
