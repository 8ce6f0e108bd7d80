import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from generation.commands import SHORT_TASK, generate_arguments, summary_of

from robomem.api.exporting import export
from robomem.api.generation import generate
from robomem.cli.main import main
from robomem.core.errors import InputError
from robomem.data import open_dataset
from robomem.generation.recorder import Recorder
from robomem.generation.settings import GenerationSettings
from robomem.tasks.catalog import load_task
from robomem.tasks.env import TaskEnv

ONE_SIDED = ("--grasps", "generation.estimators:one_sided")


def replay(task, episode):
    env = TaskEnv(task, cameras=False, physics=episode.physics)
    observation, info = env.reset(seed=episode.seed)
    for step, action in enumerate(episode.executed_actions):
        np.testing.assert_array_equal(observation["observation/state"], episode.states[step])
        np.testing.assert_array_equal(np.float32(env.sim.snapshot()), episode.snapshots[step])
        observation, *_, info = env.step(action)
    return info["outcome"]


def test_stored_episodes_replay_through_the_scorer(store):
    dataset = open_dataset(store)
    assert [episode.seed for episode in dataset] == [100, 101]
    for episode in dataset:
        assert replay(dataset.task("short"), episode) == "success"
        labels = [segment.label for segment in episode.segments]
        assert labels == ["pick butter", f"place butter on {episode.hidden['move.to']}"]
        assert episode.grasps[-1].success


def test_the_summary_counts_what_is_on_disk(store):
    summary = summary_of(store)
    assert (summary["episodes"], summary["segments"], summary["picks"]) == (2, 4, 2)
    assert summary["steps"] == sum(len(episode) for episode in open_dataset(store))
    assert summary["bytes"] == sum(path.stat().st_size for path in store.rglob("*.npz"))
    # At this rate, 2,600 episodes of 1,100 steps take less than 0.6 GB.
    assert summary["bytes"] / summary["steps"] < 200


def test_the_function_resumes_what_the_command_made(store, tmp_path):
    made = generate(tasks=[SHORT_TASK], episodes=2, out=shutil.copytree(store, tmp_path / "copy"))
    assert (len(made), made[-1].seed, made.summary["attempts"]) == (2, 101, 2)
    assert len(open_dataset(made)) == 2
    for wrong in ({"tasks": []}, {"backend": "slurm"}):
        with pytest.raises(InputError, match=next(iter(wrong))):
            generate(out=tmp_path / "out", **wrong)


def test_the_page_shows_keyframes_and_keeps_titles_as_text(store):
    page = (store / "index.html").read_text()
    assert "Butter &lt;b&gt;across&lt;/b&gt;" in page and "<b>across" not in page
    assert "data:image/jpeg" in page


def test_the_wrists_force_reaches_the_store_and_its_exports(tmp_path):
    options = {"tasks": [SHORT_TASK], "episodes": 1, "grasps": "known", "workers": 1}
    store = generate(sensors=["force"], out=tmp_path / "store", **options)
    force = store[0].sensors["force"]
    with TaskEnv(store.task("short"), cameras=False, sensors=["force"]) as env:
        live = [env.reset(seed=100)[0], *(env.step(one)[0] for one in store[0].actions[:-1])]
    np.testing.assert_array_equal(force, [one["observation/force"][0] for one in live])
    assert np.ptp(force[:, 2]) > 0.1  # newtons, as the butter is lifted
    for format in ("lerobot", "hdf5"):
        made = export(store, format=format, image_size=16, out=tmp_path / format, workers=1)
        np.testing.assert_array_equal(open_dataset(made)[0].sensors["force"], force)


def test_noise_moves_the_arm_but_not_the_labels():
    task = load_task(SHORT_TASK)
    _, episode = Recorder(GenerationSettings(grasps="known", action_noise=0.05)).attempt(task, 100)
    noise = episode.executed_actions - episode.actions
    assert noise[:, :6].std() == pytest.approx(0.05, rel=0.15)
    assert not noise[:, 6].any()
    assert replay(task, episode) == "success"


def test_the_arm_holds_still_under_the_old_subtask_during_a_pause():
    recorder = Recorder(GenerationSettings(grasps="known", pause=3))
    lengths = set()
    for seed in (100, 101, 102):
        _, episode = recorder.attempt(load_task(SHORT_TASK), seed)
        paused = np.flatnonzero(np.array(episode.subtasks) != np.array(episode.due_subtasks))
        assert {episode.subtasks[step] for step in paused} <= {"pick butter"}
        assert np.abs(episode.states[paused, :3] - episode.states[0, :3]).max(initial=0) < 0.03
        lengths.add(len(paused))
    assert len(lengths) == 3 and max(lengths) <= 60


def test_failures_are_replaced_alike_whatever_the_workers_and_kills(tmp_path):
    whole, killed = tmp_path / "whole", tmp_path / "killed"
    assert main(generate_arguments(whole, "--episodes", 2, *ONE_SIDED)) == 0
    assert summary_of(whole)["failures"]["timeout"] == summary_of(whole)["attempts"] - 2 > 0

    arguments = generate_arguments(killed, "--episodes", 2, *ONE_SIDED, workers=2)
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])}
    with subprocess.Popen([sys.executable, "-m", "robomem", *arguments], env=environment) as run:
        while run.poll() is None and not any(killed.rglob("seed-*.npz")):
            time.sleep(0.01)
        run.kill()
    finished = {path: path.stat().st_mtime_ns for path in killed.rglob("seed-*.npz")}
    assert len(finished) == 1
    assert main(arguments) == 0
    assert {path: path.stat().st_mtime_ns for path in finished} == finished

    for first, second in zip(open_dataset(whole), open_dataset(killed), strict=True):
        assert first.seed == second.seed
        np.testing.assert_array_equal(first.snapshots, second.snapshots)
    for figure in ("attempts", "steps", "grasp_rate_first_try"):
        assert summary_of(whole)[figure] == summary_of(killed)[figure]


def test_attempts_are_bounded(tmp_path, capsys):
    assert main(generate_arguments(tmp_path, "--episodes", 2, "--max-attempts", 2, *ONE_SIDED)) == 1
    assert "task short is 1 episodes short (1 timeout)" in capsys.readouterr().err
    assert summary_of(tmp_path)["grasp_rate_after_retries"] == 50


def test_a_crash_is_no_failure_and_its_seed_is_tried_again(tmp_path, capsys, monkeypatch):
    plug_in = "generation.estimators:needs_a_licence"
    arguments = generate_arguments(tmp_path, "--episodes", 1, "--grasps", plug_in)
    assert main(arguments) == 1
    assert "seed 100: RuntimeError: no licence" in capsys.readouterr().err
    monkeypatch.setenv("ESTIMATOR_LICENCE", "1")
    assert main(arguments) == 0
    (line,) = (tmp_path / "episodes.jsonl").read_text().splitlines()
    assert json.loads(line)["seed"] == 100


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--seed", 7], "kept for evaluation"),
        (["--episodes", 0], "at least 1"),
        (["--action-noise", "nan"], "--action-noise"),
        (["--pause", 1000], "at most 60"),
        (["--pause", 0.01], "less than one step"),
        (["--corrections", ""], "Unknown source of mistakes"),
        (["--grasps", ""], "Unknown source of grasps"),
        (["--sensors", "forse"], "Did you mean 'force'"),
        (["--dials", "delay=5"], "delay"),
        (["--grasps", "knwon"], "Did you mean 'known'"),
        (["--grasps", "nowhere:make"], "No module named 'nowhere'"),
    ],
)
def test_bad_options_store_nothing(tmp_path, capsys, options, message):
    assert main(generate_arguments(tmp_path / "out", *options)) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_other_settings_do_not_mix_into_a_store(store, capsys):
    assert main(generate_arguments(store, "--episodes", 3, "--pause", 1)) == 2
    assert "pause: was 0.0, now 1.0" in capsys.readouterr().err
