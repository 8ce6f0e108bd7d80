import json
import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from evaluation.sample_runs import made_up_run, read_episodes, run_eval

from robomem.cli.main import main
from robomem.core.errors import InputError
from robomem.evaluation import videos
from robomem.evaluation.replay import version_mismatches
from robomem.evaluation.results import load_run
from robomem.evaluation.video_index import VideoIndex
from robomem.evaluation.videos import choose_episodes

FORMAT_1 = Path(__file__).parents[1] / "release/8fc3d4d/runs/mine"


@pytest.fixture(scope="module")
def oracle_run(tmp_path_factory):
    out = tmp_path_factory.mktemp("oracle")
    assert run_eval("oracle", out, episodes=4, videos=1) == 0
    return out


def test_the_files_keep_their_contract(oracle_run):
    episode = read_episodes(oracle_run)[0]
    expected = {"suite": "custom", "task": "swap", "seed": 0, "success": True, "outcome": "success"}
    assert episode.items() >= {**expected, "stages_done": 1, "stages_total": 1}.items()
    assert episode["timeline"][0] == [0, "pick butter"]
    with np.load(oracle_run / "actions/taskswap-seed0.npz") as saved:
        assert saved["actions"].shape == (episode["steps"], 7)

    summary = json.loads((oracle_run / "summary.json").read_text())
    for part in (summary, summary["by_task"]["swap"], summary["by_category"]["transferring"]):
        assert part.items() >= {"tsr": 100, "csr": 100, "episodes": 4, "errors": 0}.items()
        assert part["tsr_ci"] == pytest.approx([51.01, 100], abs=0.01)
    assert summary["settings"]["policy"]["executor"] == "skills"
    assert summary["versions"].keys() >= {"format", "tasks", "mujoco"}


def test_a_video_shows_the_whole_episode_moving(oracle_run):
    with av.open(oracle_run / "videos/taskswap-seed0.mp4") as video:
        frames = list(video.decode(video=0))
    steps = read_episodes(oracle_run)[0]["steps"]
    index = VideoIndex.of(oracle_run / "videos/taskswap-seed0.mp4", steps)
    assert frames[-1].time == pytest.approx(index.time(steps)) == pytest.approx(steps / 60, abs=0.1)
    first, middle = (frames[at].to_ndarray(format="gray") for at in (0, len(frames) // 2))
    assert np.abs(first.astype(int) - middle).mean() > 2


def test_a_video_is_filmed_again_only_once_it_is_stale(oracle_run, tmp_path, monkeypatch):
    run = load_run(shutil.copytree(oracle_run, tmp_path / "run"))
    (video := run.video_path(run.results[0])).write_bytes(b"as it was")
    assert videos.make_videos(run, 1, 1) == [] and video.read_bytes() == b"as it was"
    monkeypatch.setattr(videos, "RENDERER", "one that draws better")
    assert videos.make_videos(run, 1, 1) == [] and b"ftyp" in video.read_bytes()


def test_videos_go_to_failures_first_across_categories(tmp_path):
    run = made_up_run(tmp_path, {"1": [4, 0, 0], "2": [0, 4, None], "7": [4, 4, 1]})
    chosen = [result.key for result in choose_episodes(run, 6)]
    assert chosen == [("1", 1), ("7", 2), ("2", 0), ("1", 2), ("1", 0), ("7", 0)]


def test_replay_is_exact(oracle_run, capsys):
    assert main(["replay", str(oracle_run), "--workers", "2"]) == 0
    output = capsys.readouterr()
    assert output.out == "4 of 4 episodes replay exactly.\n"
    assert "warning" not in output.err


def test_replay_names_everything_that_was_altered(oracle_run, tmp_path, capsys):
    run = load_run(shutil.copytree(oracle_run, tmp_path / "run"))
    actions = run.load_actions(run.results[0])
    actions[-3, 0] += 1e-4
    run.save_actions(run.results[0], actions)
    run.actions_path(run.results[1]).write_bytes(b"PK\x03\x04 cut short")
    episodes = read_episodes(run.path)
    episodes[2]["success"] = False
    (run.path / "episodes.jsonl").write_text("".join(json.dumps(one) + "\n" for one in episodes))

    assert main(["replay", str(run.path), "--workers", "1"]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert "seed 0: state_digest was" in lines[0]
    assert "seed 1: Cannot read the actions" in lines[1]
    assert "seed 2: success was False, replays as True" in lines[2]
    assert "gives tsr 100.0, but the episodes give 75.0" in lines[3]
    assert lines[4] == "1 of 4 episodes replay exactly."


def test_another_mujoco_is_reported_and_cannot_resume(oracle_run, tmp_path, capsys):
    out = shutil.copytree(oracle_run, tmp_path / "run")
    settings = json.loads((out / "settings.json").read_text())
    (out / "settings.json").write_text(json.dumps({**settings, "mujoco": "3.3.7"}))
    main(["replay", str(out), "--workers", "1"])
    assert "warning: The run used MuJoCo 3.3.7" in capsys.readouterr().err
    assert run_eval("oracle", out, episodes=4) == 2
    assert "mujoco: was '3.3.7'" in capsys.readouterr().err


def test_another_task_version_is_reported(tmp_path):
    run = made_up_run(tmp_path, {"2": [4], "7": [4]})
    assert version_mismatches(run) == []
    run.settings.tasks["7"] = run.settings.tasks["7"].model_copy(update={"version": 99})
    (line,) = version_mismatches(run)
    assert line.startswith("The run used version 99 of task 7")


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("settings.json", '"format": 1', '"format": 2', "result format 2.*Upgrade"),
        ("episodes.jsonl", '"seed": 50', '"seed": 51', "repeats task across, seed 51"),
        ("episodes.jsonl", '"seed": 50', '"seed": 77', "seed 77 is not in this run"),
        ("episodes.jsonl", '"steps"', '"stepz"', "steps: Field required"),
    ],
)
def test_an_unreadable_run_is_explained(tmp_path, file, old, new, message):
    out = shutil.copytree(FORMAT_1, tmp_path / "run")
    (out / file).write_text((out / file).read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        load_run(out)
