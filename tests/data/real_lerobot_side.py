"""Run by test_real_lerobot.py in the interpreter that has lerobot. It cannot import robomem."""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch
from lerobot.datasets.lerobot_dataset import CODEBASE_VERSION, LeRobotDataset

HAS_DEPTH = tuple(map(int, version("lerobot").split(".")[:2])) >= (0, 6)


def load(backend, out, *roots):
    """Save everything that LeRobot's loader gives for each dataset, under the folder's name."""
    for root in roots:
        action = "actions" if '"actions"' in (root / "meta/info.json").read_text() else "action"
        fps = json.loads((root / "meta/info.json").read_text())["fps"]
        chunk = {action: [step / fps for step in range(3)]}  # as openpi asks for its chunks
        options = {"root": root, "video_backend": backend.name}
        dataset = LeRobotDataset("local/check", delta_timestamps=chunk, **options)
        items = [dataset[index] for index in range(len(dataset))]
        keys = [key for key, value in items[0].items() if isinstance(value, torch.Tensor)]
        arrays = {key: np.stack([item[key].numpy() for item in items]) for key in keys}
        last = LeRobotDataset("local/check", episodes=[dataset.num_episodes - 1], **options)
        texts = {
            "tasks": [item["task"] for item in items],
            "language": [row["content"] for row in items[-1].get("language_persistent") or ()],
            "subtasks": [item.get("subtask") for item in items],
            "episodes": dataset.num_episodes,
            "action_mean": dataset.meta.stats[action]["mean"].tolist(),
            "last_alone": len(last),
        }
        np.savez(out / f"{root.name}.npz", texts=json.dumps(texts), **arrays)


def record(source, root):
    """Write the episodes of an npz file with LeRobot's own recorder, with depth if it can."""
    arrays = dict(np.load(source))
    picture = {"shape": arrays["scene"].shape[1:], "names": ["height", "width", "channels"]}
    features = {
        "observation.images.top_left": {"dtype": "video", **picture},
        "observation.images.hand": {"dtype": "image", **picture},
        "observation.state": {"dtype": "float32", "shape": (8,), "names": None},
        "action": {"dtype": "float32", "shape": (7,), "names": None},
        "touch": {"dtype": "float32", "shape": (2, 4), "names": None},
    }
    columns = [arrays[name] for name in ("scene", "wrist", "states", "actions")]
    columns.append(arrays["states"].reshape(-1, 2, 4))
    if HAS_DEPTH:
        for kind in ("video", "image"):
            depth = {"shape": (*picture["shape"][:2], 1), "info": {"is_depth_map": True}}
            features[f"observation.images.depth_{kind}"] = {"dtype": kind, **picture, **depth}
            columns.append(400 + 5 * arrays["scene"][..., :1].astype(np.uint16))
    dataset = LeRobotDataset.create("local/check", fps=30, features=features, root=root)
    for episode in np.unique(arrays["episode"]):
        for row in np.flatnonzero(arrays["episode"] == episode):
            frame = {name: values[row] for name, values in zip(features, columns, strict=True)}
            task = str(arrays["instruction"][row])
            if CODEBASE_VERSION == "v2.1":
                dataset.add_frame(frame, task)
            else:
                dataset.add_frame({**frame, "task": task})
        dataset.save_episode()
    if CODEBASE_VERSION != "v2.1":
        dataset.finalize()


if __name__ == "__main__":
    {"load": load, "record": record}[sys.argv[1]](*map(Path, sys.argv[2:]))
