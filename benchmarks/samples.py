"""Shuffled training samples a second on one core, with both cameras at 96 pixels.

    python benchmarks/samples.py [--store FOLDER] [--samples 2000] [--beside CHECKOUT]

The store has one episode of each of the arena's 26 tasks, and is made if it is not there. Time is
CPU time, once every scene is compiled, and no image is drawn twice. `--beside` takes a checkout of
another release, which takes turns with this one, and adds the ratios. Beside 0.1 the targets are 4
times its rate from a store, and 10 times under fresh looks.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

import robomem
from robomem.data import Samples, open_dataset

IMAGE_SIZE, CHUNK, TURNS = 96, 10, 5
# Each case's split, its options, and its share of the number of samples.
CASES: dict[str, tuple[str | None, dict[str, Any], float]] = {
    "From a store": (None, {}, 1),
    "From a store, history=4": (None, {"history": 4}, 0.2),
    "From a store, under varied": ("varied", {}, 0.3),
    "The same, with fresh looks": ("varied", {"looks": "fresh"}, 0.32),
    "From a FrameCache": (None, {"cache": "cache", "every": 10}, 5),
}


def timer(store: Path, count: int, scratch: Path) -> Callable[[str], float]:
    """Return a function that gives a case's rate over its next samples."""

    @cache
    def prepared(case: str) -> tuple[Samples, Iterator[int]]:
        split, options, _ = CASES[case]
        options = options | ({"cache": scratch} if "cache" in options else {})
        samples = Samples(open_dataset(store, IMAGE_SIZE, split=split), chunk=CHUNK, **options)
        for number in 2 * [*range(0, len(samples), len(samples) // 60)]:  # compiles the scenes
            samples[number]
        return samples, cycle(np.random.default_rng(0).permutation(len(samples)).tolist())

    def rate(case: str) -> float:
        samples, shuffled = prepared(case)
        numbers = list(islice(shuffled, round(count * CASES[case][2] / TURNS)))
        start = time.process_time()
        for number in numbers:
            samples[number]
        return len(numbers) / (time.process_time() - start)

    return rate


def compare(rate: Callable[[str], float], other: subprocess.Popen[str] | None) -> None:
    for case in CASES:
        ours, theirs = [], []
        for _ in range(TURNS):
            ours.append(rate(case))
            if other and other.stdin and other.stdout:
                print(case, file=other.stdin, flush=True)
                theirs.append(float(other.stdout.readline()))
        line = f"{case:<28} {np.median(ours):>7,.0f} a second"
        if theirs:
            ratio = np.median(np.divide(ours, theirs))
            line += f"   beside {np.median(theirs):>6,.0f}: {ratio:.1f} times"
        print(line, flush=True)


def main(options: argparse.Namespace, scratch: Path) -> None:
    if not options.store.exists():
        robomem.generate(out=options.store, episodes=1, grasps="known", workers=1)
    rate = timer(options.store, options.samples, scratch)
    if options.answer:
        for case in sys.stdin:
            print(rate(case.strip()), flush=True)
    elif options.beside:
        # The software renderer of 0.1 would otherwise spread over the cores.
        variables = {"PYTHONPATH": str(options.beside / "src"), "LP_NUM_THREADS": "0"}
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [sys.executable, *sys.argv, "--answer"]
        with subprocess.Popen(command, env=os.environ | variables, **pipes) as other:
            compare(rate, other)
    else:
        compare(rate, None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", type=Path, default=Path("datasets/one-each"))
    parser.add_argument("--samples", type=int, default=2000)
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--answer", action="store_true", help=argparse.SUPPRESS)
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args(), Path(folder))
