import json
import math
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from generation.commands import SHORT_TASK
from safetensors.torch import load_file, save_file
from training.tiny import ARCHITECTURE, FROM_NOTHING, SCHEDULE, robomem, train

from robomem import generate, train_planner
from robomem.data import open_dataset
from robomem.data.episode import Episode
from robomem.data.keyframes import DEFAULT_PHYSICAL_RULE
from robomem.jobs.folder import OutputFolder
from robomem.models.compact.calls import pad_frames
from robomem.models.compact.description import PROPERTIES
from robomem.models.compact.planner import CompactPlanner
from robomem.models.shipped import checkpoint_folder
from robomem.tasks.env import TaskEnv
from robomem.training.calls import replay
from robomem.training.data import TrainingData
from robomem.training.labelled_episode import label_episode
from robomem.training.planner.corpus import Corpus
from robomem.training.planner.examples import ExampleBatches, Frames, with_longer_rests, with_motion
from robomem.training.planner.features import encode_episodes
from robomem.training.planner.hard_decisions import HardDecisions
from robomem.training.planner.objective import PlannerObjective, prediction_error
from robomem.training.planner.sequences import subsequence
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
    name = "network.said.weight"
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


def test_cached_features_are_those_of_the_encoder_that_asks(workspace, tmp_path):
    planners = [CompactPlanner.load(workspace / "base") for _ in range(2)]
    next(planners[1].encoder.parameters()).data.neg_()
    recipe = RECIPES["base"].model_copy(
        update={"architecture": planners[0].description.architecture}
    )
    data = TrainingData(workspace / "demos", workspace / "cache", episodes=1)
    with closing(Corpus([data], recipe, tmp_path)) as corpus:
        dataset = corpus.sources[0].dataset
        images = {camera: next(dataset.frames(0, camera, [20])) for camera in dataset.cameras}
        for planner in planners:
            (features,) = encode_episodes(corpus, planner, augmented_share=0)
            np.testing.assert_allclose(features[2], planner.encode(images), atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("recipe", ["curator", "curator-from-labels", "recurrent", "retrieval"])
def test_each_other_kind_of_memory_trains_and_runs(workspace, tmp_path, capsys, recipe):
    changes = {"curator": SCHEDULE} if "curator" in recipe else {}
    assert train(workspace, recipe, tmp_path / "out", "--base", workspace / "base", **changes) == 0
    capsys.readouterr()
    options = ("--planner", tmp_path / "out", "--episodes", 1, "--json")
    assert robomem("score", workspace / "demos", *options) == 0
    assert json.loads(capsys.readouterr().out)["calls"] > 5
    if recipe == "recurrent":
        assert robomem("score", workspace / "demos", *options, "--memory", "uniform") == 2
        assert "is recurrent" in capsys.readouterr().err


def test_a_new_item_and_a_second_dataset_extend_a_base(workspace, tmp_path):
    task = yaml.safe_load(Path(SHORT_TASK).read_text().replace("butter", "tea"))
    task |= {"id": "tea", "objects": {"tea": {"size": [0.06, 0.04, 0.04], "colour": "teal"}}}
    (tmp_path / "tea.yaml").write_text(json.dumps(task))
    options = ("--episodes", 1, "--grasps", "known", "--workers", 1, "--out", tmp_path / "tea")
    assert robomem("generate", "--tasks", tmp_path / "tea.yaml", *options) == 0
    changes = {"planner": SCHEDULE, "new_names": SCHEDULE, "encoder_frames": 8}
    tuned = train_planner(
        [tmp_path / "tea", workspace / "demos"],
        base=workspace / "predimem",
        changes=changes,
        cache=workspace / "cache",
        workers=1,
        out=tmp_path / "out",
    )
    old, new = (CompactPlanner.load(one).description for one in (workspace / "predimem", tuned))
    assert (new.recipe, new.lexicon.names) == ("predimem", (*old.lexicon.names, "tea"))
    assert new.lexicon.can_say("pick tea")
    assert not old.lexicon.can_say("pick tea")


def test_examples_take_every_training_wording_of_their_episode_and_no_other(tmp_path):
    options = {"tasks": "tally", "dials": {"delay": 10, "load": 1}, "grasps": "known", "workers": 1}
    generate(out=tmp_path / "demos", split="varied", episodes=1, **options)
    data = TrainingData(tmp_path / "demos", tmp_path / "cache")
    with closing(Corpus([data], RECIPES["base"], tmp_path / "out")) as corpus:
        (episode,), seed = corpus.episodes, corpus.sources[0].dataset.episode(0).seed
    with TaskEnv("tally", cameras=False, dials=options["dials"], split="varied") as env:
        env.reset(seed=seed)
        wordings = set(zip(*env.variant.prompts, strict=True))
    before_and_after, random = (episode.prompts[0], episode.prompts[-1]), np.random.default_rng(0)
    assert len(wordings) >= 19
    assert {tuple(episode.reworded(before_and_after, random)) for _ in range(400)} == wordings


@pytest.mark.parametrize(
    ("parts", "changes"),
    [
        ([("pick milk", 2, 1.5), ("place milk", 2, 0)], [2]),
        ([("pick milk", 2, 10), ("place milk", 2, 0)], [9.5]),
        ([("pick milk", 2, 0), ("wait", 0, 5), ("place milk", 2, 0)], [2, 7]),
        ([("rest", 1, 2), ("place milk", 2, 0)], [2]),
    ],
)
def test_a_pause_is_labelled_as_the_motion_after_it(parts, changes):
    """Each part is a label, with its seconds of motion and then of stillness."""
    labels = tuple(label for label, moves, stays in parts for _ in range(int(20 * (moves + stays))))
    speeds = [one for _, moves, stays in parts for one in [1] * 20 * moves + [0] * int(20 * stays)]
    states = np.cumsum([0, *speeds[:-1]], dtype="f4")[:, None] / 100
    states += np.random.default_rng(0).normal(0, 1e-4, states.shape)
    arrays = {"states": states, "actions": states, "joints": states}
    episode = Episode(task="", seed=0, instruction="", subtasks=labels, **arrays)
    assert label_episode(0, episode, 20, 10, None).changes == [0, *(2 * at for at in changes)]


@pytest.mark.parametrize("name", ["base", "predimem"])
def test_hard_decisions_are_drawn_by_their_loss_and_count_alone(name, workspace, monkeypatch):
    planner, episode = CompactPlanner.load(workspace / "base"), labelled(workspace)
    episode = replace(episode, is_evident=np.zeros(len(episode), bool))
    failed = episode.changes[-1]
    recipe = RECIPES[name].model_copy(update={"hard_share": 0.5})
    width = len(planner.encode(dict.fromkeys(planner.cameras, np.zeros((32, 32, 3), "u1"))).vector)
    frames = Frames([episode], [np.zeros((len(episode), width), "f2")], planner.description, recipe)

    def errors(reading, labels):
        rows = [[label == episode.subtasks[failed] for label in row] for row in labels]
        return pad_frames([np.float32(row) for row in rows]), None

    monkeypatch.setattr(planner.network, "errors", errors)
    batches = ExampleBatches(frames, hard=HardDecisions(frames, planner.network))
    alone = [
        batch
        for batch in batches(np.random.default_rng(0), 6)
        if all(one.weights.sum() == one.weights[-1] == 1 for one in batch)
    ]
    assert len(alone) == 3
    assert all(one.call.keyframes == len(one.weights) - 1 for one in chain(*alone))  # no window
    assert np.mean([one.subtasks[-1] == episode.subtasks[failed] for one in chain(*alone)]) > 0.9


def test_a_hard_share_is_refused_for_data_with_no_memory_decisions(workspace, tmp_path, capsys):
    export = ("export", workspace / "demos", "--format", "hdf5", "--image-size", 32)
    assert robomem(*export, "--episodes", 1, "--out", tmp_path / "plain") == 0
    changes = FROM_NOTHING | {"hard_share": 0.5}
    assert train(workspace, "base", tmp_path / "out", data=tmp_path / "plain", **changes) != 0
    assert "A hard_share needs memory decisions" in capsys.readouterr().err


def test_a_missed_cue_costs_more_than_a_missed_keyframe(workspace):
    planner, episode = CompactPlanner.load(workspace / "predimem"), labelled(workspace)
    width = len(planner.encode(dict.fromkeys(planner.cameras, np.zeros((32, 32, 3), "u1"))).vector)
    features, recipe = [np.zeros((len(episode), width), "f2")], RECIPES["predimem"]
    always, losses = np.ones(len(episode), bool), []
    for is_event in (always, ~always):
        own = replace(episode, to_nominate=always, is_event=is_event)
        frames = Frames([own], features, planner.description, recipe)
        (batch,) = ExampleBatches(frames)(np.random.default_rng(0), 1)
        batch = [replace(one, to_nominate=np.ones_like(one.to_nominate)) for one in batch]
        losses.append(PlannerObjective(planner, recipe).eval()(batch)["nomination"].item())
    assert losses[0] / losses[1] == pytest.approx(20 / 3)


def test_what_moves_in_a_long_wait_counts_in_full(workspace):
    still, features = np.zeros(200, bool), np.zeros((200, 2), "f2")
    waiting = replace(labelled(workspace), subtasks=("wait",) * 200, is_decisive=still)
    features[50:52] = [[1], [2]]
    balance = with_motion(waiting, features).balance
    assert np.flatnonzero(balance == 1).tolist() == [0, 1, 2, 50, 51, 52, 53, 54]
    assert balance[100] == waiting.balance[50] == 0.1


def test_a_subsequence_always_holds_the_evidence(workspace):
    episode, random = labelled(workspace), np.random.default_rng(0)
    for _ in range(50):
        frames = subsequence(episode, RECIPES["base"], random).window
        assert frames == sorted(frames)
        assert (episode.shows[frames].any(0) >= episode.shows[: frames[-1] + 1].any(0)).all()


def test_many_subsequences_hold_every_earlier_cue(workspace):
    episode, random = labelled(workspace), np.random.default_rng(0)
    episode = replace(episode, is_event=np.arange(len(episode)) % 2 == 0)
    last, cues = len(episode) - 1, set(np.flatnonzero(episode.is_event))
    drawn = [subsequence(episode, RECIPES["base"], random, 1, last).window for _ in range(200)]
    assert 0.4 < np.mean([cues <= set(frames) for frames in drawn]) < 0.9


def test_a_sparse_subsequence_is_the_evidence_and_one_window(workspace):
    episode, random = labelled(workspace), np.random.default_rng(0)
    episode = replace(episode, is_event=np.zeros(len(episode), bool))
    recipe = RECIPES["curator"].model_copy(update={"sparse_share": 1})
    for _ in range(50):
        frames = np.unique(subsequence(episode, recipe, random).window)
        assert (episode.shows[frames].any(0) >= episode.shows[: frames[-1] + 1].any(0)).all()
        assert sum(frames <= frames[-1] - 6) <= episode.shows.shape[1] + 1  # and one at random


def test_a_confused_item_is_a_fainter_copy_and_hides_no_real_one(workspace):
    description, episode = (
        CompactPlanner.load(checkpoint_folder("base")).description,
        labelled(workspace),
    )
    bread, carrot = map(description.lexicon.names.index, ("bread", "carrot"))
    things = np.zeros((2, len(description.lexicon.names), len(PROPERTIES)), "f2")
    things[0, bread], things[1, carrot] = 1, 1
    features = np.hstack([np.zeros((2, description.architecture.features)), things.reshape(2, -1)])
    recipe = RECIPES["curator"].model_copy(update={"confused_share": 1, "feature_noise": 0})
    frames, random = Frames([episode], [features], description, recipe), np.random.default_rng(0)
    calls = [frames.call(0, np.arange(2), random).features for _ in range(20)]
    seen = np.array(calls)[..., description.architecture.features :: len(PROPERTIES)]
    assert (seen[:, 0, bread] == 1).all() and (seen[:, 1, carrot] == 1).all()
    assert 0.25 < seen[:, 0, carrot].max() <= 0.7
    assert np.flatnonzero(seen.any((0, 1))).tolist() == sorted([bread, carrot])


def test_a_rest_ends_a_frame_later_and_nothing_else_does(workspace):
    episode = labelled(workspace)
    rest = ["pick milk"] * (len(episode) - 7)
    labels = ("open bin", "open bin", "rest", "rest", "close bin", "close bin", "close bin", *rest)
    longer = with_longer_rests(replace(episode, subtasks=labels)).subtasks
    assert longer == (
        "open bin",
        "open bin",
        "rest",
        "rest",
        "rest",
        "close bin",
        "close bin",
        *rest,
    )


@pytest.mark.parametrize("form", ["lerobot", "hdf5"])
def test_a_planner_trains_on_and_scores_other_formats(workspace, tmp_path, capsys, form):
    export = ["--format", form, "--image-size", 64, "--episodes", 1, "--out", tmp_path / "demos"]
    assert robomem("export", workspace / "demos", *export) == 0
    assert train(tmp_path, "tutorial", tmp_path / "out", **FROM_NOTHING) == 0
    capsys.readouterr()
    assert robomem("score", tmp_path / "demos", "--policy", tmp_path / "out", "--json") == 0
    steps = len(open_dataset(workspace / "demos").episode(0))
    assert json.loads(capsys.readouterr().out)["calls"] == math.ceil(steps / 20)


def test_predimems_loss_is_the_papers(workspace):
    predicted = torch.tensor([[[3.0, 4.0]]], requires_grad=True)
    actual = torch.tensor([[[1.0, 0.0]]], requires_grad=True)
    error = prediction_error(predicted, actual)
    error.backward()
    assert error.item() == pytest.approx((4 + 16) / 2 + 1 - 0.6)
    assert actual.grad is None

    planner, episode = CompactPlanner.load(workspace / "predimem"), labelled(workspace)
    recipe = RECIPES["predimem"].model_copy(update={"feature_noise": 0})
    size = planner.encode(dict.fromkeys(planner.cameras, np.zeros((8, 8, 3), "u1"))).shape
    numbered = np.arange(len(episode), dtype=np.float32)[:, None].repeat(*size, 1)
    frames = Frames([episode], [numbered], planner.description, recipe)
    (batch,) = ExampleBatches(frames)(np.random.default_rng(0), 1)
    for example in batch:
        assert (example.next_features == example.call.features + 1)[example.has_next].all()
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


def test_a_pretrained_encoder_is_used_and_stays_out_of_the_checkpoint(workspace, tmp_path):
    from transformers import Dinov2Config, Dinov2Model

    sizes = {"hidden_size": 12, "num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 56}
    Dinov2Model(Dinov2Config(**sizes)).save_pretrained(tmp_path / "dino")
    architecture = ARCHITECTURE | {"pretrained_encoder": str(tmp_path / "dino")}
    changes = FROM_NOTHING | {"architecture": architecture}
    assert train(workspace, "tutorial", tmp_path / "out", **changes) == 0
    assert not any("patch_embeddings" in name for name in weights(tmp_path / "out"))

    def encoded():
        images = dict.fromkeys(("scene", "wrist"), np.full((32, 32, 3), 90, np.uint8))
        return CompactPlanner.load(tmp_path / "out").encode(images).vector

    encoder, random = CompactPlanner.load(tmp_path / "out").encoder, np.random.default_rng(0)
    pixels = torch.from_numpy(random.integers(256, size=(3, 32, 32, 3), dtype=np.uint8))
    for rows in ([0, 1], [2, 1, 0]):  # with gradients, it reuses what it made of an image
        reused = encoder.features({"scene": pixels[rows]})
        with torch.no_grad():
            fresh = encoder.features({"scene": pixels[rows]})
        torch.testing.assert_close(reused, fresh, atol=0.01, rtol=0.01)

    before = encoded()
    np.testing.assert_array_equal(encoded(), before)
    Dinov2Model(Dinov2Config(**sizes)).save_pretrained(tmp_path / "dino")
    assert not np.allclose(encoded(), before)
