"""Nothing in another tool's dataset is lost or mismatched without a word."""

import json
from contextlib import nullcontext

import av
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from data.foreign import CAMERA, DEPTH, Foreign, numbers_in, tiff
from data.synthetic import write_all

from robomem.core.errors import InputError
from robomem.data import open_dataset
from robomem.data.keyframes import PhysicalRule, stored_keyframes
from robomem.data.lerobot.layout import LANGUAGE, LANGUAGE_TYPE
from robomem.data.lerobot.writer import LeRobotWriter

VALUES = np.random.default_rng(0).normal(size=(40, 6))


@pytest.fixture
def foreign(tmp_path):
    return Foreign(tmp_path / "theirs")


def exported(foreign, version="v3.0", **options):
    dataset, out = open_dataset(foreign.save(), **options), foreign.root.with_name(version)
    writer = LeRobotWriter(dataset, out, [], stored_keyframes, "h264", version=version)
    write_all(writer)
    return writer


def meta(writer, name):
    return json.loads((writer.out / f"meta/{name}.json").read_text())


def column(writer, name):
    files = sorted(writer.out.glob("data/*/*.parquet"))
    return [cell for file in files for cell in pq.read_table(file)[name].to_pylist()]


def test_a_row_shows_the_frame_at_its_timestamp(foreign):
    kept = [*range(5), *range(15, 30)]
    foreign.add("timestamp", np.float32([*kept, *range(20)]) / 30)
    foreign.film(50, bounds=(0, 1, 50 / 30))
    writer = exported(foreign)
    for dataset in (writer.dataset, open_dataset(writer.out)):
        assert numbers_in(dataset.frames(0, "top")) == kept
        assert numbers_in(dataset.frames(1, "top", [0, 1, 19])) == [30, 31, 49]
    assert "timestamps are not 1/30 s apart" in writer.caveats[0]
    np.testing.assert_allclose(column(writer, "source_timestamp")[5], 0.5)
    np.testing.assert_allclose(open_dataset(writer.out)[0].seconds(30) * 30, kept, atol=1e-4)


def test_a_faster_video_gives_every_other_frame(foreign):
    foreign.film(80, fps=60)
    assert numbers_in(open_dataset(foreign.save()).frames(1, "top")) == list(range(40, 80, 2))


@pytest.mark.parametrize(
    ("times", "video", "message"),
    [
        (np.arange(20) / 30, {"fps": 25}, "runs at 25 frames a second"),
        (np.arange(20) / 30, {"fps": 29.97}, "runs at 29.97 frames a second"),
        (np.arange(20) / 31, {}, "ms away"),
        (np.arange(20) / 15, {}, "outside its video"),
        (np.arange(20) / 30 + 1.7e9, {}, "timestamp"),
        (np.zeros(20), {}, "does not ascend at row 1"),
        (np.arange(20) / 30, {"bounds": (0, 0.5, 1)}, "which lasts 0.500 s"),
    ],
)
@pytest.mark.filterwarnings("ignore:Ignoring the timestamp")
def test_clocks_that_disagree_are_refused(foreign, times, video, message):
    foreign.add("timestamp", np.float32([*times, *times]))
    foreign.film(40, **video)
    with pytest.raises(InputError, match=message):
        exported(foreign)


def test_a_tolerance_lets_jittery_timestamps_take_the_nearest_frame(foreign):
    jitter = np.random.default_rng(0).uniform(0, 0.008, 40) * np.tile([1, -1], 20)
    foreign.add("timestamp", np.float32(np.tile(np.arange(20), 2) / 30 + jitter))
    with pytest.raises(InputError, match="give --tolerance"):
        open_dataset(foreign.save()).check_images(0, ["top"])
    dataset = open_dataset(foreign.root, tolerance=0.01)
    assert numbers_in(dataset.frames(1, "top")) == list(range(20, 40))


def test_shuffled_rows_and_doubled_episodes_are_refused(foreign):
    foreign.add("frame_index", np.tile(np.arange(20)[::-1], 2))
    with pytest.raises(InputError, match="out of order"):
        open_dataset(foreign.save()).episode(0)
    foreign.episodes["episode_index"] = [1, 1]
    with pytest.raises(InputError, match="episode 1 twice"):
        open_dataset(foreign.save())


@pytest.mark.parametrize("version", ["v3.0", "v2.1"])
def test_other_columns_keep_their_names_types_and_values(foreign, version):
    foreign.add("state", VALUES, names=list("abcdef"))
    foreign.add("actions", np.float32(VALUES[:, :2]))
    foreign.add("touch", VALUES.reshape(40, 2, 3))
    foreign.add("next.done", np.arange(40) % 20 == 19)
    foreign.add("subtask", np.repeat(["wipe", "dry"], 20), dtype="string")
    foreign.columns["undeclared"] = [0] * 40
    foreign.episodes["operator"] = [None, "b"]
    writer = exported(foreign, version)
    for name in ("state", "actions", "touch", "next.done", "subtask"):
        np.testing.assert_array_equal(column(writer, name), foreign.columns[name])
        assert meta(writer, "info")["features"][name] == foreign.features[name]
    assert meta(writer, "info")["robot_type"] == "arm"
    np.testing.assert_allclose(meta(writer, "stats")["touch"]["mean"], VALUES.mean(0).reshape(2, 3))
    assert [text.partition(" (")[0] for text in writer.caveats] == [
        "This export leaves out undeclared"
    ]
    again = open_dataset(writer.out)
    np.testing.assert_array_equal(again[1].states, np.float32(VALUES[20:]))
    assert (again[1].actions.shape, again[1].subtasks[0]) == ((20, 2), "dry")
    assert again.files.rows[1]["operator"] == "b"


@pytest.mark.parametrize("version", ["v3.0", "v2.1"])
def test_columns_of_indices_point_to_the_same_texts(foreign, version):
    foreign.tasks = {0: "Stack", 1: "valid", 3: "Sort"}
    foreign.add("task_index", np.full(40, 3))
    foreign.add("annotation.validity", np.ones(40, np.int64))
    (foreign.root / "meta").mkdir()
    (foreign.root / "meta/modality.json").write_text("{}")
    writer = exported(foreign, version)
    again = open_dataset(writer.out)
    assert again.texts["task"][column(writer, "annotation.validity")[0]] == "valid"
    assert again[1].instruction == "Sort"
    assert meta(writer, "modality") == {} and not writer.caveats
    if version == "v3.0":  # where LeRobot goes by the row
        assert pq.read_table(writer.out / "meta/tasks.parquet")["task"][3].as_py() == "Sort"


def test_rows_are_found_in_whichever_file_they_are(foreign):
    foreign.add("action", VALUES)
    first = foreign.save() / "data/chunk-000/file-000.parquet"
    rows = pq.read_table(first)
    pq.write_table(rows.slice(0, 25), first)
    pq.write_table(rows.slice(25), first.with_name("file-001.parquet"))
    np.testing.assert_allclose(open_dataset(foreign.root)[1].actions, VALUES[20:], atol=1e-6)


def test_rows_and_labels_that_the_metadata_lacks_are_named(foreign):
    foreign.episodes = {name: values[:1] for name, values in foreign.episodes.items()}
    foreign.add("subtask_index", np.zeros(40, np.int64))
    with pytest.warns(UserWarning) as warned:
        assert len(open_dataset(foreign.save())) == 1
    rows, labels = (str(warning.message) for warning in warned)
    assert "the rows of episode 1" in rows and "subtasks.parquet is missing" in labels


@pytest.mark.parametrize(
    ("names", "has_position", "is_a_pose"),
    [
        (None, True, True),
        (["state"], True, True),
        ({"motors": [*"xyz", *["axis_angle"] * 3, *["gripper"] * 2]}, True, True),
        ("eef_pos_0 eef_pos_1 eef_pos_2 ori_0 ori_1 ori_2 finger_joint1 finger_joint2", True, True),
        ("x y z roll pitch yaw pad gripper", True, False),
        ("ee.x ee.y ee.z ee.qx ee.qy ee.qz ee.qw gripper", True, False),
        ("joint_1 joint_2 joint_3 joint_4 joint_5 joint_6 joint_7 gripper", False, False),
        ({"motors": [f"motor_{number}" for number in range(8)]}, False, False),
        (["joint_positions"], False, False),
        ("pan.pos lift.pos bend.pos flex.pos turn.pos twist.pos jaw.pos grip.pos", False, False),
    ],
)
def test_only_a_pose_is_taken_for_one(foreign, names, has_position, is_a_pose):
    names = names.split() if isinstance(names, str) else names
    foreign.add("observation.state", np.tile(VALUES[:, :4], 2), names=names)
    foreign.add("action", np.zeros((40, 7)))
    dataset = open_dataset(foreign.save())
    with nullcontext() if has_position else pytest.raises(InputError, match="--position-columns"):
        PhysicalRule()(dataset[0], 30)
    with nullcontext() if is_a_pose else pytest.raises(InputError, match="the state of task 0"):
        LeRobotWriter(dataset, foreign.root, [], stored_keyframes, rotation="canonical").add(0)


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((-1, 0, 0, -1), lambda image: np.rot90(image, 2)),
        ((0, 1, -1, 0), lambda image: np.rot90(image, -1)),  # a phone held upright
        ((0, -1, 1, 0), np.rot90),
        ((-1, 0, 0, 1), np.fliplr),
    ],
)
def test_a_video_is_turned_as_its_header_says(foreign, matrix, shown):
    (stored,) = open_dataset(foreign.save()).frames(0, "top", [3])
    (path,) = foreign.root.rglob("*.mp4")
    content = bytearray(path.read_bytes())
    start, (a, b, c, d) = content.rindex(b"tkhd") + 44, matrix
    content[start : start + 20] = (65536 * np.array([a, b, 0, c, d])).astype(">i4").tobytes()
    path.write_bytes(content)
    (image,) = open_dataset(foreign.root).frames(0, "top", [3])
    np.testing.assert_array_equal(image, shown(stored))


def test_columns_can_be_renamed(foreign):
    foreign.add("qpos", VALUES)
    assert open_dataset(foreign.save())[0].states.shape == (20, 0)
    writer = exported(foreign, rename={"qpos": "observation.state", CAMERA: "image"})
    for dataset in (writer.dataset, open_dataset(writer.out)):
        assert dataset[0].states.shape == (20, 6)
        assert numbers_in(dataset.frames(1, "image", [3])) == [23]
    wrong = {"qpo": "Did you mean 'qpos'", "timestamp": "fixes the names", CAMERA: "Two columns"}
    for name, message in wrong.items():
        with pytest.raises(InputError, match=message):
            open_dataset(foreign.root, rename={name: "qpos"})


def test_language_other_than_subtasks_is_kept(foreign):
    plan = {"role": "assistant", "content": "first wipe", "style": "plan", "timestamp": 0.1}
    foreign.columns[LANGUAGE] = pa.array([[plan]] * 40, LANGUAGE_TYPE)
    foreign.features[LANGUAGE] = {"dtype": "language", "shape": [1]}
    writer = exported(foreign)
    assert column(writer, LANGUAGE) == foreign.columns[LANGUAGE].to_pylist()
    assert not writer.caveats
    assert f"leaves out {LANGUAGE}" in exported(foreign, "v2.1").caveats[0]


def test_depth_stays_depth_or_is_left_out_with_a_word(foreign):
    foreign.film_depth("range")
    foreign.columns["hand_depth"] = [tiff(DEPTH + n) for n in range(40)]
    foreign.features["hand_depth"] = {"dtype": "image", "shape": [64, 64, 1]}
    writer = exported(foreign)
    assert writer.dataset.cameras == ("top",) and not writer.caveats
    assert column(writer, "hand_depth") == foreign.columns["hand_depth"]
    with av.open(writer.out / "videos/range/chunk-000/file-001.mp4") as video:
        levels = [frame.to_ndarray(format="gray12le") for frame in video.decode(video=0)]
    np.testing.assert_array_equal(levels, [DEPTH + n for n in range(20, 40)])
    features = meta(writer, "info")["features"]
    assert features["range"]["info"]["video.depth_max"] == 3
    assert features["hand_depth"]["info"]["is_depth_map"]
    assert "leaves out range, hand_depth" in exported(foreign, "v2.1").caveats[0]


def test_depth_that_is_not_marked_is_refused_as_colour(foreign):
    foreign.film_depth("range")
    del foreign.features["range"]["info"]
    foreign.columns["hand"] = [tiff(DEPTH)] * 40
    foreign.features["hand"] = {"dtype": "image"}
    for camera in ("range", "hand"):
        with pytest.raises(InputError, match="is_depth_map"):
            next(open_dataset(foreign.save()).frames(0, camera))


def test_statistics_are_those_of_all_finite_frames(foreign):
    values = VALUES + np.repeat([0, 10], 20)[:, None]
    values[3], values[20:, 5] = np.nan, np.nan
    foreign.add("action", values)
    foreign.add("force", VALUES[:, :2])
    foreign.columns["force"][:25] = [None] * 25
    writer = exported(foreign)
    np.testing.assert_allclose(meta(writer, "stats")["force"]["mean"], VALUES[25:, :2].mean(0))
    stats = meta(writer, "stats")["action"]
    for name in ("min", "max", "mean", "std"):
        np.testing.assert_allclose(stats[name], getattr(np, f"nan{name}")(values, axis=0))
    for name, share in {"q01": 0.01, "q50": 0.5, "q99": 0.99}.items():
        np.testing.assert_allclose(stats[name], np.nanquantile(values, share, axis=0))
    assert "actions hold NaN" in writer.caveats[0]
