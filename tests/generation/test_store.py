import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from data.synthetic import truncate
from PIL import Image

from robomem.api.exporting import export
from robomem.api.generation import generate
from robomem.cli.main import main
from robomem.core.conventions import CAMERA_KEYS
from robomem.core.errors import InputError
from robomem.data import FrameCache, open_dataset
from robomem.data.store.snapshots import HeldSnapshots, SnapshotRecorder, Snapshots
from robomem.tasks.env import TaskEnv

VERSION_1 = Path(__file__).parents[1] / "release/8fc3d4d/store"
STEP, SIZE = 60, 64


@pytest.fixture(scope="module")
def live(store):
    """What a policy saw at one step of the first episode, by camera."""
    dataset = open_dataset(store)
    env = TaskEnv(dataset.task("short"), cameras=False)
    env.reset(seed=100)
    for action in dataset.episode(0).executed_actions[:STEP]:
        env.step(action)
    observation = env.observe(SIZE, dataset.cameras)
    env.close()
    return {camera: observation[CAMERA_KEYS[camera]] for camera in dataset.cameras}


def assert_shows(image, live_image, tolerance):
    """Near the live frame, and much nearer than to any flip of it."""
    flips = live_image, live_image[::-1], live_image[:, ::-1], live_image[::-1, ::-1]
    upright, *flipped = (np.abs(image.astype(int) - flip).mean() for flip in flips)
    assert upright < tolerance and upright < 0.6 * min(flipped)


def test_drawn_frames_are_the_live_ones(store, live, tmp_path):
    dataset = open_dataset(store, image_size=SIZE)
    for camera, image in live.items():
        assert_shows(next(dataset.frames(0, camera, [STEP])), image, tolerance=0.1)
    cached = FrameCache(dataset, tmp_path, stride=STEP // 2).frames(0, "wrist")
    assert_shows(cached[2], live["wrist"], tolerance=0.1)
    assert next(open_dataset(store).frames(1, "scene")).shape == (256, 256, 3)


@pytest.mark.parametrize("format", ["hdf5", "lerobot", "sft"])
def test_exported_frames_are_upright_and_unmirrored(store, live, tmp_path, format):
    options = ["--format", format, "--episodes", 1, "--image-size", SIZE, "--out", tmp_path]
    assert main(["export", str(store), *map(str, options)]) == 0
    if format == "sft":
        stack = Image.open(tmp_path / f"media/episode_000000/frame_{STEP:06d}.jpg")
        images = np.split(np.asarray(stack), 2)
    else:
        images = [next(open_dataset(tmp_path).frames(0, camera, [STEP])) for camera in live]
    for image, live_image in zip(images, live.values(), strict=True):
        assert_shows(image, live_image, tolerance=6)


def test_a_size_that_cannot_be_drawn_stops_an_export_before_it_writes(store, tmp_path, capsys):
    out = tmp_path / "out"
    options = ["--format", "hdf5", "--image-size", "9000", "--out", str(out)]
    assert main(["export", str(store), *options]) == 2
    assert "image size is 9000" in capsys.readouterr().err
    assert not out.exists()


def test_a_version_1_store_gives_its_snapshots_whole_or_by_step():
    episode = open_dataset(VERSION_1)[1]
    saved = np.load(VERSION_1 / "episodes/task-across/seed-000101.npz")["snapshots"]
    assert episode.physics == 1
    np.testing.assert_array_equal(episode.snapshots, saved)
    np.testing.assert_array_equal(list(episode.scene.at([3, 150])), saved[[3, 150]])


def test_snapshots_are_read_a_block_at_a_time(tmp_path):
    rows, recorder = np.random.default_rng(0).random((9000, 5), np.float32), SnapshotRecorder()
    rows[:, 1], rows[300:, 3] = 7, 0
    for row in rows:
        recorder.add(row)
    (tmp_path / "seed.npz").write_bytes(recorder.finish().content())
    snapshots = Snapshots(tmp_path / "seed.npz")
    np.testing.assert_array_equal(list(snapshots.at(range(0, 9000, 51))), rows[::51])
    np.testing.assert_array_equal(list(HeldSnapshots(snapshots).at([8999, 3])), rows[[8999, 3]])
    np.testing.assert_array_equal(np.load(tmp_path / "seed.npz")["snapshots/00001"], rows[256:512])


def test_a_flipped_bit_in_a_block_is_noticed(store, tmp_path):
    path = shutil.copytree(store, tmp_path / "copy") / "episodes/task-short/seed-000100.npz"
    content = bytearray(path.read_bytes())
    content[2000] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"seed-000100\.npz is truncated or damaged"):
        open_dataset(tmp_path / "copy").check_images(0, [])


def test_a_store_goes_on_with_its_own_version_of_a_task(tmp_path):
    made = generate(tasks=["10"], episodes=1, grasps="known", out=tmp_path / "made").root
    older = edited_copy(made, tmp_path, lambda s: s["tasks"]["10"].update(version=0))
    with pytest.warns(UserWarning, match="begun with: version 0 of 10"):
        store = generate(tasks=["10"], episodes=1, grasps="known", out=older)
    assert (len(store), store.task("10").version) == (1, 0)


def test_an_episode_is_drawn_and_worded_again_as_another_split_would_stage_it(tmp_path):
    made = generate(tasks=["10"], episodes=1, grasps="known", split="varied", out=tmp_path / "a")
    first_frames = set()
    for split in (None, "standard", "unseen"):
        dataset = open_dataset(made, SIZE, split=split)
        with TaskEnv("10", SIZE, split=split or "varied") as env:
            seen, _ = env.reset(seed=100)
        assert dataset[0].instruction == seen["prompt"]
        cached = FrameCache(dataset, tmp_path / "cache", stride=500).frames(0, "scene")[0]
        assert_shows(cached, seen[CAMERA_KEYS["scene"]], tolerance=0.1)
        first_frames.add(cached.tobytes())
    again = FrameCache(open_dataset(made, SIZE).redrawn(1), tmp_path / "cache", stride=500)
    assert len(first_frames | {again.frames(0, "scene")[0].tobytes()}) == 4
    with pytest.raises(InputError, match="split: was 'varied', now 'light'"):
        generate(tasks=["10"], episodes=1, grasps="known", split="light", out=made)


def edited_copy(store, tmp_path, change):
    copy = shutil.copytree(store, tmp_path / "copy")
    settings = json.loads((copy / "settings.json").read_text())
    change(settings)
    (copy / "settings.json").write_text(json.dumps(settings))
    return copy


def test_a_newer_format_is_refused(store, tmp_path):
    with pytest.raises(InputError, match=r"format version 3.*Upgrade"):
        open_dataset(edited_copy(store, tmp_path, lambda s: s.update(format_version=3)))


def test_another_mujoco_is_reported(store, tmp_path):
    copy = edited_copy(store, tmp_path, lambda s: s["versions"].update(mujoco="3.0.0"))
    with pytest.warns(UserWarning, match=r"made with MuJoCo 3\.0\.0"):
        next(open_dataset(copy, 32).frames(0, "scene"))


def test_a_scene_that_no_longer_fits_is_not_drawn(store, tmp_path):
    copy = edited_copy(store, tmp_path, lambda s: s["tasks"]["short"]["items"].update(milk=[0, 0]))
    with pytest.raises(InputError, match="has other joints"):
        next(open_dataset(copy, 32).frames(0, "scene"))


def test_a_truncated_episode_is_named(store, tmp_path):
    copy = shutil.copytree(store, tmp_path / "copy")
    truncate(copy / "episodes/task-short/seed-000101.npz")
    assert open_dataset(copy).episode(0).seed == 100
    with pytest.raises(InputError, match=r"seed-000101\.npz is truncated"):
        open_dataset(copy).episode(1)


def test_drawing_a_store_runs_no_script_that_it_names(store, tmp_path):
    script, sign = tmp_path / "theirs.py", tmp_path / "script-was-run"
    script.write_text(f"open({str(sign)!r}, 'w')")

    def name_the_script(settings):
        settings["tasks"]["short"].update(script=f"{script}:Script", plan=[])

    dataset = open_dataset(edited_copy(store, tmp_path, name_the_script), 16)
    made = export(dataset, format="hdf5", episodes=1, out=tmp_path / "out", workers=1)
    expected = open_dataset(store, 16).views(0, ["scene"], [STEP])
    for drawn in (dataset, open_dataset(made)):
        np.testing.assert_equal(drawn.views(0, ["scene"], [STEP]), expected)
    with pytest.raises(InputError, match="trust_script"):
        next(dataset.posed(0, [0]))
    assert not sign.exists()


def test_no_file_of_a_store_is_passed_over_in_silence(store, tmp_path):
    folder = shutil.copytree(store, tmp_path / "copy") / "episodes/task-short"
    (folder / "seed-000101.npz").rename(folder / "seed-000101 (1).npz")
    shutil.copytree(folder, folder.with_name("task-other"))
    with pytest.warns(UserWarning) as warned:
        assert len(open_dataset(tmp_path / "copy")) == 1
    ignored, lost = (str(warning.message) for warning in warned)
    assert "task-short/seed-000101 (1).npz" in ignored and "task-other/seed-000100.npz" in ignored
    assert "holds 1 of the 2 episodes" in lost


def test_a_renamed_episode_is_not_taken_for_another_seeds(store, tmp_path):
    folder = shutil.copytree(store, tmp_path / "copy") / "episodes/task-short"
    (folder / "seed-000101.npz").rename(folder / "seed-000150.npz")
    with pytest.raises(InputError, match="holds task short, seed 101"):
        open_dataset(tmp_path / "copy").episode(1)


@pytest.mark.filterwarnings("ignore:.*paraphrases")
def test_an_export_knows_the_tasks_and_settings_that_it_came_from(store, tmp_path):
    source = open_dataset(store, split="varied")
    first = export(source, format="hdf5", episodes=1, image_size=8, out=tmp_path / "first")
    second = export(first, format="lerobot", out=tmp_path / "second")
    origin = open_dataset(second).origin
    assert origin.task("short") == source.task("short")
    assert (origin.conditions.split, origin.generation["pause"]) == ("varied", 0)
    drawn = open_dataset(store, 8, split="varied").views(0, ["scene"], [5])
    np.testing.assert_equal(open_dataset(first).views(0, ["scene"], [5]), drawn)
