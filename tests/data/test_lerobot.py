import json
from io import BytesIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from data.synthetic import SyntheticDataset, assert_same_frames, truncate, write_all
from PIL import Image

from robomem.core.errors import InputError
from robomem.data import open_dataset
from robomem.data.keyframes import stored_keyframes
from robomem.data.lerobot.writer import LeRobotWriter
from robomem.data.video import write_video

WRIST_VIDEO = "videos/observation.images.wrist/chunk-000/file-001.mp4"


def edit_info(folder, change):
    path = folder / "meta/info.json"
    info = json.loads(path.read_text())
    change(info)
    path.write_text(json.dumps(info))


def test_av1_keeps_every_frame(source, tmp_path):
    folder = write_all(LeRobotWriter(source, tmp_path / "av1", ["wrist"], stored_keyframes, "av1"))
    assert_same_frames(open_dataset(folder).frames(1, "wrist"), source.frames(1, "wrist"))


@pytest.mark.parametrize("dropped", ["subtask_index", "language_persistent"])
def test_either_subtask_convention_is_enough(source, tmp_path, dropped):
    lerobot = write_all(LeRobotWriter(source, tmp_path, [], stored_keyframes, language=True))
    edit_info(lerobot, lambda info: info["features"].pop(dropped))
    assert [e.subtasks for e in open_dataset(lerobot)] == [e.subtasks for e in source]


def test_every_type_is_one_that_lerobot_before_0_6_knows(lerobot):
    features = json.loads((lerobot / "meta/info.json").read_text())["features"]
    assert {one["dtype"] for one in features.values()} == {"video", "float32", "int64", "bool"}
    columns = pq.read_schema(lerobot / "data/chunk-000/file-000.parquet").names
    assert set(columns) == {key for key, one in features.items() if one["dtype"] != "video"}


def test_a_dataset_without_labels_opens_and_exports(tmp_path):
    source = SyntheticDataset(tmp_path, labels=("", ""))
    folder = write_all(LeRobotWriter(source, tmp_path / "out", [], stored_keyframes, "h264"))
    assert not (folder / "meta/subtasks.parquet").exists()
    assert open_dataset(folder).episode(0).subtasks == ("",) * 16


def test_statistics_cover_all_episodes(source, lerobot):
    stats = json.loads((lerobot / "meta/stats.json").read_text())
    actions = np.concatenate([episode.actions for episode in source]).astype(float)
    for name in ("min", "max", "mean", "std"):
        np.testing.assert_allclose(stats["action"][name], getattr(actions, name)(axis=0))
    assert stats["action"]["count"] == [len(actions)]
    pixels = np.concatenate([list(source.frames(i, "scene")) for i in range(3)]) / 255
    for name in ("mean", "std"):
        expected = getattr(pixels, name)(axis=(0, 1, 2)).reshape(3, 1, 1)
        np.testing.assert_allclose(stats["observation.images.scene"][name], expected, atol=0.02)


def png(image):
    buffer = BytesIO()
    Image.fromarray(image).save(buffer, "png")
    return {"bytes": buffer.getvalue(), "path": None}


def test_episodes_that_share_files_with_old_tables_and_other_paths(source, tmp_path):
    root, lengths = tmp_path / "shared", [len(episode) for episode in source]
    (root / "meta/episodes/chunk-000").mkdir(parents=True)
    starts = np.cumsum([0, *lengths[:-1]]) / 15
    scene, wrist = ([f for i in range(3) for f in source.frames(i, c)] for c in source.cameras)
    write_video(root / "cam.high-0.mp4", scene, 15, "h264")
    frames = {
        "episode_index": np.repeat(range(3), lengths),
        "timestamp": np.concatenate([np.arange(n, dtype=np.float32) / 15 for n in lengths]),
        "task_index": [0] * sum(lengths),
        "subtask_index": [-1 if step < 5 else 0 for n in lengths for step in range(n)],
        "hand": [png(image) for image in wrist],
    }
    pq.write_table(pa.table(frames), root / "0-0.parquet", row_group_size=20)
    rows = {"episode_index": range(3), "tasks": [["tidy"]] * 3, "length": lengths}
    for part in ("data", "videos/cam.high"):
        rows |= {f"{part}/chunk_index": [0] * 3, f"{part}/file_index": [0] * 3}
    rows["videos/cam.high/from_timestamp"] = starts
    pq.write_table(pa.table(rows), root / "meta/episodes/chunk-000/file-000.parquet")
    for kind, text in [("task", "tidy"), ("subtask", "wipe")]:
        table = pa.table({f"{kind}_index": [0], "__index_level_0__": [text]})
        pq.write_table(table, root / f"meta/{kind}s.parquet")
    types = {"cam.high": "video", "hand": "image", "subtask_index": "int64"}
    info = {
        "codebase_version": "v3.0",
        "fps": 15,
        "features": {name: {"dtype": dtype} for name, dtype in types.items()},
        "data_path": "{chunk_index}-{file_index}.parquet",
        "video_path": "{video_key}-{file_index}.mp4",
    }
    (root / "meta/info.json").write_text(json.dumps(info))

    dataset = open_dataset(root)
    episode = dataset.episode(1)
    assert (episode.instruction, episode.seed, episode.actions.shape) == ("tidy", 1, (27, 0))
    assert episode.segments == [("", 0, 5), ("wipe", 5, 27)]
    assert_same_frames(dataset.frames(1, "cam.high"), source.frames(1, "scene"))
    assert_same_frames(dataset.frames(2, "hand", [3, 29]), source.frames(2, "wrist", [3, 29]))


@pytest.mark.parametrize(
    "name",
    [
        WRIST_VIDEO,
        "data/chunk-000/file-001.parquet",
        "meta/episodes/chunk-000/file-001.parquet",
        "meta/tasks.parquet",
    ],
)
def test_a_truncated_file_is_named(lerobot, name):
    truncate(lerobot / name)
    with pytest.raises(InputError, match=f"{name} is truncated"):
        dataset = open_dataset(lerobot)
        dataset.episode(1)
        dataset.check_images(1, dataset.cameras)


def test_a_short_or_missing_video_is_named(source, lerobot):
    write_video(lerobot / WRIST_VIDEO, source.frames(1, "wrist", range(26)), 20, "h264")
    with pytest.raises(InputError, match=f"{WRIST_VIDEO} is truncated: it has no frame at 1.30 s"):
        open_dataset(lerobot).check_images(1, ["wrist"])
    (lerobot / WRIST_VIDEO).unlink()
    with pytest.raises(InputError, match=f"{WRIST_VIDEO} is missing"):
        open_dataset(lerobot).check_images(1, ["wrist"])


def test_lost_frames_and_episodes_are_named(lerobot):
    path = lerobot / "data/chunk-000/file-000.parquet"
    pq.write_table(pq.read_table(path).slice(0, 10), path)
    with pytest.raises(InputError, match="holds 10 frames of episode 0, not 24"):
        open_dataset(lerobot).episode(0)
    (lerobot / "meta/episodes/chunk-000/file-001.parquet").unlink()
    with pytest.raises(InputError, match="no row for episode 1"):
        open_dataset(lerobot)


def test_an_unknown_format_is_refused(lerobot):
    edit_info(lerobot, lambda info: info.update(codebase_version="v1.6"))
    with pytest.raises(InputError, match=r"format v1\.6, and robomem reads v2 and v3"):
        open_dataset(lerobot)


@pytest.mark.parametrize(("side", "message"), [(65, "even sides"), (32, "--codec h264")])
def test_sizes_that_video_cannot_hold_are_refused_early(tmp_path, side, message):
    source = SyntheticDataset(tmp_path, side=side)
    writer = LeRobotWriter(source, tmp_path, [], stored_keyframes, "av1")
    with pytest.raises(InputError, match=message):
        writer.add(0)
