"""What holds for every format."""

import numpy as np
import pytest
from data.synthetic import assert_same_frames

from robomem.core.errors import InputError
from robomem.data import FrameCache, open_dataset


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


def test_a_folder_of_no_known_format_is_explained(tmp_path):
    with pytest.raises(InputError, match="is not a folder"):
        open_dataset(tmp_path / "nowhere")
    with pytest.raises(InputError, match=r"meta/info\.json"):
        open_dataset(tmp_path)
