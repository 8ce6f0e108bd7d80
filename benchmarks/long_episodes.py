"""The cost of storing, caching and exporting an hour's episode, beside a four-minute one's.

    python benchmarks/long_episodes.py [--task where]

Both cameras are at 96 pixels. The cache takes two frames a second, and the export every step. Each
job is a fresh process: its time is CPU time with its worker's, and its memory is the larger peak.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from robomem.data import FrameCache, open_dataset

IMAGE_SIZE, STRIDE, DELAYS = 96, 10, (240, 3600)


def fill_cache(store: Path) -> None:
    dataset = open_dataset(store, IMAGE_SIZE)
    cache = FrameCache(dataset, store.with_name("cache"), STRIDE)
    for camera in dataset.cameras:
        cache.frames(0, camera)


def cost(*arguments: object) -> tuple[float, float]:
    """CPU seconds and peak MiB."""
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: python {' '.join(map(str, arguments))}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def costs(folder: Path, task: str, delay: int) -> dict[str, tuple[float, float]]:
    store, robomem = folder / "store", ("-m", "robomem")
    episode = ("--tasks", task, "--dials", f"delay={delay}", "--episodes", 1, "--grasps", "known")
    export = ("--format", "lerobot", "--codec", "h264", "--image-size", IMAGE_SIZE, "--workers", 1)
    jobs = {
        "generate": cost(*robomem, "generate", *episode, "--workers", 1, "--out", store),
        "cache": cost(__file__, "--fill", store),
        "export": cost(*robomem, "export", store, *export, "--out", folder / "export"),
    }
    (stored,) = dataset = open_dataset(store)
    print(f"delay={delay}: {len(stored):,} steps in {dataset.summary['bytes'] / 1e6:.1f} MB")
    return {job: (1000 * seconds / len(stored), peak) for job, (seconds, peak) in jobs.items()}


def compare(task: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        short, long = (costs(Path(scratch, str(delay)), task, delay) for delay in DELAYS)
    for job in short:
        (ms, mib), (long_ms, long_mib) = short[job], long[job]
        print(
            f"{job:<9} {ms:.2f} and {long_ms:.2f} ms a step ({long_ms / ms:.2f}x), "
            f"{mib:.0f} and {long_mib:.0f} MiB ({long_mib / mib:.2f}x)"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="where")
    parser.add_argument("--fill", type=Path, help="fill a cache beside this store, and stop")
    options = parser.parse_args()
    if options.fill:
        fill_cache(options.fill)
    else:
        compare(options.task)
