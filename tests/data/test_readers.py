"""What holds for every format."""

from dataclasses import replace

import numpy as np
import pytest
from data.synthetic import assert_same_frames, write_all

from robomem.api.exporting import export
from robomem.core.errors import InputError
from robomem.data import FrameCache, open_dataset
from robomem.data.hdf5.writer import Hdf5Writer
from robomem.data.keyframes import stored_keyframes
from robomem.data.labels import EpisodeLabels, save_labels
from robomem.data.lerobot.writer import LeRobotWriter
from robomem.data.video import write_video
from robomem.memory.subtask_rules import Segment


@pytest.fixture(params=["hdf5", "lerobot", "lerobot_v2"])
def folder(request):
    return request.getfixturevalue(request.param)


def test_episodes_survive_the_round_trip(source, folder):
    dataset = open_dataset(folder)
    assert (dataset.fps, dataset.cameras) == (20, ("scene", "wrist"))
    assert list(dataset.episode_tasks) == ["4", "4", "12"]
    for read, written in zip(dataset, source, strict=True):
        for field in ("task", "seed", "instruction", "category", "subtasks", "keyframes"):
            assert getattr(read, field) == getattr(written, field)
        for field in ("states", "actions", "joints"):
            np.testing.assert_array_equal(getattr(read, field), getattr(written, field))
        np.testing.assert_equal(read.sensors, written.sensors)


@pytest.mark.parametrize("writer", [Hdf5Writer, LeRobotWriter])
def test_a_slow_clock_and_a_third_camera_survive(source, tmp_path, monkeypatch, writer):
    times = np.cumsum(np.random.default_rng(0).uniform(0.08, 0.12, 24))
    episode = replace(source[0], times=times)
    monkeypatch.setattr(source, "episode", lambda index: episode)
    source.count, source.cameras = 1, ("top", "wrist", "scene")
    dataset = open_dataset(write_all(writer(source, tmp_path / "out", [], stored_keyframes)))
    np.testing.assert_allclose(dataset[0].seconds(dataset.fps), times - times[0])
    assert set(dataset.cameras) == set(source.cameras)
    for camera in source.cameras:
        assert_same_frames(dataset.frames(0, camera), source.frames(0, camera))


@pytest.mark.parametrize(
    ("writer", "name"), [(Hdf5Writer, "ee_pos"), (LeRobotWriter, "joint_state")]
)
def test_a_sensor_survives_a_format_that_uses_its_name(source, tmp_path, monkeypatch, writer, name):
    episode = replace(source[0], sensors={name: source[0].sensors["force"]})
    monkeypatch.setattr(source, "episode", lambda index: episode)
    source.count, writing = 1, writer(source, tmp_path / "out", [], stored_keyframes)
    read = open_dataset(write_all(writing))[0]
    np.testing.assert_equal(read.sensors, {f"{name}_sensor": episode.sensors[name]})
    assert f"becomes {name}_sensor" in writing.caveats[0]


def test_labels_in_another_folder_replace_the_datasets_own(folder, tmp_path):
    segments = [Segment("", 0, 2), Segment("wipe", 2, 27)]
    labels = EpisodeLabels(task="4", seed=101, segments=segments, by="model")
    save_labels(tmp_path / "labels", open_dataset(folder), [labels])
    made = export(tmp_path / "labels", format="lerobot", out=tmp_path / "out", workers=1)
    for dataset in (open_dataset(open_dataset(tmp_path / "labels"), 32), open_dataset(made)):
        assert (dataset[1].segments, dataset[1].labelled_by) == (segments, "model")
        assert (dataset[0].subtasks[0], dataset[0].labelled_by) == ("pick butter", "")
    with pytest.raises(InputError, match="never changes"):
        save_labels(folder / "labels", open_dataset(folder), [labels])
    save_labels(
        tmp_path / "labels", open_dataset(folder), [labels.model_copy(update={"seed": 100})]
    )
    with pytest.raises(InputError, match="labels 27 steps of task 4, seed 100, which has 24"):
        open_dataset(tmp_path / "labels").episode(0)


@pytest.mark.parametrize("steps", [None, [0, 1, 9, 10, 23], [17], []])
def test_frames_keep_their_step_camera_and_orientation(source, folder, steps):
    dataset = open_dataset(folder)
    for index, camera in [(0, "scene"), (2, "observation.images.wrist")]:
        assert_same_frames(
            dataset.frames(index, camera, steps), source.frames(index, camera, steps)
        )


def test_bad_requests_name_the_choices(folder):
    dataset = open_dataset(folder)
    with pytest.raises(InputError, match=r"Unknown camera 'top'.*scene, wrist"):
        dataset.frames(0, "top")
    for steps in ([24], [-1], [3, 2]):
        with pytest.raises(InputError, match="within 0 to 23"):
            dataset.frames(0, "scene", steps)
    with pytest.raises(InputError, match=r"Unknown task '5'.*4, 12"):
        dataset.select(["5"])
    assert dataset.select(episodes=1) == [0, 2]
    assert dataset.select([4]) == [0, 1]
    assert dataset[-1].seed == dataset[2].seed == 102
    with pytest.raises(IndexError, match="has 3 episodes"):
        dataset[3]


def test_the_frame_cache_decodes_once_for_each_size(source, folder, tmp_path, monkeypatch):
    dataset = open_dataset(folder, image_size=32)
    frames = FrameCache(dataset, tmp_path / "cache", stride=10).frames(1, "wrist")
    assert frames.shape == (3, 32, 32, 3)
    assert_same_frames(frames, source.frames(1, "wrist", [0, 10, 20]))

    larger = FrameCache(open_dataset(folder, image_size=48), tmp_path / "cache", stride=10)
    assert larger.frames(1, "wrist").shape == (3, 48, 48, 3)
    monkeypatch.setattr(dataset, "frames", None)
    again = FrameCache(dataset, tmp_path / "cache", stride=10).frames(1, "wrist")
    np.testing.assert_array_equal(again, frames)


def test_the_frame_cache_sees_a_mended_video(source, lerobot, tmp_path):
    FrameCache(open_dataset(lerobot), tmp_path).frames(0, "wrist")
    video = lerobot / "videos/observation.images.wrist/chunk-000/file-000.mp4"
    write_video(video, source.frames(0, "scene"), 20, "h264")
    cached = FrameCache(open_dataset(lerobot), tmp_path).frames(0, "wrist")
    assert_same_frames(cached, source.frames(0, "scene"))


def test_a_folder_of_no_known_format_is_explained(tmp_path):
    with pytest.raises(InputError, match="is not a folder"):
        open_dataset(tmp_path / "nowhere")
    with pytest.raises(InputError, match=r"meta/info\.json"):
        open_dataset(tmp_path)
