"""The cost of storing and exporting an hour's episode, beside a four-minute one's.

    python benchmarks/long_episodes.py [--task where]

Both cameras are at 96 pixels. Each job is a fresh process: its time is CPU time with its worker's,
and its memory is the larger peak.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from robomem.data import open_dataset

IMAGE_SIZE, DELAYS = 96, (240, 3600)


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
    export = ("--format", "lerobot", "--image-size", IMAGE_SIZE, "--workers", 1)
    jobs = {
        "generate": cost(*robomem, "generate", *episode, "--workers", 1, "--out", store),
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
    compare(parser.parse_args().task)
