"""Run by test_real_lerobot.py in the interpreter that has lerobot. It cannot import robomem."""

import json
import sys
from pathlib import Path

import numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset


def load(root, out):
    """Save everything that LeRobot's loader gives for a dataset."""
    dataset = LeRobotDataset("local/check", root=root, video_backend="pyav")
    items = [dataset[index] for index in range(len(dataset))]
    keys = [*dataset.meta.camera_keys, "observation.state", "action", "is_keyframe"]
    arrays = {key: np.stack([item[key].numpy() for item in items]) for key in keys}
    texts = {
        "tasks": [item["task"] for item in items],
        "language": [[row["content"] for row in item["language_persistent"]] for item in items],
        "episodes": dataset.num_episodes,
        "action_mean": dataset.meta.stats["action"]["mean"].tolist(),
        "last_alone": len(LeRobotDataset("local/check", root, [dataset.num_episodes - 1])),
    }
    np.savez(out, texts=json.dumps(texts), **arrays)


def record(source, root):
    """Write the episodes of an npz file with LeRobot's own recorder."""
    arrays = dict(np.load(source))
    picture = {"shape": arrays["scene"].shape[1:], "names": ["height", "width", "channels"]}
    features = {
        "observation.images.top_left": {"dtype": "video", **picture},
        "observation.images.hand": {"dtype": "image", **picture},
        "observation.state": {"dtype": "float32", "shape": (8,), "names": None},
        "action": {"dtype": "float32", "shape": (7,), "names": None},
    }
    dataset = LeRobotDataset.create("local/check", fps=30, features=features, root=root)
    for episode in np.unique(arrays["episode"]):
        for row in np.flatnonzero(arrays["episode"] == episode):
            values = [arrays[name][row] for name in ("scene", "wrist", "states", "actions")]
            frame = dict(zip(features, values, strict=True))
            dataset.add_frame({**frame, "task": str(arrays["instruction"][row])})
        dataset.save_episode()
    dataset.finalize()


if __name__ == "__main__":
    {"load": load, "record": record}[sys.argv[1]](*map(Path, sys.argv[2:]))
