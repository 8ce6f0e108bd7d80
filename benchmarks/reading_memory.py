"""Peak memory of reading a dataset, and of one with ten times the episodes, in each format.

    python benchmarks/reading_memory.py [--episodes 2]

Each reading is a fresh process that streams every array and every frame of both cameras.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from robomem.data import open_dataset

IMAGE_SIZE = 96


def read_everything(folder: Path) -> None:
    dataset = open_dataset(folder, IMAGE_SIZE)
    for index, episode in enumerate(dataset):
        for camera in dataset.cameras:
            assert sum(1 for _ in dataset.frames(index, camera)) == len(episode)
    unit = 1 if sys.platform == "darwin" else 1024
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)


def robomem(*arguments: object) -> None:
    command = [sys.executable, "-m", "robomem", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def peaks(scratch: Path, episodes: int) -> dict[str, float]:
    store, hdf5, lerobot = folders = [scratch / name for name in ("store", "hdf5", "lerobot")]
    robomem("generate", "--tasks", 25, "--episodes", episodes, "--grasps", "known", "--out", store)
    robomem("export", store, "--format", "hdf5", "--image-size", IMAGE_SIZE, "--out", hdf5)
    robomem("export", hdf5, "--format", "lerobot", "--out", lerobot)
    return {
        folder.name: float(subprocess.check_output([sys.executable, __file__, "--read", folder]))
        for folder in folders
    }


def compare(episodes: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        few, many = (peaks(Path(scratch, str(n)), n) for n in (episodes, 10 * episodes))
    print(f"{'format':<8} {episodes:>4} episodes {10 * episodes:>4} episodes  ratio")
    for name in few:
        print(
            f"{name:<8} {few[name]:>10.0f} MB {many[name]:>10.0f} MB {many[name] / few[name]:>6.2f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=2)
    parser.add_argument("--read", type=Path, help="read this dataset and print the peak, in MB")
    options = parser.parse_args()
    if options.read:
        read_everything(options.read)
    else:
        compare(options.episodes)
