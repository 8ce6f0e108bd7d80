"""Whether one frame's forecast names the item that a hand shows, and its place.

    python benchmarks/perception.py base [--episodes 40]

No memory can keep what the encoder does not see, so run this before training a reader. Each episode
is a new demonstration with one item and no distractor. Its labels give the answers, and the frame
judged is the one of its stream that most strongly foretells any item.
"""

from collections import Counter
from pathlib import Path

import numpy as np
import tyro
from studies import print_table

import robomem
from robomem.data import open_dataset
from robomem.data.store.demonstration import planner_labels
from robomem.memory.subtask_rules import find_segments
from robomem.models.forecast import LATER, ROWS
from robomem.models.grammar import take_apart

_FIRST_SEED = 5000  # beyond those of recipes/weights.yaml
_DIALS = {"delay": 10, "load": 1, "distractors": 0}


def main(
    planner: str,
    /,
    episodes: int = 40,
    splits: tuple[str, ...] = ("varied", "unseen"),
    out: Path = Path("runs/perception"),
) -> None:
    """Print how many episodes of `where` are read rightly under each split.

    Args:
        planner: A shipped one, or a checkpoint whose data had that task.
        episodes: How many to judge.
        splits: The looks to draw them under.
        out: The folder for the demonstrations.
    """
    options = {"dials": _DIALS, "split": "varied", "grasps": "known", "seed": _FIRST_SEED}
    robomem.generate(tasks="where", episodes=episodes, workers=1, out=out, **options)
    encoder = robomem.load_encoder(planner)
    store = open_dataset(out, image_size=encoder.image_size, detail="full")
    task, phrases = store.task("where"), encoder.phrases
    items = [name for name in task.groceries if name in phrases]
    boxes = [name for name in task.stream.places if name in phrases]
    right = {split: Counter[str]() for split in splits}
    for index in range(episodes):
        episode = store[index]
        stream, fetch, *_ = find_segments(planner_labels(episode))
        item, box = take_apart(fetch.label)[1]
        steps = list(range(0, stream.stop, round(store.fps / 2)))
        for split in splits:
            images = store.redrawn(1, split).views(index, encoder.cameras, steps)
            features = encoder(images, episode.states[steps])[:, : ROWS * len(phrases)]
            later = features.reshape(len(steps), ROWS, -1)[:, LATER]
            of_items, of_boxes = (later[:, [*map(phrases.index, own)]] for own in (items, boxes))
            frame = np.argmax(of_items.max(1))
            right[split]["item"] += items[of_items[frame].argmax()] == item
            right[split]["box"] += boxes[of_boxes[frame].argmax()] == box
    rows = [[split, right[split]["item"], right[split]["box"]] for split in splits]
    print_table([f"Of {episodes}", f"Item, among {len(items)}", f"Box, among {len(boxes)}"], rows)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
