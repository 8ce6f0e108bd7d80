"""The package's own weights, in closed loop on validation seeds."""

from itertools import accumulate, chain
from pathlib import Path

import pytest
from agents import simulated

import robomem
from robomem.agent.settings.checkpoints import parse_model
from robomem.core.robot_spec import PANDA, TWO_PANDAS
from robomem.evaluation.episode import play_episode
from robomem.models.planner import read_stack_description
from robomem.models.shipped import SHIPPED, SHIPPED_ADAPTERS, SHIPPED_FOLDER, checkpoint_folder
from robomem.tasks.env import TaskEnv


def outcomes(name, task, seeds, executor="skills"):
    with TaskEnv(task, cameras=False, detail="full") as env:
        policy = simulated(name, executor=executor, tasks=[env.task])
        yield from (play_episode(env, policy, seed)[0].success for seed in seeds)


def at_least(count, successes):
    """No further episode is played once it holds."""
    return count in accumulate(successes)


@pytest.mark.parametrize(
    ("name", "task"),
    [
        ("memer", "7"),
        ("predimem", "12"),
        ("curator", "25"),
        ("predimem", "dust"),
        ("predimem", "transfer"),
    ],
)
def test_planners_remember_in_every_suite(name, task):
    assert at_least(2, outcomes(name, task, range(60, 63)))


@pytest.mark.parametrize("name", SHIPPED_ADAPTERS)
def test_an_adapter_remembers_where_each_item_started(name):
    hub = pytest.importorskip("huggingface_hub")
    try:
        hub.hf_hub_download(parse_model(name).description.lora_base, "model.safetensors")
    except OSError as error:
        pytest.skip(f"The base model cannot be downloaded: {error}")
    assert at_least(2, outcomes(name, "25", range(60, 65)))


def test_a_general_planner_solves_tasks_that_it_was_not_trained_on():
    tasks = (f"sampled-{5000 + at}" for at in range(8))
    assert at_least(4, chain.from_iterable(outcomes("predimem", task, [60]) for task in tasks))


def test_the_instruction_says_which_item_comes_first():
    agent = robomem.Agent(planner="predimem")
    with TaskEnv("2", image_size=96) as env:
        observation, _ = env.reset(seed=60)
    for first, second in (("butter", "popcorn"), ("popcorn", "butter")):
        prompt = observation["prompt"].replace("butter", "{0}").replace("popcorn", "{1}")
        agent.reset()
        assert agent.plan(observation | {"prompt": prompt.format(first, second)}) == f"pick {first}"


def test_a_general_planner_takes_the_cameras_of_the_robot():
    description = parse_model("curator").description
    for robot in (PANDA, TWO_PANDAS):
        assert description.cameras_of(robot.state_size) == robot.cameras


def test_the_planners_were_trained_on_equal_terms():
    rivals = [read_stack_description(checkpoint_folder(one)) for one in SHIPPED if one != "base"]
    assert len({(one.architecture.model_dump_json(), one.grammar) for one in rivals}) == 1
    assert len({one.training.trained_on for one in rivals}) == 1


def test_the_weights_take_at_most_30_megabytes():
    assert sum(file.stat().st_size for file in SHIPPED_FOLDER.rglob("*.*")) < 30e6


@pytest.mark.parametrize("planner", ["perfect-reader", "base"])
def test_the_curator_serves_other_readers(planner, tmp_path):
    """Neither was trained with it. The cues are long past the window, so any kept are its doing."""
    options = {"tasks": "where", "dials": {"delay": 80, "load": 2, "distractors": 12}, "seed": 50}
    memory = {"strategy": "curator", "capacity": 32}
    run = robomem.evaluate(planner, memory=memory, **options, episodes=1, videos=0, out=tmp_path)
    (episode,) = run.episodes
    assert not episode.is_error and episode.evidence_kept and episode.most_frames_shown <= 32 + 5


def test_a_planner_with_another_encoder_is_lent_the_curator(tmp_path):
    """Its own features have another length, so either part would fail on the other's."""
    planner = Path(__file__).parents[1] / "release/502ba0f/planner"
    task, memory = planner.with_name("task.yaml"), {"strategy": "curator", "window": 2}
    options = {"tasks": [task], "episodes": 1, "max_steps": 200, "videos": 0, "out": tmp_path}
    (episode,) = robomem.evaluate(planner=planner, memory=memory, **options).episodes
    assert not episode.is_error and episode.most_frames_shown > 2


@pytest.mark.parametrize(
    ("name", "task"), [("oracle", "12"), ("oracle", "transfer"), ("predimem", "7")]
)
def test_the_flow_executor_carries_out_a_planners_subtasks(name, task):
    """It solves about seven in ten episodes of task 12, and which ones depends on rounding."""
    assert at_least(2, outcomes(name, task, range(60, 66), "flow"))


@pytest.mark.parametrize(
    ("tasks", "split", "chosen"),
    [
        ("2", "standard", "general/flow"),
        ("2", "unseen", "general/flow"),
        ("shell", "unseen", "two-arm/flow"),
    ],
)
def test_flow_stands_for_the_robots_weights_whatever_the_tasks(tasks, split, chosen, tmp_path):
    options = {"episodes": 1, "max_steps": 5, "videos": 0, "workers": 1, "out": tmp_path}
    robomem.evaluate(planner="oracle", executor="flow", tasks=tasks, split=split, **options)
    assert f'"executor": "{chosen}"' in (tmp_path / "settings.json").read_text()
