"""What holds for every built-in task."""

from collections import Counter

import gymnasium
import numpy as np
import pytest
from agents import simulated
from driving import ARENA
from gymnasium.utils.env_checker import check_env

from robomem.core.errors import InputError, RobomemError
from robomem.core.subtask import Subtask
from robomem.evaluation.audit.cues import measure_cues
from robomem.tasks.catalog import select_tasks
from robomem.tasks.env import TaskEnv


@pytest.fixture(params=ARENA)
def env(request):
    with TaskEnv(request.param, cameras=False) as env:
        yield env


def test_the_suite_has_the_papers_categories():
    by_category = {}
    for task in select_tasks():
        by_category.setdefault(task.category, []).append(int(task.id))
    assert by_category == {
        "sequence": [1, 2, 3, 22],
        "occlusion": [4, 5, 11, 12, 13, 14, 17, 20, 21, 23, 24],
        "counting": [6, 7, 8, 9, 10, 15, 16],
        "transferring": [18, 19, 25, 26],
    }


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", ARENA)
def test_gymnasiums_checker_passes(task):
    with gymnasium.make(f"robomem/Arena-{task:0>2}-v1", image_size=32) as env:
        check_env(env.unwrapped, skip_render_check=True)
        assert set(env.reset(seed=0)[0]) == {
            "observation/image",
            "observation/wrist_image",
            "observation/state",
            "prompt",
        }


def test_the_oracle_solves_it_without_leaks_jumps_or_padding(env):
    observation, info = env.reset(seed=50)
    policy = simulated("oracle")
    policy.reset(env)
    states, rewards, labels, boundaries = [observation["observation/state"]], [], [], []
    while not info:
        ahead = env.scorer.position - len(boundaries)
        if ahead > 0 or (
            ahead == 0 and policy.agent.acting.policy.skills.is_ready
        ):  # a `rest` has no pause
            boundaries.append(env.sim.snapshot())
        observation, reward, _, _, info = env.step(policy.act())
        states.append(observation["observation/state"])
        rewards.append(reward)
        labels.append(policy.subtask)

    assert info["outcome"] == "success" and set(labels) <= set(env.subtasks)
    assert info["stages_done"] == info["stages_total"] == len(env.episode.stages)
    assert rewards == [0] * (len(rewards) - 1) + [1]
    assert list(map(Subtask.parse, dict.fromkeys(labels))) == list(dict.fromkeys(env.episode.plan))
    changes = np.abs(np.diff(states, axis=0))
    assert changes[:, 3:6].max() < 0.2, "the rotation vector jumped"
    still = "".join("s" if change < 1e-4 else " " for change in changes.max(axis=1))
    assert max(map(len, still.split())) <= 20

    variants = env.decisions.variants
    shown, hidden = measure_cues(env.sim, variants, variants[env.episode.variant], boundaries)
    assert min(shown) >= 20
    assert hidden == 0


def test_the_hidden_answer_is_balanced_and_guessing_is_no_better_than_even(env):
    variants = len(env.decisions.variants)
    drawn = []
    for seed in range(100 * variants, 102 * variants):
        env.reset(seed=seed)
        drawn.append(env.episode.variant)
        assert env.episode.decisions
    assert variants > 1
    assert Counter(drawn) == dict.fromkeys(range(variants), 2)
    assert env.sampler.chance_rate() <= 0.5 + 1e-9


def test_the_layout_and_state_do_not_depend_on_what_is_hidden(env):
    fixed = [name for name, start in env.task.items.items() if not isinstance(start, str)]

    def layout(variant):
        state = env.reset(seed=7, options={"variant": variant})[0]["observation/state"]
        items = [env.sim.items[name].position for name in fixed]
        return np.concatenate([state, env.sim.fixture_positions.ravel(), *items])

    assert layout(0) == pytest.approx(layout(1), abs=1e-6)


def test_idle_and_random_earn_nothing(env):
    env.reset(seed=1)
    for _ in range(40):
        assert env.step(np.zeros(7))[4] == {}
    policy = simulated("random")
    policy.reset(env)
    for _ in range(200):
        if env.step(policy.act())[4]:
            break
    assert env.scorer.stages_done == 0


def test_a_reused_environment_equals_a_fresh_one(env):
    def play(env, seed, steps):
        env.reset(seed=seed)
        policy = simulated("oracle")
        policy.reset(env)
        for _ in range(steps):
            env.step(policy.act())
        return env.sim.snapshot(), env.episode

    play(env, 9, 130)
    with TaskEnv(env.task, cameras=False) as fresh:
        (reused, reused_episode), (new, new_episode) = play(env, 3, 100), play(fresh, 3, 100)
    assert np.array_equal(reused, new)
    assert reused_episode == new_episode


def test_the_instruction_states_the_rules(env):
    for variant in env.decisions.variants:
        assert len(set(variant.instructions)) >= 3
        for text in variant.instructions:
            assert "rest pose for a second" in text and "in this order" in text
            assert ("look into" in text) == ("basket" in text)
            assert all(step.thing in text for step in variant.plan if step.verb == "pick")


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ([0] * 6, r"shape \(7,\).*not \(6,\)"),
        (np.zeros((1, 7)), r"not \(1, 7\)"),
        ([0, np.nan, 0, 0, 0, 0, 0], "NaN"),
        ([np.inf] * 7, "infinity"),
        ("forward", "7 numbers"),
    ],
)
def test_a_bad_action_is_refused_and_changes_nothing(action, message):
    with TaskEnv("7", cameras=False) as env:
        env.reset(seed=0)
        before = env.sim.snapshot()
        with pytest.raises(InputError, match=message):
            env.step(action)
        assert env.steps == 0 and np.array_equal(env.sim.snapshot(), before)


def test_running_out_of_steps_truncates():
    with TaskEnv("7", cameras=False, max_steps=2) as env:
        env.reset(seed=0)
        env.step(np.zeros(7))
        _, _, terminated, truncated, info = env.step(np.zeros(7))
        assert (terminated, truncated, info["outcome"]) == (False, True, "timeout")
        with pytest.raises(RobomemError, match="reset"):
            env.step(np.zeros(7))


def test_only_the_cameras_named_are_drawn_and_unknown_options_are_refused():
    with TaskEnv("7", image_size=16, cameras=("scene",)) as env:
        assert set(env.reset(seed=0)[0]) == {"observation/image", "observation/state", "prompt"}
        for options, message in [({"varient": 0}, "Did you mean"), ({"variant": 4}, "0 to 3")]:
            with pytest.raises(InputError, match=message):
                env.reset(options=options)
    with pytest.raises(InputError, match="Unknown camera 'left_wrist'"):
        TaskEnv("7", cameras=["left_wrist"])
