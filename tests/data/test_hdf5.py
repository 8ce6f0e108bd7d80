import shutil
from dataclasses import replace

import h5py
import numpy as np
import pytest
from data.synthetic import truncate, write_all
from scipy.spatial.transform import Rotation

from robomem.core.errors import InputError
from robomem.data import open_dataset
from robomem.data.hdf5.writer import Hdf5Writer
from robomem.data.keyframes import stored_keyframes

FOLDER = "Multi-Occlusion/4_butter_in_a_drawer_dataset/subtask_data"
MIDDLE = f"{FOLDER}/place_butter_in_top_drawer_1_seed100_task4.hdf5"


def test_files_have_the_published_names_and_arrays(hdf5):
    with h5py.File(hdf5 / MIDDLE) as file:
        demo = file["data/demo_0"]
        assert demo.attrs["num_samples"] == 8
        assert demo["actions"].shape == (8, 7) and demo["actions"].dtype == np.float64
        assert {name: array.shape[1:] for name, array in demo["obs"].items()} == {
            "agentview_rgb": (64, 64, 3),
            "eye_in_hand_rgb": (64, 64, 3),
            "ee_states": (6,),
            "ee_pos": (3,),
            "ee_ori": (3,),
            "gripper_states": (2,),
            "joint_states": (7,),
            "force": (6,),
        }
        assert demo["keyframe_indices"][:].tolist() == [3]


def write_published_style(root, keyframes):
    folder = root / "Multi-Object_Counting/7_pour_sauce_dataset/subtask_data"
    folder.mkdir(parents=True)
    for order in range(11):
        with h5py.File(folder / f"pour_sauce_{order % 2}_{order}_seed104_task7.hdf5", "w") as file:
            demo = file.create_group("data/demo_3")
            demo.attrs["language_instruction"] = np.bytes_(f"pour {order}")
            demo["actions"] = np.full((2, 7), order, float)
            demo["obs/ee_states"], demo["obs/gripper_states"] = np.ones((2, 6)), np.ones((2, 2))
            demo["keyframe_indices"] = np.array(keyframes, np.uint8)
    (folder.parent / "pour_sauce_full_seed104_task7.hdf5").touch()


def test_files_without_our_attributes_open(tmp_path):
    write_published_style(tmp_path, keyframes=[1])
    with pytest.warns(UserWarning, match="no instruction for the whole task"):
        (episode,) = open_dataset(tmp_path)
    assert (episode.instruction, episode.category) == ("pour sauce", "counting")
    assert episode.actions[::2, 0].tolist() == list(range(11))
    assert episode.subtasks[:4] == ("pour sauce 0",) * 2 + ("pour sauce 1",) * 2
    assert episode.keyframes == tuple(range(1, 22, 2))
    assert episode.joints.shape == (22, 0)


def test_keyframes_outside_their_segment_are_reported(tmp_path):
    write_published_style(tmp_path, keyframes=[200])
    with pytest.warns(UserWarning, match="Ignoring keyframe_indices"):
        assert open_dataset(tmp_path, instructions="Pour.").episode(0).keyframes == ()


def test_the_user_can_give_the_instruction(hdf5):
    dataset = open_dataset(hdf5, instructions={12: "Put it away."})
    assert [one.instruction == "Put it away." for one in dataset] == [False, False, True]
    with pytest.raises(InputError, match="Unknown task '5'"):
        open_dataset(hdf5, instructions={"5": "Put it away."})


def test_no_file_is_skipped_in_silence(hdf5):
    shutil.copy(hdf5 / MIDDLE, hdf5 / FOLDER / "put_butter_have_object_seed100_task4.hdf5")
    (hdf5 / "notes.hdf5").touch()
    with pytest.warns(UserWarning, match=r"Ignoring .*notes\.hdf5"):
        dataset = open_dataset(hdf5)
    with pytest.warns(UserWarning, match=r"Skipping .*have_object.* has no order number"):
        assert dataset.select(skip_bad=True) == [1, 2]


def test_linked_folders_are_read_and_other_data_is_named(hdf5, tmp_path):
    (root := tmp_path / "linked").mkdir()
    (root / "there").symlink_to(hdf5)
    (root / "back").symlink_to(root)
    (root / "place_0_seed7_task4.h5").touch()
    (root / "drawer_full_seed100_task4.hdf5").touch()
    (root / "drawer_full_seed200_task4.hdf5").touch()
    with pytest.warns(UserWarning) as warned:
        assert len(open_dataset(root)) == 3
    stranger, alone = (str(warning.message) for warning in warned)
    assert "seed7_task4.h5" in stranger and "seed200" in alone and "seed100" not in alone


def test_joints_that_one_segment_lacks_are_not_dropped_from_all(hdf5):
    with h5py.File(hdf5 / MIDDLE, "r+") as file:
        del file["data/demo_0/obs/joint_states"]
    with pytest.raises(InputError, match="lack obs/joint_states"):
        open_dataset(hdf5).episode(0)


def test_files_hold_the_canonical_rotation_and_readers_get_ours(source, tmp_path, monkeypatch):
    states = np.zeros((24, 8), np.float32)
    states[:, 3:6] = np.linspace([2.6, 0.4, -0.2], [3.7, -0.3, 0.5], 24)
    episode = replace(source[0], states=states, requests=((8, "Now the milk."),))
    monkeypatch.setattr(source, "episode", lambda index: episode)
    source.count = 1
    out = write_all(Hdf5Writer(source, tmp_path / "out", [], stored_keyframes))
    (read,) = open_dataset(out)
    assert read.requests == episode.requests
    canonical = Rotation.from_rotvec(states[:, 3:6]).as_rotvec()
    assert 0 < (canonical[:, 0] < 0).sum() < 24
    np.testing.assert_allclose(read.states, states, atol=1e-5)
    as_stored = open_dataset(out, rotation="canonical")[0].states
    np.testing.assert_allclose(as_stored[:, 3:6], canonical, atol=1e-5)
    for order, path in enumerate(sorted(out.rglob("*.hdf5"))):
        with h5py.File(path, "r+") as file:
            demo = file["data/demo_0"]
            np.testing.assert_allclose(demo["obs/ee_ori"], canonical[8 * order :][:8], atol=1e-5)
            del demo.attrs["state_rotation"]  # as 0.1 wrote it, with --rotation canonical
    np.testing.assert_allclose(open_dataset(out)[0].states, as_stored, atol=1e-5)


@pytest.mark.parametrize("order", [0, 1, 2])
def test_a_missing_segment_is_named(hdf5, order):
    next(hdf5.rglob(f"*_{order}_seed100_task4.hdf5")).unlink()
    dataset = open_dataset(hdf5)
    with pytest.raises(InputError, match=rf"Segment {order} .* of task 4, seed 100 is not in"):
        dataset.episode(0)
    assert dataset.episode(1).seed == 101


def test_a_doubled_segment_is_named(hdf5):
    shutil.copy(hdf5 / MIDDLE, hdf5 / FOLDER / "again_1_seed100_task4.hdf5")
    with pytest.raises(InputError, match=r"Segment 1 .* twice: .*again_1.* and .*place_butter"):
        open_dataset(hdf5).episode(0)


def test_a_truncated_file_is_named(hdf5):
    truncate(hdf5 / MIDDLE)
    with pytest.raises(InputError, match=f"{MIDDLE} is truncated"):
        open_dataset(hdf5).episode(0)


def test_a_missing_camera_is_named(hdf5):
    with h5py.File(hdf5 / MIDDLE, "r+") as file:
        del file["data/demo_0/obs/eye_in_hand_rgb"]
    open_dataset(hdf5).check_images(0, ["scene"])
    with pytest.raises(InputError, match=f"{MIDDLE} lacks the wrist camera"):
        open_dataset(hdf5).check_images(0, ["wrist"])


def test_other_camera_names_must_be_given_in_order(source, tmp_path):
    source.cameras = ("left", "top")
    with pytest.raises(InputError, match="Choose from: left, top"):
        Hdf5Writer(source, tmp_path, [], stored_keyframes)
    assert Hdf5Writer(source, tmp_path, ["top", "left"], stored_keyframes).cameras == [
        "top",
        "left",
    ]
