"""A dataset whose every frame says which episode, camera and step it is, and which way is up."""

import numpy as np

from robomem.data import Dataset, Episode

LABELS = ("pick butter", "place butter in top drawer", "rest")


class SyntheticDataset(Dataset):
    cameras = ("scene", "wrist")
    fps = 20

    def __init__(self, root, episodes=3, steps=8, side=64, labels=LABELS):
        super().__init__(root)
        self.count, self.steps, self.side, self.labels = episodes, steps, side, labels

    @property
    def episode_tasks(self):
        return ["4" if index < 2 else "12" for index in range(self.count)]

    def episode(self, index):
        subtasks = tuple(label for label in self.labels for _ in range(self.steps + index % 3))
        rng = np.random.default_rng(index)
        return Episode(
            task=self.episode_tasks[index],
            seed=100 + index,
            instruction=f"Put the crème away, {index % 2} times.",
            subtasks=subtasks,
            states=rng.random((len(subtasks), 8), np.float32),
            actions=rng.random((len(subtasks), 7), np.float32),
            joints=rng.random((len(subtasks), 7), np.float32),
            sensors={"force": rng.random((len(subtasks), 6), np.float32)},
            title="Butter, in a drawer",
            category="occlusion",
            keyframes=(2, self.steps + 3),
        )

    def _frames(self, index, camera, steps):
        half = self.side // 2
        for step in steps:
            image = np.zeros((self.side, self.side, 3), np.uint8)
            image[:half, :half] = 220, 30, 30
            image[:half, half:] = (10 + 9 * step) % 256
            image[half:, :half] = (40 + 60 * index) % 256
            image[half:, half:] = 200 if camera == "wrist" else 60
            yield image


def write_all(writer):
    for index in range(len(writer.dataset)):
        writer.add(index)
    for number in reversed(range(len(writer.dataset))):
        writer.write(number)
    writer.finish()
    return writer.out


def quadrants(image):
    """The colour at the middle of each quadrant, which lossy codecs keep."""
    height, width = image.shape[:2]
    return np.asarray(image)[height // 4 :: height // 2, width // 4 :: width // 2].astype(int)


def assert_same_frames(frames, expected):
    for frame, original in zip(frames, expected, strict=True):
        np.testing.assert_allclose(quadrants(frame), quadrants(original), atol=4)


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
