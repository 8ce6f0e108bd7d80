import json
from dataclasses import replace

import numpy as np
import pytest
from data.synthetic import SyntheticDataset, assert_same_frames, write_all
from PIL import Image

from robomem.core.errors import InputError
from robomem.data.camera_layout import CameraLayout
from robomem.data.keyframes import SubtaskRule, stored_keyframes
from robomem.data.sft_writer import SftContext, SftWriter
from robomem.training.vlm.labelled_episode import label_episodes
from robomem.training.vlm.recipes import VLM_RECIPES

LAYOUT = CameraLayout(
    camera_keys=("observation.images.wrist", "scene"), view_width=96, view_height=48
)


def test_records_show_memory_then_window_and_ask_for_a_later_subtask(source, tmp_path):
    context = SftContext(stride=2, window=3, horizon=1)
    out = write_all(SftWriter(source, tmp_path / "sft", LAYOUT, stored_keyframes, context))
    records = json.loads((out / "train.json").read_text())
    assert len(records) == sum(len(episode) for episode in source)
    for record in records:
        assert record["conversations"][0]["value"].count("<image>") == len(record["image"])
        assert all((out / name).exists() for name in record["image"])

    record = records[14]
    assert record["id"] == "episode_000000_t000014"
    assert record["image"] == [f"media/episode_000000/frame_{n:06d}.jpg" for n in (2, 10, 12, 14)]
    assert [turn["from"] for turn in record["conversations"]] == ["human", "gpt"]
    reply = '{"current_subtask": "rest", "keyframe_positions": [1]}'
    assert record["conversations"][1]["value"] == reply

    image = np.asarray(Image.open(out / record["image"][-1]))
    assert image.shape == (96, 96, 3)
    views = [next(source.frames(0, camera, [14])) for camera in ("wrist", "scene")]
    assert_same_frames(np.split(image, 2), views)
    assert CameraLayout.read(out / "camera_layout.json") == LAYOUT


def test_frames_are_half_a_true_second_apart_for_a_robot_that_ran_slow(tmp_path, monkeypatch):
    source = SyntheticDataset(tmp_path, episodes=1)  # which claims 20 steps a second
    episode = replace(source[0], times=np.arange(24) / 8)
    monkeypatch.setattr(source, "episode", lambda index: episode)
    out = write_all(SftWriter(source, tmp_path / "sft", LAYOUT, stored_keyframes, SftContext()))
    about = json.loads((out / "train.json").read_text())[8]["metadata"]
    assert (about["context_indices"][-3:], about["seconds"]) == ([0, 4, 8], 1.0)
    assert "frame_hz: 2.0" in (out / "planner.yaml").read_text()
    (labelled,) = label_episodes(source, [0], VLM_RECIPES["predimem-8b"])
    assert len(labelled) == 24 / 8 * VLM_RECIPES["predimem-8b"].memory.frame_hz


def test_narrow_views_are_padded_with_black_on_the_right():
    wide, narrow = np.full((48, 96, 3), 200, np.uint8), np.full((48, 48, 3), 100, np.uint8)
    image = np.asarray(LAYOUT.stack([wide, narrow]))
    assert image[[20, 70, 70], [80, 20, 80], 0].tolist() == [200, 100, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"camera_keys": []}', "camera_keys"),
        ('{"camera_keys": ["a"], "view_width": 0}', "view_width"),
        ('{"camera_keys": ["a"], "view_widht": 9}', "Did you mean 'view_width'"),
        ('{"camera_keys": ["a"],}', "not valid JSON"),
    ],
)
def test_a_bad_layout_file_is_explained(tmp_path, content, message):
    (tmp_path / "layout.json").write_text(content)
    with pytest.raises(InputError, match=message):
        CameraLayout.read(tmp_path / "layout.json")


def test_unlabelled_episodes_are_refused(tmp_path):
    source = SyntheticDataset(tmp_path, labels=("",))
    for rule in (stored_keyframes, SubtaskRule.read()):
        with pytest.raises(InputError, match="task 4, seed 100 has none"):
            SftWriter(source, tmp_path, LAYOUT, rule, SftContext()).add(0)
