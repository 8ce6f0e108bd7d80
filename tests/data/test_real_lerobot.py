"""Opt-in. Each variable of `PEERS` names a Python that has such a lerobot, with torchcodec."""

import json
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from data.synthetic import LABELS, assert_same_frames, write_all

from robomem.data import open_dataset
from robomem.data.keyframes import stored_keyframes
from robomem.data.lerobot.writer import LeRobotWriter


class Peer(NamedTuple):
    variable: str
    version: str
    is_recent: bool = False  # it knows the language columns and depth


PEERS = {
    "0.6 and later": Peer("LEROBOT_PYTHON", "v3.0", is_recent=True),
    "0.4 and 0.5": Peer("LEROBOT_OLD_PYTHON", "v3.0"),
    "0.3": Peer("LEROBOT_V2_PYTHON", "v2.1"),
}
OPENPI = {"observation.images.scene": "image", "observation.state": "state", "action": "actions"}


@pytest.fixture(params=PEERS)
def peer(request):
    if not os.environ.get((peer := PEERS[request.param]).variable):
        pytest.skip(f"{peer.variable} is not set")
    return peer


def run_lerobot(peer, tmp_path, *arguments):
    script = Path(__file__).with_name("real_lerobot_side.py")
    offline = {"HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
    command = [os.environ[peer.variable], script, *arguments]
    subprocess.run(command, check=True, env=os.environ | offline)


def export(dataset, out, version, codec="h264", **options):
    writer = LeRobotWriter(dataset, out, [], stored_keyframes, codec, version=version, **options)
    return write_all(writer)


def all_frames(dataset, camera):
    return [frame for index in range(len(dataset)) for frame in dataset.frames(index, camera)]


def images(loaded, camera):
    return (255 * loaded[f"observation.images.{camera}"]).round().transpose(0, 2, 3, 1)


def joined(dataset, field):
    return np.concatenate([getattr(episode, field) for episode in dataset])


@pytest.mark.parametrize("backend", ["torchcodec", "pyav"])
def test_lerobot_loads_our_export(source, tmp_path, peer, backend):
    moving = source._frames  # a still stretch is written as repeated packets
    source._frames = lambda index, camera, steps: moving(index, camera, np.clip(steps, 7, 16))
    plain = export(source, tmp_path / "plain", peer.version)
    options = {"rename": OPENPI, "language": peer.is_recent}
    renamed = export(source, tmp_path / "renamed", peer.version, "av1", **options)
    run_lerobot(peer, tmp_path, "load", backend, tmp_path, plain, renamed)
    for folder, names in [(plain, {}), (renamed, OPENPI)]:
        loaded = dict(np.load(folder.with_suffix(".npz")))
        loaded |= {old: loaded[new] for old, new in names.items()}
        actions = joined(source, "actions")
        np.testing.assert_array_equal(loaded["action"][:, 0], actions)
        np.testing.assert_array_equal(loaded["action"][0], actions[:3])
        np.testing.assert_array_equal(loaded["observation.state"], joined(source, "states"))
        assert np.flatnonzero(loaded["is_keyframe"]).tolist() == [2, 11, 26, 35, 53, 62]
        for camera in source.cameras:
            assert_same_frames(images(loaded, camera), all_frames(source, camera))
        texts = json.loads(loaded["texts"].item())
        assert texts["tasks"] == [e.instruction for e in source for _ in range(len(e))]
        assert texts["language"] == (list(LABELS) if peer.is_recent and names else [])
        if peer == PEERS["0.4 and 0.5"]:
            assert texts["subtasks"] == joined(source, "subtasks").tolist()
        force = np.concatenate([episode.sensors["force"] for episode in source])
        np.testing.assert_array_equal(loaded["observation.force"], force)
        assert (texts["episodes"], texts["last_alone"]) == (3, 30)
        np.testing.assert_allclose(texts["action_mean"], actions.mean(0), rtol=1e-5)


def test_we_read_and_convert_what_lerobot_recorded(source, tmp_path, peer):
    lengths = [len(episode) for episode in source]
    np.savez(
        tmp_path / "episodes.npz",
        episode=np.repeat(range(len(source)), lengths),
        instruction=np.repeat([episode.instruction for episode in source], lengths),
        **{field: joined(source, field) for field in ("states", "actions")},
        **{camera: all_frames(source, camera) for camera in source.cameras},
    )
    run_lerobot(peer, tmp_path, "record", tmp_path / "episodes.npz", tmp_path / "theirs")
    dataset = open_dataset(tmp_path / "theirs")
    assert (dataset.fps, dataset.cameras) == (30, ("top_left", "hand"))
    for read, written in zip(dataset, source, strict=True):
        assert (read.instruction, set(read.subtasks)) == (written.instruction, {""})
        np.testing.assert_array_equal(read.states, written.states)
        np.testing.assert_array_equal(read.actions, written.actions)
    for theirs, ours in zip(dataset.cameras, source.cameras, strict=True):
        assert_same_frames(all_frames(dataset, theirs), all_frames(source, ours))
        assert_same_frames(dataset.frames(2, theirs, [4, 25]), source.frames(2, ours, [4, 25]))

    copy = export(dataset, tmp_path / "copy", peer.version)
    run_lerobot(peer, tmp_path, "load", "pyav", tmp_path, dataset.root, copy)
    before, after = (np.load(folder.with_suffix(".npz")) for folder in (dataset.root, copy))
    assert sum("depth" in key for key in before) == (2 if peer.is_recent else 0)
    for key in before.keys() - {"texts", *dataset.camera_keys.values()}:
        np.testing.assert_array_equal(after[key], before[key], err_msg=key)
