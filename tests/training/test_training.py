import json
import math
from contextlib import closing

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from training.tiny import FROM_NOTHING, robomem, train

from robomem.core.planning import Context
from robomem.data import FrameCache, open_dataset
from robomem.data.keyframes import DEFAULT_PHYSICAL_RULE
from robomem.jobs.folder import OutputFolder
from robomem.models.compact.planner import CompactPlanner
from robomem.training.calls import replay
from robomem.training.frames import encode_frames
from robomem.training.labelled_episode import label_episode
from robomem.training.planner.examples import ExampleBatches
from robomem.training.planner.objective import PlannerObjective, prediction_error
from robomem.training.recipes import RECIPES, Mistakes


def weights(folder):
    return load_file(folder / "model.safetensors")


def labelled(workspace):
    episode = open_dataset(workspace / "demos").episode(0)
    return label_episode(0, episode, 20, 10, DEFAULT_PHYSICAL_RULE)


def test_fine_tuning_freezes_the_encoder_and_drops_the_predictive_head(workspace):
    base, tuned = weights(workspace / "base"), weights(workspace / "predimem")
    assert base.keys() == tuned.keys()
    changed = {name.split(".")[0] for name in base if not torch.equal(base[name], tuned[name])}
    assert changed == {"network"}
    assert "prediction" in (workspace / "predimem/losses.html").read_text()
    suffixes = {file.suffix for file in (workspace / "predimem").iterdir()}
    assert suffixes == {".json", ".jsonl", ".html", ".safetensors"}


@pytest.mark.parametrize("recipe", ["no-history", "long-history", "uniform", "memer"])
def test_each_recipe_trains_with_text_memory(workspace, tmp_path, recipe):
    options = ("--base", workspace / "base")
    assert train(workspace, recipe, tmp_path / "out", *options, memory={"text": True}) == 0
    memory = CompactPlanner.load(tmp_path / "out").description.memory
    assert (memory.strategy, memory.text) == (RECIPES[recipe].memory.strategy, True)
    name = "network.said.phrases.weight"
    assert not torch.equal(weights(tmp_path / "out")[name], weights(workspace / "base")[name])


@pytest.mark.parametrize("stage", ["encoder", "planner"])
def test_an_interrupted_run_resumes_to_the_same_weights(workspace, tmp_path, monkeypatch, stage):
    append = OutputFolder.append

    def append_and_stop(folder, line):
        append(folder, line)
        if (line["stage"], line["step"]) == (stage, 8):
            raise KeyboardInterrupt

    monkeypatch.setattr(OutputFolder, "append", append_and_stop)
    assert train(workspace, "base", tmp_path / "out", **FROM_NOTHING) == 130
    assert train(workspace, "base", tmp_path / "out", **FROM_NOTHING) == 0
    torch.testing.assert_close(
        weights(tmp_path / "out"), weights(workspace / "base"), rtol=0, atol=0
    )
    assert train(workspace, "base", tmp_path / "out", **FROM_NOTHING, seed=1) == 2


def test_cached_features_are_those_of_the_encoder_that_asks(workspace):
    planner = CompactPlanner.load(workspace / "base")
    with closing(open_dataset(workspace / "demos", planner.image_size)) as dataset:
        cache = FrameCache(dataset, workspace / "cache", stride=10)
        images = {camera: next(dataset.frames(0, camera, [20])) for camera in planner.cameras}
        for _ in range(2):
            (features,) = encode_frames(cache, [0], planner)
            np.testing.assert_allclose(features[2], planner.encode(images), atol=1e-4)
            next(planner.encoder.parameters()).data.neg_()


@pytest.mark.parametrize("form", ["lerobot", "hdf5"])
def test_a_planner_trains_on_and_scores_other_formats(workspace, tmp_path, capsys, form):
    export = ["--format", form, "--image-size", 64, "--episodes", 1, "--out", tmp_path / "demos"]
    assert robomem("export", workspace / "demos", *export) == 0
    assert train(tmp_path, "tutorial", tmp_path / "out", **FROM_NOTHING) == 0
    capsys.readouterr()
    assert robomem("score", tmp_path / "demos", "--policy", tmp_path / "out", "--json") == 0
    steps = len(open_dataset(workspace / "demos").episode(0))
    assert json.loads(capsys.readouterr().out)["calls"] == math.ceil(steps / 20)


def test_a_hidden_state_cannot_see_the_frame_that_it_predicts(workspace):
    network = CompactPlanner.load(workspace / "predimem").network
    frames = np.random.default_rng(0).standard_normal((7, 2, 21), np.float32)

    def hidden(frames):
        return network(["Move the butter."], [Context(frames[:2], frames[2:])]).hidden[0]

    for mode in (True, False):
        network.train(mode)
        for changed in range(1, 7):
            other = frames.copy()
            other[changed] += 1
            before, after = hidden(frames), hidden(other)
            assert torch.equal(before[:changed], after[:changed])
            assert not torch.allclose(before[changed], after[changed])


def test_padding_in_a_batch_does_not_change_a_reading(workspace):
    network = CompactPlanner.load(workspace / "predimem").network
    frames = np.random.default_rng(0).standard_normal((9, 2, 21), np.float32)
    short, long = Context(frames[:1], frames[1:4]), Context(frames[:4], frames[4:])
    alone = network(["butter"], [short])
    both = network(["butter", "Move the butter to the other plate."], [short, long])
    torch.testing.assert_close(both.subtask_logits[:1, :4], alone.subtask_logits)
    torch.testing.assert_close(both.nomination_logits[:1, :3], alone.nomination_logits[:, :3])


def test_predimems_loss_is_the_papers(workspace):
    predicted = torch.tensor([[[3.0, 4.0]]], requires_grad=True)
    actual = torch.tensor([[[1.0, 0.0]]], requires_grad=True)
    error = prediction_error(predicted, actual)
    error.backward()
    assert error.item() == pytest.approx((4 + 16) / 2 + 1 - 0.6)
    assert actual.grad is None

    planner, episode = CompactPlanner.load(workspace / "predimem"), labelled(workspace)
    recipe = RECIPES["predimem"].model_copy(update={"feature_noise": 0})
    numbered = np.arange(len(episode), dtype=np.float32)[:, None, None].repeat(2, 1).repeat(21, 2)
    batches = ExampleBatches([episode], [numbered], planner.description.subtasks, recipe)
    (batch,) = batches(np.random.default_rng(0), 1)
    for example in batch:
        shown = np.array([*example.context.keyframes, *example.context.window])
        assert (example.next_features == shown + 1)[example.has_next].all()
    loss = PlannerObjective(planner, recipe)(batch)
    expected = loss["subtask"] + loss["nomination"] + 0.1 * loss["prediction"]
    torch.testing.assert_close(loss["loss"], expected)


def test_imitated_mistakes_never_drop_the_last_evidence(workspace):
    episode, memory = labelled(workspace), RECIPES["predimem"].memory
    careless = Mistakes(drop=1, add=0, stall=0)
    *_, last = replay(episode, memory, careless, np.random.default_rng(0))
    assert len(last.keyframes) == 1 < episode.is_keyframe.sum()
    assert episode.shows[last.keyframes].all()


def test_merging_blends_weights_and_keeps_the_fine_tuned_memory(workspace, tmp_path):
    assert robomem("merge", workspace / "base", workspace / "predimem", "--out", tmp_path) == 0
    base, tuned = weights(workspace / "base"), weights(workspace / "predimem")
    for name, merged in weights(tmp_path).items():
        expected = 0.2 * base[name].double() + 0.8 * tuned[name].double()
        torch.testing.assert_close(merged.double(), expected, rtol=1e-3, atol=1e-6)
    assert CompactPlanner.load(tmp_path).description.memory == RECIPES["predimem"].memory


def test_merging_refuses_a_mismatch_and_a_folder_in_use(workspace, tmp_path, capsys):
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
    ("recipe", "changes", "message"),
    [
        ("memr", {}, "Did you mean 'memer'?"),
        ("memer", {}, "--recipe base"),
        ("base", {"memory": {"windw": 3}}, "memory.windw"),
    ],
)
def test_a_bad_recipe_is_refused_before_any_work(tmp_path, capsys, recipe, changes, message):
    assert train(tmp_path, recipe, tmp_path / "out", **changes) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_training_learns_the_demonstrations(workspace, tmp_path, capsys):
    longer = {"steps": 150, "batch_size": 16, "learning_rate": 0.01}
    changes = FROM_NOTHING | {"encoder": longer, "planner": longer}
    assert train(workspace, "tutorial", tmp_path / "out", **changes) == 0
    capsys.readouterr()
    assert robomem("score", workspace / "demos", "--policy", tmp_path / "out", "--json") == 0
    score = json.loads(capsys.readouterr().out)
    assert score["episodes"] == 2
    assert score["trajectory_accuracy"] > 75
