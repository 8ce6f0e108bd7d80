"""Opt-in: set LEROBOT_PYTHON to an interpreter that has `lerobot[dataset]==0.6.1`."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from data.synthetic import LABELS, assert_same_frames, write_all

from robomem.data import open_dataset
from robomem.data.keyframes import stored_keyframes
from robomem.data.lerobot.writer import LeRobotWriter

PYTHON = os.environ.get("LEROBOT_PYTHON")
pytestmark = pytest.mark.skipif(not PYTHON, reason="LEROBOT_PYTHON is not set")


def run_lerobot(tmp_path, *arguments):
    script = Path(__file__).with_name("real_lerobot_side.py")
    environment = {**os.environ, "HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "1"}
    subprocess.run([PYTHON, script, *arguments], check=True, env=environment)


def all_frames(dataset, camera):
    return [frame for index in range(len(dataset)) for frame in dataset.frames(index, camera)]


def joined(dataset, field):
    return np.concatenate([getattr(episode, field) for episode in dataset])


@pytest.mark.parametrize("codec", ["av1", "h264"])
def test_lerobot_loads_our_export(source, tmp_path, codec):
    folder = write_all(LeRobotWriter(source, tmp_path / "ours", [], stored_keyframes, codec))
    run_lerobot(tmp_path, "load", folder, tmp_path / "loaded.npz")
    loaded = np.load(tmp_path / "loaded.npz")
    np.testing.assert_array_equal(loaded["action"], joined(source, "actions"))
    np.testing.assert_array_equal(loaded["observation.state"], joined(source, "states"))
    assert np.flatnonzero(loaded["is_keyframe"]).tolist() == [2, 11, 26, 35, 53, 62]
    for camera in source.cameras:
        frames = (255 * loaded[f"observation.images.{camera}"]).round().transpose(0, 2, 3, 1)
        assert_same_frames(frames, all_frames(source, camera))
    texts = json.loads(loaded["texts"].item())
    assert texts["tasks"] == [e.instruction for e in source for _ in range(len(e))]
    assert texts["language"] == [list(LABELS)] * len(texts["tasks"])
    assert (texts["episodes"], texts["last_alone"]) == (3, 30)
    np.testing.assert_allclose(texts["action_mean"], loaded["action"].mean(0), rtol=1e-5)


def test_we_load_what_lerobot_recorded(source, tmp_path):
    lengths = [len(episode) for episode in source]
    np.savez(
        tmp_path / "episodes.npz",
        episode=np.repeat(range(len(source)), lengths),
        instruction=np.repeat([episode.instruction for episode in source], lengths),
        **{field: joined(source, field) for field in ("states", "actions")},
        **{camera: all_frames(source, camera) for camera in source.cameras},
    )
    run_lerobot(tmp_path, "record", tmp_path / "episodes.npz", tmp_path / "theirs")
    dataset = open_dataset(tmp_path / "theirs")
    assert (dataset.fps, dataset.cameras) == (30, ("top_left", "hand"))
    for read, written in zip(dataset, source, strict=True):
        assert (read.instruction, set(read.subtasks)) == (written.instruction, {""})
        np.testing.assert_array_equal(read.states, written.states)
        np.testing.assert_array_equal(read.actions, written.actions)
    for theirs, ours in zip(dataset.cameras, source.cameras, strict=True):
        assert_same_frames(all_frames(dataset, theirs), all_frames(source, ours))
        assert_same_frames(dataset.frames(2, theirs, [4, 25]), source.frames(2, ours, [4, 25]))
