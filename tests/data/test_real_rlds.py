"""Opt-in: needs the extra `rlds`, here or in the interpreter that RLDS_PYTHON names."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import robomem
from robomem.data import open_dataset

PYTHON = os.environ.get("RLDS_PYTHON") or (find_spec("tensorflow_datasets") and sys.executable)
pytestmark = pytest.mark.skipif(not PYTHON, reason="RLDS_PYTHON is not set")

LOAD = """
import sys, numpy, tensorflow_datasets as tfds
builder = tfds.builder("robomem", data_dir=sys.argv[1])
episodes = list(tfds.as_numpy(builder.as_dataset(split="train")))
assert builder.info.splits["train"].num_examples == len(episodes)
steps = [{**step.pop("observation"), **step} for one in episodes for step in one["steps"]]
columns = {name: numpy.array([step[name] for step in steps]) for name in steps[0]}
files = [one["episode_metadata"]["file_path"] for one in episodes]
numpy.savez(sys.argv[2], files=files, **columns)
"""


def run(folder, *arguments):
    environment = {"PYTHONPATH": str(Path(robomem.__file__).parents[1]), "NO_GCE_CHECK": "true"}
    subprocess.run([PYTHON, *arguments], check=True, env=os.environ | environment, cwd=folder)


def test_tensorflow_datasets_loads_an_export_of_a_store(tmp_path):
    store = open_dataset(Path(__file__).parents[1] / "release/8fc3d4d/store", image_size=64)
    options = ["--format", "rlds", "--image-size", "64", "--episodes", "1", "--out", "rlds"]
    run(tmp_path, "-m", "robomem", "export", store.root, *options)
    run(tmp_path, "-c", LOAD, "rlds", "loaded.npz")
    loaded, episode = np.load(tmp_path / "loaded.npz"), store[0]
    np.testing.assert_array_equal(loaded["action"], episode.actions)
    canonical = Rotation.from_rotvec(episode.states[:, 3:6]).as_rotvec()
    np.testing.assert_allclose(loaded["state"][:, 3:6], canonical, atol=1e-5)
    np.testing.assert_array_equal(loaded["state"][:, :3], episode.states[:, :3])
    np.testing.assert_array_equal(loaded["joint_state"], episode.joints)
    assert tuple(loaded["language_instruction"].astype(str)) == episode.subtasks
    assert np.flatnonzero(loaded["is_first"]).tolist() == [one.start for one in episode.segments]
    for name in ("is_last", "is_terminal", "reward"):
        assert np.flatnonzero(loaded[name]).tolist() == [one.stop - 1 for one in episode.segments]
    assert loaded["files"][0].endswith(b"pick_butter_0_seed100_taskacross.hdf5")
    for key, camera in {"image": "scene", "wrist_image": "wrist"}.items():
        drawn = np.array(list(store.frames(0, camera)), int)
        error, upside_down = (np.abs(loaded[key] - one).mean() for one in (drawn, drawn[:, ::-1]))
        assert error < 6 and error < 0.6 * upside_down
