"""Teach `predimem` a task with an item that it has never seen, from 20 demonstrations.

python benchmarks/new_item.py [--episodes 20] [--no-bf16]
"""

import time
from pathlib import Path

import torch
import tyro
from studies import TRAINED, evaluated, tsr

import robomem

_TASK = str(Path(__file__).with_name("tea.yaml"))


def main(episodes: int = 20, bf16: bool = True) -> None:
    """Print the time that data and training take on one core, and then the score.

    Args:
        episodes: Evaluation episodes.
        bf16: Turn it off on a processor that has no bf16 instructions.
    """
    torch.set_num_threads(1)
    start, shared = time.perf_counter(), {"tasks": [_TASK], "workers": 1}
    store = robomem.generate(episodes=20, pause=2, out="datasets/new-item", **shared)
    tuned = robomem.train_planner(
        store.root, base="predimem", changes={"bf16": bf16}, workers=1, out=TRAINED / "new-item"
    )
    print(f"Data and training: {(time.perf_counter() - start) / 60:.1f} minutes")
    print("TSR:", tsr(evaluated("new-item", tuned, episodes=episodes, **shared)))


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
