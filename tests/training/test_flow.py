import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from agents import simulated
from data.synthetic import SyntheticDataset
from generation.commands import SHORT_TASK, generate_arguments
from safetensors.torch import load_file
from scipy import stats
from training.tiny import SCHEDULE, robomem

from robomem.core.errors import InputError
from robomem.data import open_dataset
from robomem.evaluation.episode import play_episode
from robomem.generation.drivers import DaggerDriver
from robomem.generation.recorder import Recorder
from robomem.generation.settings import GenerationSettings
from robomem.jobs.folder import OutputFolder
from robomem.models.flow.checkpoint import ExecutorDescription, FlowArchitecture, Quantiles
from robomem.models.flow.executor import FlowExecutor
from robomem.models.flow.network import ActionExpert
from robomem.models.planner import TrainedPlanner
from robomem.tasks.catalog import select_tasks
from robomem.tasks.env import TaskEnv
from robomem.training.augmentation import augment
from robomem.training.executor.batches import FlowBatches, draw_times
from robomem.training.executor.chunks import Rollout, chunks_of
from robomem.training.executor.recipes import ExecutorRecipe
from robomem.training.recipes import Schedule

TINY = {"image_size": 32, "channels": 4, "keypoints": 2, "features": 8, "width": 32, "layers": 1}


def train(workspace, out, *options, data=("demos",), **changes):
    shape = {} if "--base" in options else {"architecture": TINY}
    file = out.with_suffix(".yaml")
    file.write_text(json.dumps(shape | {"vision_encoder": SCHEDULE, "expert": SCHEDULE} | changes))
    places = ["--changes", file, "--workers", 1, "--out", out]
    return robomem("train", "executor", *(workspace / one for one in data), *places, *options)


@pytest.fixture(scope="module")
def checkpoint(workspace, tmp_path_factory):
    out = tmp_path_factory.mktemp("executor") / "tiny"
    assert train(workspace, out) == 0
    return out


def described(state=1, actions=1, horizon=3):
    """Its normalisation changes nothing."""
    state, actions = (Quantiles(q01=(-1,) * size, q99=(1,) * size) for size in (state, actions))
    architecture = FlowArchitecture(**TINY, horizon=horizon)
    return ExecutorDescription(
        architecture=architecture, cameras=("scene",), fps=2, words=(), state=state, actions=actions
    )


def test_times_follow_pi0s_distribution():
    times = draw_times(np.random.default_rng(0), [20_000])
    assert stats.kstest((times - 0.001) / 0.999, lambda share: share**1.5).pvalue > 0.05


def test_the_loss_and_the_sampler_are_pi0s(monkeypatch):
    expert, seen = ActionExpert(described(), seen=1), []

    def velocity(situation, noisy, time):
        seen.append(time.item())
        return 2 * noisy

    monkeypatch.setattr(expert, "velocity", velocity)
    chunk, noise = torch.full((1, 3, 1), 0.5), torch.full((1, 3, 1), -2.0)
    torch.testing.assert_close(expert.sample(None, noise), noise * 0.8**10)
    assert seen == pytest.approx([1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1])
    # x = 0.25 * -2 + 0.75 * 0.5 = -0.125, and the target is -2 - 0.5.
    errors = expert.errors(None, chunk, noise, torch.full((1, 1, 1), 0.25))
    torch.testing.assert_close(errors, torch.full((1, 3), (-0.25 + 2.5) ** 2))


def test_two_ways_round_an_obstacle_are_not_averaged():
    torch.manual_seed(0)
    random, expert = np.random.default_rng(0), ActionExpert(described(horizon=1), seen=1)
    optimizer, nothing = torch.optim.Adam(expert.parameters(), 1e-2), torch.zeros(1, 1)
    for _ in range(400):
        chunks = torch.randn(256, 1, 1).sign()
        time = torch.from_numpy(draw_times(random, chunks.shape))
        situation = expert.situation(nothing, nothing, [""])
        optimizer.zero_grad()
        expert.errors(situation, chunks, torch.randn_like(chunks), time).mean().backward()
        optimizer.step()
    samples = expert.sample(situation, torch.randn(500, 1, 1))
    assert ((samples.abs() - 1).abs() < 0.3).float().mean() > 0.85
    assert 0.3 < (samples > 0).float().mean() < 0.7


def test_quantiles_map_to_plus_and_minus_one_and_survive_constant_numbers():
    rare = np.zeros(1001)
    rare[0] = 1
    rows = np.float32([np.linspace(0, 100, 1001), rare, np.full(1001, 7)]).T
    scale = Quantiles.of(rows)
    np.testing.assert_allclose(scale.normalise(rows)[[10, 990], 0], [-1, 1], atol=1e-5)
    assert np.abs(scale.normalise(rows)).max() <= 10
    np.testing.assert_allclose(scale.restore(scale.normalise(rows)), rows, atol=1e-4)


def test_a_chunk_ends_with_its_subtask_and_a_pause_before_a_motion_is_left_out(tmp_path):
    episode = replace(
        SyntheticDataset(tmp_path).episode(0),
        subtasks=("pour milk over mug 2nd",) * 6 + ("rest",) * 2,
        states=np.float32([[0, 0, 0, 0.3, 0.6, 0.6, 0.6, 0.6]]).T,
        actions=np.float32([[-1, -1, -1, -1, -1, 1, 1, 1]]).T,
    )
    chunks = chunks_of(episode, described(), stride=1)
    assert chunks.steps.tolist() == [2, 3, 4, 5, 6, 7]
    assert chunks.counts.sum(1).tolist() == [3, 3, 2, 1, 2, 1]
    assert chunks.is_delicate.tolist() == [False, True, True, False, False, False]
    assert chunks.subtasks[0] == "pour milk over mug"


def test_labels_stop_counting_once_the_arm_was_sent_elsewhere(workspace):
    episode = open_dataset(workspace / "demos").episode(0)
    sent = episode.actions.copy()
    sent[21, 0] += 0.5
    chunks = chunks_of(replace(episode, executed_actions=sent), described(8, 7, 5), stride=5)
    counts = dict(zip(chunks.steps, chunks.counts.sum(1), strict=True))
    assert (counts[15], counts[20], counts[25]) == (5, 2, 5)


@pytest.mark.parametrize("stage", ["vision_encoder", "expert"])
def test_an_interrupted_run_resumes_to_the_same_weights(
    workspace, checkpoint, tmp_path, monkeypatch, stage
):
    append = OutputFolder.append

    def append_and_stop(folder, line):
        append(folder, line)
        if (line["stage"], line["step"]) == (stage, 8):
            raise KeyboardInterrupt

    monkeypatch.setattr(OutputFolder, "append", append_and_stop)
    assert [train(workspace, tmp_path / "out") for _ in range(2)] == [130, 0]
    ours, theirs = (load_file(one / "model.safetensors") for one in (tmp_path / "out", checkpoint))
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)


def test_augmentation_changes_its_share_of_images_and_keeps_what_they_show():
    torch.manual_seed(0)
    images = torch.full((400, 32, 32, 3), 60, dtype=torch.uint8)
    images[:, 4:12, 20:28, 0] = 220
    augment(changed := images.clone(), 0.75)
    changed = changed.float()
    assert (changed != images).flatten(1).any(1).sum() == 300
    redness = torch.nn.functional.avg_pool2d(changed[..., 0] - changed[..., 1], 16)
    assert (redness.flatten(1).argmax(1) == 1).all()  # still at the top right


def test_a_batch_holds_each_examples_own_images_and_is_the_same_after_a_resume(workspace):
    dataset, executor = open_dataset(workspace / "demos", 32), FlowExecutor(described(8, 7))
    episodes = [dataset.episode(number) for number in range(2)]
    rollouts = [
        Rollout(dataset, number, chunks_of(one, executor.description, stride=5))
        for number, one in enumerate(episodes)
    ]
    schedule = Schedule(steps=150, batch_size=2)  # more visits than are held
    recipe = ExecutorRecipe(name="any", vision_encoder=schedule, reuse=2)
    batches = FlowBatches(rollouts, executor, recipe, workers=1)
    whole, resumed = list(batches.of_pixels(0)), list(batches.of_pixels(140))
    torch.testing.assert_close([one[1:] for one in whole[140:]], [one[1:] for one in resumed])
    states = [executor.description.state.normalise(one.states) for one in episodes]
    for batch in whole[::7]:
        for state, views in zip(batch.states.numpy(), batch.views.numpy(), strict=True):
            drawn = [
                dataset.views(number, ["scene"], [step])["scene"]
                for number, rows in enumerate(states)
                for step in np.flatnonzero((rows == state).all(1)).tolist()
            ]
            assert any(np.array_equal(views, one) for one in drawn)


def test_the_large_recipe_resumes_to_the_same_weights(workspace, tmp_path, monkeypatch):
    def run(name):
        options = "--recipe", "flow-large", "--episodes", 1
        stages = {"architecture": TINY | {"pointer": True}, "pointer": SCHEDULE}
        return train(workspace, tmp_path / name, *options, aligners=SCHEDULE, **stages)

    assert run("whole") == 0
    append = OutputFolder.append

    def append_and_stop(folder, line):
        append(folder, line)
        if line["step"] == 8:
            raise KeyboardInterrupt

    monkeypatch.setattr(OutputFolder, "append", append_and_stop)
    assert [run("cut") for _ in range(5)] == [130] * 4 + [0]  # once in each stage
    ours, theirs = (load_file(tmp_path / one / "model.safetensors") for one in ("cut", "whole"))
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)
    assert any(".blocks." in name and "vision_encoder" in name for name in ours)
    executor = FlowExecutor.load(tmp_path / "whole")
    assert executor.description.hands == ((0, 1, 2),)
    assert (len(executor.aligners), len(executor.vision_encoder.cameras)) == (2, 1)


def test_a_pointer_that_could_not_learn_is_refused(workspace, tmp_path, monkeypatch, capsys):
    shape = {"architecture": TINY | {"pointer": True}}
    assert train(workspace, tmp_path / "out", pointer=None, **shape) == 2
    assert "only with a --base" in capsys.readouterr().err
    assert train(workspace, tmp_path / "out", table_shift=0.1) == 2
    assert "table_shift needs an architecture with a pointer" in capsys.readouterr().err
    monkeypatch.setattr("robomem.training.executor.train.robot_of", lambda episode: None)
    assert train(workspace, tmp_path / "out", **shape) == 2
    assert "hand's position" in capsys.readouterr().err


@pytest.mark.parametrize("changes", [{}, {"aligners": None}])
def test_a_bases_aligners_learn_the_new_cameras_unless_told_not_to(
    workspace, tmp_path, monkeypatch, changes
):
    stages = []
    monkeypatch.setattr(
        "robomem.training.executor.train.fit", lambda name, *_, **__: stages.append(name)
    )
    assert train(workspace, tmp_path / "out", "--base", "flow", "--episodes", 1, **changes) == 0
    assert stages == ["pointer", "vision_encoder", "expert", "aligners"][: 4 - len(changes)]


def test_only_examples_far_from_their_goal_are_blanked_or_shifted(workspace):
    dataset, shape = open_dataset(workspace / "demos", 32), FlowArchitecture(**TINY, pointer=True)
    update = {"architecture": shape, "hands": ((0, 1, 2),)}
    executor = FlowExecutor(described(8, 7, 5).model_copy(update=update)).eval()
    rollouts = [Rollout(dataset, 0, chunks_of(dataset.episode(0), executor.description, 5))]

    def batch(**changes):
        torch.manual_seed(0)
        recipe = ExecutorRecipe(
            name="any", vision_encoder=Schedule(steps=1, batch_size=32), **changes
        )
        return next(FlowBatches(rollouts, executor, recipe, workers=1).of_pixels(0))

    plain, changed = batch(), batch(blanked_share=1, table_shift=0.2)
    is_far = plain.is_on_the_way & (plain.ways.norm(dim=1) > 0.4)
    shifts = changed.states - plain.states
    assert 0 < is_far.sum() < 32
    assert torch.equal(changed.views.flatten(1).float().std(1) == 0, is_far)
    assert torch.equal(shifts.any(1), is_far) and not shifts[:, 2:].any()
    torch.testing.assert_close((changed.guides - plain.guides)[:, :2], 4 * shifts[:, :2])
    assert torch.equal(changed.guides[:, 2:], plain.guides[:, 2:])


def test_an_executor_of_format_2_trains_on_and_keeps_its_frozen_encoder(workspace, tmp_path):
    stored = Path(__file__).parents[1] / "release/502ba0f/executor"
    assert train(workspace, tmp_path / "out", "--base", stored, "--episodes", 1, expert=None) == 0
    before, after = map(FlowExecutor.load, (stored, tmp_path / "out"))
    torch.testing.assert_close(before.grounder.state_dict(), after.grounder.state_dict())
    assert not torch.equal(before.expert.entry.weight, after.expert.entry.weight)


@pytest.mark.parametrize("form", ["lerobot", "hdf5"])
def test_it_trains_on_other_formats(workspace, tmp_path, form):
    export = ["--format", form, "--image-size", 64, "--episodes", 1, "--out", tmp_path / "demos"]
    assert robomem("export", workspace / "demos", *export) == 0
    assert train(tmp_path, tmp_path / "out") == 0
    description = FlowExecutor.load(tmp_path / "out").description
    assert description.actions == Quantiles.of(open_dataset(tmp_path / "demos").episode(0).actions)
    assert {"pick", "butter"} <= set(description.words)
    assert description.trained_on == ("other data",)


def test_a_learners_mistakes_are_corrected_and_trained_on(
    workspace, checkpoint, tmp_path, monkeypatch
):
    hesitant = np.float32([[0] * 7] * 5)
    monkeypatch.setattr(FlowExecutor, "act", lambda self, observation: hesitant)
    monkeypatch.setattr("robomem.generation.drivers._STUCK_STEPS", 60)  # then the expert leads
    recorder = Recorder(GenerationSettings(grasps="known", corrections=str(checkpoint)))
    monkeypatch.setattr("robomem.generation.drivers._SLIP_SHARE", 0)
    monkeypatch.setattr("robomem.generation.drivers._SHARE_WHEN_STUCK", 0)
    turns = {}
    for astray in (0.1, np.inf):  # it strays with any turn in which the expert would move, or never
        monkeypatch.setattr("robomem.generation.drivers._ASTRAY", astray)
        _, episode = recorder.attempt(select_tasks(names=[str(SHORT_TASK)])[0], 100)
        turns[astray] = was_learners = ~episode.executed_actions.any(1)
    assert was_learners[:75].mean() > 0.7 and not was_learners[80:120].any()
    assert turns[0.1][20:75].mean() < 0.7 < was_learners[20:75].mean()
    assert episode.actions[was_learners, 6].all()
    assert all(start % 5 == 0 for _, start, _ in episode.segments)

    pushed = generate_arguments(tmp_path / "pushed", "--episodes", 1, "--corrections", "pushes")
    assert robomem(*pushed) == 0
    data = ("demos", tmp_path / "pushed")
    assert train(workspace, tmp_path / "out", "--base", checkpoint, data=data) == 0
    assert json.loads((tmp_path / "out/settings.json").read_text())["episodes"] == 3
    before, after = (FlowExecutor.load(one).description for one in (checkpoint, tmp_path / "out"))
    assert before == after


def test_a_slip_closes_the_gripper_and_the_label_keeps_it_open(checkpoint, monkeypatch):
    monkeypatch.setattr(FlowExecutor, "act", lambda *_: np.float32([[0] * 6 + [-1]] * 5))
    monkeypatch.setattr("robomem.generation.drivers._SLIP_SHARE", 1)
    driver = DaggerDriver(str(checkpoint))
    with TaskEnv(SHORT_TASK, cameras=False) as env:
        env.reset(seed=100)
        driver.reset(env, 100)
        for _ in range(20):
            env.advance((step := driver.step(str(env.next_subtask()))).executed)
    assert (step.executed[6], step.label[6]) == (1, -1)


def test_the_learned_pair_is_given_the_four_keys_and_nothing_else(checkpoint, monkeypatch):
    given = {TrainedPlanner: [], FlowExecutor: []}

    def spy_on(owner, name):
        method = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda self, seen: given[owner].append(seen) or method(self, seen)
        )

    spy_on(TrainedPlanner, "plan")
    spy_on(FlowExecutor, "act")
    policy = simulated("predimem", executor=str(checkpoint))
    with TaskEnv(SHORT_TASK, cameras=False, max_steps=40) as env:
        result, actions = play_episode(env, policy, 0)
    keys = {"observation/image", "observation/wrist_image", "observation/state", "prompt"}
    assert {frozenset(seen) for seen in given[FlowExecutor]} == {frozenset(keys)}
    assert {type(value) for seen in given[FlowExecutor] for value in seen.values()} == {
        np.ndarray,
        str,
    }
    assert {frozenset(seen) for seen in given[TrainedPlanner]} == {
        frozenset({*keys, "subtasks", "frames"})
    }
    assert {seen["prompt"] for seen in given[FlowExecutor]} <= {text for _, text in result.timeline}
    assert len(given[FlowExecutor]) == len(actions) / 5


def test_noise_is_seeded_for_each_episode_and_nothing_else_is_remembered(checkpoint):
    policy = simulated("oracle", executor=str(checkpoint))
    with TaskEnv(SHORT_TASK, cameras=False, max_steps=10) as env:
        first, _, again = (play_episode(env, policy, seed)[1] for seed in (0, 1, 0))
        seen = env.observe(64, ["scene", "wrist"])
    np.testing.assert_array_equal(first, again)
    executor, chunks = FlowExecutor.load(checkpoint), []
    for seed, earlier in ((0, "pick butter"), (0, "rest"), (1, "rest")):
        np.random.seed(seed)
        executor.reset()
        executor.act(seen | {"prompt": earlier})
        chunks.append(executor.act(seen | {"prompt": "pick butter"}))
    np.testing.assert_array_equal(chunks[0], chunks[1])
    assert not np.array_equal(chunks[1], chunks[2])
    with pytest.raises(InputError, match="8 numbers"):
        executor.act(seen | {"observation/state": np.zeros(6)})


def test_new_words_leave_an_executors_old_subtasks_alone(checkpoint):
    narrow = FlowExecutor.load(checkpoint)
    wide = narrow.with_words(["teapot", "pick"]).eval()
    assert wide.description.words == (*narrow.description.words, "teapot")
    with TaskEnv(SHORT_TASK, 32) as env:
        seen = env.reset(seed=50)[0]

    def chunk(executor, subtask):
        np.random.seed(0)
        executor.reset()
        return executor.act(seen | {"prompt": subtask})

    np.testing.assert_array_equal(chunk(narrow, "pick butter"), chunk(wide, "pick butter"))
    assert not np.array_equal(chunk(narrow, "pick teapot"), chunk(wide, "pick teapot"))


def test_a_run_under_the_oracle_is_scored_by_skill(checkpoint, tmp_path, capsys):
    options = ["--tasks", SHORT_TASK, "--episodes", 2, "--max-steps", 10, "--videos", 0]
    assert (
        robomem("eval", "--policy", "oracle", "--executor", checkpoint, *options, "--out", tmp_path)
        == 0
    )
    pick = json.loads((tmp_path / "summary.json").read_text())["by_skill"]["pick"]
    assert (pick["success"], pick["attempts"]) == (0, 2)
    assert "Attempts" in capsys.readouterr().out


def test_a_misfit_is_refused_before_any_work(workspace, checkpoint, tmp_path, capsys):
    def refusal(*arguments):
        assert robomem(*arguments, "--out", tmp_path / "out") == 2
        assert not (tmp_path / "out").exists()
        return capsys.readouterr().err

    under_oracle = ("eval", "--policy", "oracle", "--executor")
    assert "task breakfast has" in refusal(
        *under_oracle, checkpoint, "--suite", "two-arm", "--tasks", "breakfast"
    )
    assert "no executor.json" in refusal(*under_oracle, workspace / "demos")
    assert "needs a planner" in refusal("eval", "--policy", "flow")
    assert "needs a planner" in refusal("eval", "--policy", "two-arm/flow")
    assert "task transfer has" in refusal(*under_oracle, "flow", "--tasks", "25,transfer")
    assert "pushes" in refusal("generate", "--corrections", "push")

    changed = shutil.copytree(checkpoint, tmp_path / "changed") / "executor.json"
    content = json.loads(changed.read_text())
    retrain = ("train", "executor", workspace / "demos", "--base", changed.parent)
    changed.write_text(json.dumps(content | {"fps": 30}))
    assert "at 30 Hz" in refusal(*retrain)
    assert "trained on actions at 30 Hz" in refusal(*under_oracle, changed.parent)
    changed.write_text(json.dumps(content | {"format_version": 4}))
    assert "Upgrade robomem" in refusal(*under_oracle, changed.parent)
