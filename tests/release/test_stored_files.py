"""What robomem 0.1.0 wrote opens whole, replays, reports and resumes."""

import html
from pathlib import Path

import numpy as np
import pytest
from release.release_commands import COMMANDS as ALL_COMMANDS
from release.release_commands import FIRST
from release.user import read, replayed, robomem

from robomem.data import open_dataset
from robomem.evaluation.results import load_run

COMMANDS = ALL_COMMANDS[FIRST]
pytestmark = pytest.mark.parametrize("release", [FIRST])
RUNS = [folder for folder in COMMANDS if folder.startswith("runs/")]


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


@pytest.mark.parametrize("folder", RUNS)
def test_a_run_opens_whole_and_gives_the_same_summary(folder):
    episodes = [one.model_dump(mode="json") for one in load_run(Path(folder)).results]
    assert_within(read(f"{folder}/episodes.jsonl"), episodes)

    stored = read(f"{folder}/summary.json")
    del stored["versions"]["robomem"]
    assert robomem(f"report {folder}") == 0
    assert_within(stored, read(f"{folder}/summary.json"))


def test_the_report_shows_stored_videos_and_traces():
    assert robomem("report runs/learned runs/forgetful runs/planner") == 0
    page = html.unescape(Path("runs/learned/comparison.html").read_text())
    assert "data:video/mp4" in page
    assert read("runs/learned/traces/taskacross-seed0.json")["diagnosis"]["explanation"] in page
    assert "not stored" in page.lower()


def test_a_run_replays_exactly():
    assert "7 of 7 episodes replay exactly." in replayed("replay runs/oracle --workers 1")


@pytest.mark.parametrize("folder", ["runs/planner", "runs/mine"])
def test_a_run_resumes_and_plays_its_last_episode_as_it_did(folder):
    """These load the stored planner and task file too."""
    journal = Path(folder, "episodes.jsonl")
    stored = read(journal)
    actions = Path(folder, "actions", "task{task}-seed{seed}.npz".format(**stored[1]))
    stored_actions = np.load(actions)["actions"]
    journal.write_text(journal.read_text().splitlines(keepends=True)[0])
    actions.unlink()

    command = COMMANDS[folder].replace("7,12", "7-v0,12-v0")  # an id means the newest version
    assert robomem(f"{command} --out {folder}") == 0
    del stored[1]["state_digest"]  # networks round differently on other processors
    assert_within(stored, read(journal))
    np.testing.assert_allclose(np.load(actions)["actions"], stored_actions, atol=0.02)


@pytest.mark.parametrize("folder", ["runs/learned", "runs/forgetful"])
def test_a_run_is_never_finished_with_newer_weights_of_the_same_name(capsys, folder):
    stored = Path(folder, "episodes.jsonl").read_text()
    assert robomem(f"{COMMANDS[folder]} --out {folder}") == 2
    assert "policy.file_sha256" in capsys.readouterr().err
    assert Path(folder, "episodes.jsonl").read_text() == stored


def test_a_run_on_a_robot_resumes_and_makes_its_dataset_again():
    assert robomem(f"{COMMANDS['runs/robot']} --out runs/robot") == 0
    (episode,) = open_dataset("runs/robot/dataset")
    assert len(episode.actions) == read("runs/robot/episodes.jsonl")[0]["steps"]


def test_a_store_resumes_and_makes_a_deleted_episode_again():
    file = Path("store/episodes/task-across/seed-000101.npz")
    stored = open_dataset("store").episode(1)
    file.unlink()
    assert robomem(f"{COMMANDS['store']} --out store") == 0
    again = open_dataset("store").episode(1)
    assert (again.segments, again.hidden) == (stored.segments, stored.hidden)
    np.testing.assert_allclose(again.executed_actions, stored.executed_actions, atol=0.02)


@pytest.mark.parametrize(("folder", "size"), [("hdf5", 6), ("lerobot", 64)])
def test_an_export_opens_whole_and_resumes(folder, size):
    store = open_dataset("store", image_size=size)
    source, (episode,) = store.episode(0), (exported := open_dataset(folder))
    for field in ("task", "seed", "instruction", "subtasks", "segments"):
        assert getattr(episode, field) == getattr(source, field)
    for field in ("states", "actions", "joints", "keyframes"):
        np.testing.assert_allclose(getattr(episode, field), getattr(source, field), atol=1e-6)
    (image,), (drawn,) = (list(one.frames(0, "scene", [60])) for one in (exported, store))
    assert np.abs(image.astype(int) - drawn).mean() < 5

    journal = Path(folder, "episodes.jsonl").read_text()
    assert robomem(f"{COMMANDS[folder]} --out {folder}") == 0
    assert Path(folder, "episodes.jsonl").read_text() == journal
