"""A memory that keeps a frame if it is unlike all that it holds.

robomem eval --planner uniform --memory examples/novelty_memory.py:NoveltyMemory \
    --tasks 2,12 --episodes 5 --out runs/novelty
"""

import numpy as np

import robomem


class NoveltyMemory:
    def __init__(self, capacity: int, threshold: float = 5.0) -> None:
        self.capacity, self.threshold = capacity, threshold

    def reset(self) -> None:
        self.kept: list[robomem.Frame] = []

    def add(self, frame: robomem.Frame) -> None:
        if all(np.linalg.norm(frame.features - old.features) > self.threshold for old in self.kept):
            self.kept.append(frame)
        if len(self.kept) > self.capacity:
            del self.kept[len(self.kept) // 2]  # so that the start and the recent past both stay

    def recall(self, prompt: str) -> list[robomem.Frame]:
        return self.kept
