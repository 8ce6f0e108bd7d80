"""Shuffled training samples a second on one core, with both cameras at 96 pixels.

    python benchmarks/samples.py [--store FOLDER] [--samples 2000]

The store has one episode of each of the arena's 26 tasks, and is made if it is not there. Time is
this process's CPU time, once every scene is compiled. No sample reuses what an earlier one read.
"""

import argparse
import os
import resource
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import robomem
from robomem.data import Samples, open_dataset
from robomem.tasks.env import TaskEnv

IMAGE_SIZE, CHUNK, CACHED_EVERY = 96, 10, 10


def rate(read: Callable[[int], object], numbers: np.ndarray) -> float:
    start = time.process_time()
    for number in numbers.tolist():
        read(number)
    return len(numbers) / (time.process_time() - start)


def sample_rate(store: Path, count: int, split: str | None = None, **options: Any) -> float:
    samples = Samples(open_dataset(store, IMAGE_SIZE, split=split), chunk=CHUNK, **options)
    for number in range(0, len(samples), len(samples) // 200):  # compiles, and fills any cache
        samples[number]
    shuffled = np.random.default_rng(0).permutation(len(samples))[:count]
    measured = rate(samples.__getitem__, shuffled)
    samples.dataset.close()
    return measured


def plain_rate(store: Path, count: int) -> float:
    """The same through `Dataset` alone, which keeps one scene at a time."""
    dataset, random = open_dataset(store, IMAGE_SIZE), np.random.default_rng(0)

    def read(index: int) -> None:
        step = int(random.integers(len(dataset[index])))
        for camera in dataset.cameras:
            next(dataset.frames(index, camera, [step]))

    return rate(read, random.integers(len(dataset), size=count))


def drawing_rate(count: int) -> float:
    """The bound that the renderer sets: both cameras of one scene, with nothing to look up."""
    with TaskEnv("4", cameras=False) as env:
        env.reset(seed=0)
        cameras = env.sim.cameras
        cameras.show(env.sim.snapshot())
        cameras.draw("scene", IMAGE_SIZE)
        return rate(
            lambda _: [cameras.draw(one, IMAGE_SIZE) for one in cameras.names], np.arange(count)
        )


def main(store: Path, count: int) -> None:
    robomem.generate(out=store, episodes=1, grasps="known", workers=1)
    samples = partial(sample_rate, store)
    with tempfile.TemporaryDirectory() as folder:
        cached: dict[str, Any] = {"cache": folder, "every": CACHED_EVERY}
        cases = {
            "Drawing alone": lambda: drawing_rate(count // 2),
            "Dataset.frames, without Samples": lambda: plain_rate(store, 30),
            "From the store": lambda: samples(count),
            "From the store, history=4": lambda: samples(count // 5, history=4),
            "From the cache": lambda: samples(count, **cached),
            "From the cache, history=4": lambda: samples(count, history=4, **cached),
            "From the store, varied": lambda: samples(count // 5, "varied"),
            "From the store, varied, fresh looks": lambda: samples(
                count // 10, "varied", looks="fresh"
            ),
        }
        for name, case in cases.items():
            print(f"{name:<36} {case():>8,.0f} a second", end="", flush=True)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"   peak so far {peak:,.0f} MiB")


if __name__ == "__main__":
    os.environ["LP_NUM_THREADS"] = "0"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", type=Path, default=Path("datasets/one-each"))
    parser.add_argument("--samples", type=int, default=2000)
    options = parser.parse_args()
    main(options.store, options.samples)
