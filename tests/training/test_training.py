"""`robomem train planner`, from the data to the score."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from generation.commands import generate_arguments
from safetensors.torch import load_file, save_file
from training.tiny import SCHEDULE, TINY, robomem, train

from robomem import Agent, evaluate, export, generate, load_encoder, train_planner
from robomem.core.observations import observation_key
from robomem.data import open_dataset
from robomem.data.store import Store
from robomem.jobs.folder import OutputFolder
from robomem.models.checkpoint import read_description


def weights(folder, part=""):
    tensors = load_file(folder / "model.safetensors")
    return {name: tensor for name, tensor in tensors.items() if name.startswith(part)}


def assert_same(first, second):
    assert first
    torch.testing.assert_close(first, second, rtol=0, atol=0)


def stages(folder):
    return {record["stage"] for record in OutputFolder(folder, "losses.jsonl").records()}


def test_an_export_needs_no_recipe_and_ends_with_both_kinds_of_score(tmp_path, capsys):
    assert (
        robomem(*generate_arguments(tmp_path / "store", "--episodes", 7, "--grasps", "known")) == 0
    )
    export(tmp_path / "store", format="lerobot", image_size=48, workers=1, out=tmp_path / "data")
    changes = {
        "architecture": {"image_size": 32, "width": 32},
        "encoder": {"steps": 150, "batch_size": 16},
        "planner": {"steps": 150, "batch_size": 32, "learning_rate": 0.01},
        "validation_episodes": 2,
    }
    assert train(tmp_path, None, tmp_path / "out", data="data", **changes) == 0
    scores = json.loads((tmp_path / "out/scores.json").read_text())
    assert scores["held_out"]["episodes"] == 1
    assert scores["held_out"]["trajectory_accuracy"] > 75
    played = (tmp_path / "out/validation/episodes.jsonl").read_text().splitlines()
    assert sorted(json.loads(line)["seed"] for line in played) == [50, 51]
    assert scores["closed_loop"][0]["tsr"] == 100
    assert "TSR 100%" in capsys.readouterr().out
    description = read_description(tmp_path / "out")
    assert (description.memory.strategy, description.recalls) == ("gru", "tokens")
    assert description.image_size == 48  # it asks for images as they were recorded
    assert {path.suffix for path in (tmp_path / "out").glob("*.*")} <= {
        *(".json", ".jsonl", ".safetensors", ".html", ".lock")
    }


@pytest.mark.parametrize("stage", ["encoder", "planner"])
def test_an_interrupted_run_resumes_to_the_same_weights(workspace, tmp_path, monkeypatch, stage):
    assert train(workspace, None, tmp_path / "whole", **TINY) == 0
    (tmp_path / "demos").symlink_to(workspace / "demos")  # and so a cache of its own
    append = OutputFolder.append

    def append_and_stop(folder, record):
        append(folder, record)
        if (record["stage"], record["step"]) == (stage, 8):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(OutputFolder, "append", append_and_stop)
        assert train(tmp_path, None, tmp_path / "cut", **TINY) == 130
    assert train(tmp_path, None, tmp_path / "cut", **TINY) == 0
    assert_same(weights(tmp_path / "cut"), weights(tmp_path / "whole"))
    assert train(tmp_path, None, tmp_path / "cut", "--memory", "none", **TINY) == 2


def test_rivals_share_an_encoder_only_if_it_would_be_the_same(workspace, predimem, tmp_path):
    assert train(workspace, "memer", tmp_path / "rival", **TINY) == 0
    assert stages(tmp_path / "rival") == {"planner"}
    assert_same(weights(tmp_path / "rival", "encoder."), weights(predimem, "encoder."))
    assert train(workspace, "memer", tmp_path / "seed", "--seed", 1, **TINY) == 0
    assert train(workspace, "memer", tmp_path / "camera", **TINY, cameras=["wrist"]) == 0
    assert stages(tmp_path / "seed") == stages(tmp_path / "camera") == {"encoder", "planner"}
    first, second = (read_description(tmp_path / name).training for name in ("rival", "seed"))
    assert (first.label, first.seed, second.seed) == (second.label, 0, 1)


@pytest.mark.parametrize(
    ("memory", "recalls"),
    [
        ("fast-weights", "tokens"),
        ("compressed", "tokens"),
        ("retrieval", "tokens"),
        ("subtasks", "text"),
        ("curator", "frames"),
        ("uniform", "frames"),
        ("none", "frames"),
    ],
)
def test_each_built_in_memory_trains_and_runs(workspace, tmp_path, capsys, memory, recalls):
    assert train(workspace, None, tmp_path / "out", "--memory", memory, **TINY) == 0
    assert read_description(tmp_path / "out").recalls == recalls
    capsys.readouterr()
    options = ["--planner", tmp_path / "out", "--episodes", 1, "--json"]
    assert robomem("score", workspace / "demos", *options) == 0
    assert json.loads(capsys.readouterr().out)["bad_replies"] == 0


def test_a_robot_with_no_state_and_gaps_in_its_labels(workspace, tmp_path, monkeypatch):
    read = Store.episode

    def stateless(store, index):
        episode = read(store, index)
        labels = ("",) * 15 + episode.due_subtasks[15:100] + ("",) * 20 + episode.due_subtasks[120:]
        return replace(episode, states=episode.states[:, :0], due_subtasks=labels)

    monkeypatch.setattr(Store, "episode", stateless)
    assert train(workspace, "memer", tmp_path / "out", **TINY, cameras=["scene"]) == 0
    encoder = load_encoder(tmp_path / "out")
    assert "" not in encoder.phrases
    features = encoder({"scene": np.zeros((2, 40, 60, 3), np.uint8)}, None, ["Go.", "走"])
    assert features.shape == (2, 4 * len(encoder.phrases) + 16)  # and the gist


def test_a_store_of_many_looks_is_drawn_afresh(workspace, tmp_path, monkeypatch):
    draws, redrawn = [], Store.redrawn
    monkeypatch.setattr(Store, "redrawn", lambda *given: draws.append(given[1]) or redrawn(*given))
    changes = TINY | {"encoder": SCHEDULE | {"steps": 3}, "split": "varied"}
    assert train(workspace, None, tmp_path / "out", **changes) == 0
    assert len(set(draws)) == len(draws) > 1


def test_the_encoder_gives_a_frame_the_same_features_alone_and_in_a_batch(workspace, predimem):
    encoder, dataset, steps = load_encoder(predimem), open_dataset(workspace / "demos", 32), [0, 90]
    images, episode = dataset.views(0, encoder.cameras, steps), dataset[0]
    features = encoder(images, episode.states[steps], ["Go.", episode.instruction])
    last = {camera: views[1:] for camera, views in images.items()}
    alone = encoder(last, episode.states[[90]], [episode.instruction])
    np.testing.assert_allclose(features[1:], alone, atol=1e-5)
    assert features.shape == (2, encoder.feature_size)


def test_a_shipped_encoder_gives_the_features_that_its_memory_sees(workspace):
    encoder, seen = load_encoder("base"), []

    class Spy:
        reset, recall = lambda self: None, lambda self, prompt: []
        add = staticmethod(seen.append)

    images = open_dataset(workspace / "demos", 128).views(0, encoder.cameras, [0])
    states = open_dataset(workspace / "demos")[0].states[:1]
    observation = {observation_key(camera): views[0] for camera, views in images.items()}
    agent = Agent(planner="base", memory=Spy)
    agent.reset()
    agent.plan(observation | {"prompt": "Go.", "observation/state": states[0]})
    np.testing.assert_allclose(encoder(images, states, ["Go."]), [seen[0].features], atol=1e-5)
    assert encoder.feature_size == len(seen[0].features)


def test_a_base_is_trained_further_and_merged(workspace, predimem, tmp_path):
    still = {"steps": 2, "batch_size": 8, "learning_rate": 1e-3}
    changes = {"encoder": still, "planner": still, "validation_episodes": 0}
    places = {"cache": workspace / "cache", "out": tmp_path / "tuned", "workers": 1}
    tuned = train_planner(workspace / "demos", base=predimem, changes=changes, **places)
    assert read_description(tuned).memory == read_description(predimem).memory
    before, after = weights(predimem, "reader."), weights(tuned, "reader.")
    assert 0 < max((before[name] - after[name]).abs().max() for name in before) < 5e-3
    assert robomem("merge", predimem, tuned, "--out", tmp_path / "merged") == 0
    for name, merged in weights(tmp_path / "merged", "reader.").items():
        torch.testing.assert_close(merged, 0.2 * before[name] + 0.8 * after[name])


def test_a_kept_encoder_is_the_bases_and_its_features_are_not_computed_again(
    workspace, predimem, tmp_path
):
    cached = set(workspace.glob("cache/**/*"))
    changes = {"encoder": {"steps": 0}, "validation_episodes": 0}
    assert train(workspace, "recurrent", tmp_path / "out", "--base", predimem, **changes) == 0
    assert_same(weights(tmp_path / "out", "encoder."), weights(predimem, "encoder."))
    assert (stages(tmp_path / "out"), set(workspace.glob("cache/**/*"))) == ({"planner"}, cached)


def test_a_new_reader_takes_nothing_of_the_bases(workspace, predimem, tmp_path):
    changes = {"encoder": {"steps": 0}, "validation_episodes": 0, "new_reader": True}
    assert train(workspace, "predimem", tmp_path / "out", "--base", predimem, **changes) == 0
    # With the same seed, data and features it learns what the base's reader did, and no more.
    assert_same(weights(tmp_path / "out"), weights(predimem))


def test_one_planner_learns_two_robots_and_runs_on_either(workspace, tmp_path):
    places = {"workers": 1, "out": tmp_path / "two-arm"}
    stores = [workspace / "demos", generate(tasks="transfer", episodes=2, grasps="known", **places)]
    changes = TINY | {"held_out": 0}
    places = {"cache": tmp_path / "cache", "out": tmp_path / "out", "workers": 1}
    folder = train_planner(stores, memory="memer", changes=changes, **places)
    assert [robot.state_size for robot in read_description(folder).robots] == [8, 16]
    options = {"episodes": 1, "max_steps": 30, "videos": 0, "workers": 1}
    with pytest.warns(UserWarning, match="needs"):
        run = evaluate(planner=folder, tasks="7,transfer", out=tmp_path / "run", **options)
    assert (run.problems, [one.planner_calls for one in run.episodes]) == ((), [1, 1])


def test_merging_refuses_a_mismatch_and_a_folder_in_use(tmp_path, capsys):
    first, second = tmp_path / "a.safetensors", tmp_path / "b.safetensors"
    save_file({"w": torch.zeros(2)}, first)
    save_file({"w": torch.zeros(3)}, second)
    assert robomem("merge", first, second, "--out", tmp_path / "out") == 2
    assert robomem("merge", first, first, "--out", tmp_path) == 2
    errors = capsys.readouterr().err
    assert "w is (2,)" in errors
    assert "is in use" in errors
    assert set(tmp_path.iterdir()) == {first, second}


@pytest.mark.parametrize(
    ("options", "changes", "message"),
    [
        (["--recipe", "memr"], {}, "Did you mean 'memer'?"),
        (["--memory", "predimen"], {}, "Did you mean 'predimem'?"),
        (
            ["--base", Path(__file__).parents[1] / "release/502ba0f/planner"],
            {},
            "cannot be trained further",
        ),
        (["--episodes", 1], {}, "at least 2 labelled episodes"),
        (["--rules", "rules.json"], {}, "--rules is for a memory of subtask keyframes"),
        ([], {"memory": {"windw": 3}}, "memory.windw"),
        ([], {"memory": {"text": True}}, "use the memory `subtasks`"),
        ([], {"encoder": {"steps": 0}}, "none is given"),
        ([], {"new_reader": True}, "none is given"),
        ([], {"architecture": {"camera_sizes": {"wirst": 32}}}, "Did you mean 'wrist'?"),
        ([], {"cameras": ["top"]}, "camera 'top'"),
    ],
)
def test_bad_settings_are_refused_before_any_work(
    workspace, tmp_path, capsys, options, changes, message
):
    assert train(workspace, None, tmp_path / "out", *options, **changes) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
