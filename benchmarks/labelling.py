"""How many frames `robomem label` gets right, from the labels of a few episodes of each task.

    robomem generate --tasks 4,7,12,25 --episodes 50 --pause 2 --out datasets/four
    robomem export datasets/four --format lerobot --image-size 96 --out datasets/four-lerobot
    python benchmarks/labelling.py datasets/four-lerobot [--examples 5] [--out runs/labelling]

The dataset's own labels stand in for the person, and are the truth for the other episodes. The
examples are the first episodes, and then, in a second trial, those that the page would offer.
The folder OUT/offered opens as a dataset, for `robomem train planner`.
"""

import json
import shutil
import time
from pathlib import Path

import numpy as np
import tyro

import robomem
from robomem.data import Dataset, open_dataset
from robomem.data.labels import LABELS_FILE


def carried_over(truth: Dataset, out: Path, shown: list[int]) -> list[int]:
    """Label with the examples `shown`. Returns the other episodes, the least certain first."""
    marks = {at: {one.start: one.label for one in truth[at].segments} for at in shown}
    options = {"relabel": True, "page": False, "workers": 1}
    return robomem.label(truth, out=out, marks=marks, **options).least_certain


def scores(truth: Dataset, out: Path, others: list[int]) -> str:
    """The share of frames that are right, with a 95% bootstrap interval over the episodes."""
    labelled = open_dataset(out)
    pairs = [(labelled[at], truth[at]) for at in others]
    right = np.array([np.sum(np.array(one.subtasks) == other.subtasks) for one, other in pairs])
    steps = np.array([len(one) for one, _ in pairs])
    draws = np.random.default_rng(0).integers(len(pairs), size=(2000, len(pairs)))
    low, high = np.percentile(100 * right[draws].sum(1) / steps[draws].sum(1), [2.5, 97.5])
    orders = [[[one.label for one in episode.segments] for episode in pair] for pair in pairs]
    in_order = sum(ours == theirs for ours, theirs in orders)
    share = 100 * right.sum() / steps.sum()
    return f"{share:.1f} ({low:.1f}-{high:.1f}) | {in_order} of {len(pairs)}"


def main(data: Path, /, examples: int = 5, out: Path = Path("runs/labelling")) -> None:
    truth, first, offered = open_dataset(data), out / "first", out / "offered"
    tasks = {task: truth.select([task]) for task in dict.fromkeys(truth.episode_tasks)}
    for folder in (first, offered):
        shutil.rmtree(folder, ignore_errors=True)
    start = time.process_time()
    queues = {
        first: carried_over(truth, first, [at for own in tasks.values() for at in own[:examples]])
    }
    print(f"From nothing: {time.process_time() - start:.0f} s of CPU for {len(truth)} episodes")

    shutil.copytree(first, offered)  # for its features
    (offered / LABELS_FILE).write_text(json.dumps({"source": str(data.resolve()), "episodes": []}))
    queues[offered] = list(range(len(truth)))
    for _ in range(examples):
        start = time.process_time()
        heads = [next(at for at in queues[offered] if at in own) for own in tasks.values()]
        queues[offered] = carried_over(truth, offered, heads)
    print(f"With the pictures read: {time.process_time() - start:.1f} s\n")

    print("| Task | First: frames, % | Whole order | Offered: frames, % | Whole order |")
    for task, own in [*tasks.items(), ("All", range(len(truth)))]:
        cells = (scores(truth, one, [at for at in queues[one] if at in own]) for one in queues)
        print(f"| {task} | {' | '.join(cells)} |")


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
