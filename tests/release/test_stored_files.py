"""What each release wrote opens whole, replays and reports."""

import html
from pathlib import Path

import numpy as np
import pytest
from release.release_commands import COMMANDS, FIRST, SECOND
from release.user import read, replayed, robomem
from safetensors.numpy import load_file

from robomem import Agent, load_run
from robomem.data import open_dataset

RUNS = [(one, folder) for one in COMMANDS for folder in COMMANDS[one] if folder.startswith("runs/")]
AS_THEN = "--detail fast"  # the upgrade step, since that was the default
both_releases = pytest.mark.parametrize("release", COMMANDS)


def assert_within(stored, fresh):
    """New fields may appear, but none may go or change."""
    if isinstance(stored, dict):
        assert stored.keys() <= fresh.keys()
        for key in stored:
            assert_within(stored[key], fresh[key])
    elif isinstance(stored, list):
        for pair in zip(stored, fresh, strict=True):
            assert_within(*pair)
    else:
        assert fresh == (pytest.approx(stored) if isinstance(stored, float) else stored)


@pytest.mark.parametrize(("release", "folder"), RUNS)
def test_a_run_opens_whole_and_gives_the_same_summary(folder):
    episodes = [one.model_dump(mode="json") for one in load_run(Path(folder)).results]
    assert_within(read(f"{folder}/episodes.jsonl"), episodes)

    stored = read(f"{folder}/summary.json")
    del stored["versions"]["robomem"]
    assert robomem(f"report {folder}") == 0
    assert_within(stored, read(f"{folder}/summary.json"))
    assert not Path("script-was-run").exists()


@pytest.mark.parametrize("release", [FIRST])
def test_the_report_shows_stored_videos_and_traces():
    assert robomem("report runs/learned runs/forgetful runs/planner") == 0
    page = html.unescape(Path("runs/learned/comparison.html").read_text())
    assert "data:video/mp4" in page
    assert read("runs/learned/traces/taskacross-seed0.json")["diagnosis"]["explanation"] in page
    assert "not stored" in page.lower()


@pytest.mark.parametrize(
    ("release", "folder", "count"),
    [(FIRST, "runs/oracle", 7), (SECOND, "runs/oracle", 1), (SECOND, "runs/learned", 2)],
)
def test_a_run_replays_exactly(folder, count):
    assert f"{count} of {count} episodes replay exactly." in replayed(
        f"replay {folder} --workers 1"
    )


@pytest.mark.parametrize(
    ("release", "folder"),
    [(FIRST, f"runs/{name}") for name in ("planner", "mine")]
    + [(SECOND, f"runs/{name}") for name in ("learned", "mine")],
)
def test_a_runs_command_plays_its_episodes_as_it_did(release, folder):
    """These load the stored planners, executor, task file and look too."""
    command = COMMANDS[release][folder].removesuffix(" --workers 1")
    assert robomem(f"{command} --out again --workers 1 {AS_THEN}") == 0
    for stored, fresh in zip(
        *(read(f"{at}/episodes.jsonl") for at in (folder, "again")), strict=True
    ):
        for field in ("task", "seed", "outcome", "steps", "hidden", "timeline"):
            assert fresh[field] == stored[field]
        name = "actions/task{task}-seed{seed}.npz".format(**stored)
        actions = (np.load(Path(at, name))["actions"] for at in (folder, "again"))
        # `skills` now grasps half a millimetre off, so a part of a pick may begin a step apart.
        least = 0.95 if (release, folder) == (SECOND, "runs/mine") else 1
        assert np.isclose(*actions, rtol=0, atol=0.05).mean() >= least


@pytest.mark.parametrize("release", [FIRST])
def test_a_run_is_never_finished_with_newer_weights_of_the_same_name():
    journal = Path("runs/learned/episodes.jsonl")
    journal.write_text(stored := journal.read_text().splitlines(keepends=True)[0])
    assert robomem(f"{COMMANDS[FIRST]['runs/learned']} --out runs/learned {AS_THEN}") == 2
    assert journal.read_text() == stored


@both_releases
def test_a_run_on_a_robot_resumes_and_makes_its_dataset_again(release):
    assert robomem(f"{COMMANDS[release]['runs/robot']} --out runs/robot --resume-anyway") == 0
    (episode,) = open_dataset("runs/robot/dataset")
    assert len(episode.actions) == read("runs/robot/episodes.jsonl")[0]["steps"]


@both_releases
def test_a_store_resumes_and_makes_a_deleted_episode_again(release):
    (file,) = Path("store/episodes").glob("*/seed-000101.npz")
    stored = open_dataset("store").episode(1)
    file.unlink()
    assert robomem(f"{COMMANDS[release]['store']} --out store {AS_THEN}") == 0
    again = open_dataset("store").episode(1)
    assert (again.segments, again.hidden) == (stored.segments, stored.hidden)
    np.testing.assert_allclose(again.executed_actions, stored.executed_actions, atol=0.02)


@both_releases
@pytest.mark.parametrize(("folder", "size"), [("hdf5", 6), ("lerobot", 64)])
def test_an_export_opens_whole(folder, size):
    store = open_dataset("store", image_size=size)
    source, (episode,) = store.episode(0), (exported := open_dataset(folder))
    for field in ("task", "seed", "instruction", "subtasks", "segments"):
        assert getattr(episode, field) == getattr(source, field)
    for field in ("states", "actions", "joints", "keyframes"):
        np.testing.assert_allclose(getattr(episode, field), getattr(source, field), atol=1e-6)
    (image,), (drawn,) = (list(one.frames(0, "scene", [60])) for one in (exported, store))
    assert np.abs(image.astype(int) - drawn).mean() < 5


@both_releases
def test_an_executors_checkpoint_acts():
    observation = {"observation/state": np.zeros(8), "prompt": "pick butter"}
    observation |= dict.fromkeys(
        ("observation/image", "observation/wrist_image"), np.zeros((32, 32, 3), np.uint8)
    )
    agent = Agent(planner="planner", executor="executor")
    agent.reset()
    assert np.isfinite(agent.act(observation)).sum() == 7


def test_an_executors_training_resumes_and_ends_with_the_weights_that_it_had():
    stored = load_file(weights := Path("plain-executor/model.safetensors"))
    weights.unlink()
    assert robomem(f"{COMMANDS[SECOND]['plain-executor']} --out plain-executor") == 0
    np.testing.assert_equal(load_file(weights), stored)
    stages = [line["stage"] for line in read("plain-executor/losses.jsonl")]
    assert stages == ["vision_encoder", "expert"]


def test_a_curve_keeps_its_points_when_one_is_added():
    stored = read("curve/points.jsonl")
    command = COMMANDS[SECOND]["curve"].replace("=1,2", "=3")
    assert robomem(f"{command} --out curve --resume-anyway {AS_THEN}") == 0
    assert_within(stored, read("curve/points.jsonl")[:2])
    assert len(Path("curve/curve.csv").read_text().splitlines()) == 4


def test_a_planner_says_of_stored_images_what_it_did():
    assert robomem(f"{COMMANDS[SECOND]['scored']} --out again") == 0
    stored, fresh = (
        [
            (call["subtask"], call["nominated"])
            for line in read(f"{at}/episodes.jsonl")
            for call in line["calls"]
        ]
        for at in ("scored", "again")
    )
    assert fresh == stored
