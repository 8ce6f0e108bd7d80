import copy
import inspect
import os
import subprocess
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from robomem.bridges import wrappers
from robomem.core.errors import InputError
from robomem.skills.executor import SkillsExecutor
from robomem.tasks.env import TaskEnv

ALL = [
    one
    for name, one in inspect.getmembers(wrappers, inspect.isclass)
    if one.__module__ == wrappers.__name__ and not name.startswith("_")
]


@pytest.mark.filterwarnings("error", "ignore:.*different from the unwrapped")
@pytest.mark.parametrize("wrapper", ALL)
def test_gymnasiums_checker_passes(wrapper):
    with wrapper(gymnasium.make("robomem/Arena-25-v1", image_size=16)) as env:
        check_env(env, skip_render_check=True)
        is_privileged = wrapper not in (wrappers.PromptTokens, wrappers.WithoutPrompt)
        assert env.reset(seed=0)[1].get("privileged", ()) == (wrapper.__name__,) * is_privileged


@pytest.mark.filterwarnings("error", "ignore:.*different from the unwrapped")
def test_whole_subtasks_end_at_rest_and_pass_the_checker():
    env = wrappers.StageReward(gymnasium.make("robomem/Arena-07-v1", image_size=16))
    with wrappers.PromptTokens(wrappers.SubtaskActions(env, seconds=None)) as env:
        check_env(env, skip_render_check=True)
        inner, info = env.unwrapped, env.reset(seed=50)[1]
        for subtask in inner.episode.plan:
            observation, _, _, _, info = env.step(inner.subtasks.index(str(subtask)))
            assert "outcome" in info or inner.sim.distance_from_rest < 0.02
            drawn = inner.observe(16, ["scene"])["observation/image"]
            np.testing.assert_array_equal(observation["observation/image"], drawn)
    assert info["is_success"]


COUNT_AND_TRAIN = """
import runpy, sys

example = runpy.run_path(sys.argv[1])
with example["Pouring"]() as env:
    for extra in (0, 1):
        pours = 1 + int(env.reset(seed=51)[0][:4].argmax()) + extra
        actions, info = iter([0, *[1] * pours, 2]), {}
        while "outcome" not in info:
            info = env.step(next(actions))[4]
        print(info["is_success"])
example["main"](minutes=0.001, episodes=2)
"""


@pytest.mark.skipif("SB3_PYTHON" not in os.environ, reason="SB3_PYTHON is not set")
def test_the_recurrent_ppo_example_rewards_counting_and_trains():
    example = Path(__file__).parents[2] / "examples/recurrent_ppo.py"
    words = [os.environ["SB3_PYTHON"], "-c", COUNT_AND_TRAIN, example]
    printed = subprocess.check_output(words, text=True)
    assert printed.startswith("True\nFalse\n")
    assert "steps: " in printed and " of 2 (" in printed and "Chance is 37.6%" in printed


def test_the_due_subtask_as_an_action_earns_each_stage():
    env = wrappers.StageReward(TaskEnv("25", image_size=16))
    with wrappers.TrueState(wrappers.SubtaskActions(env)) as env:
        (observation, info), rewards = env.reset(seed=50), []
        while "outcome" not in info:
            observation, reward, _, _, info = env.step(observation["privileged/subtask"])
            rewards.append(reward)
            assert observation in env.observation_space
    assert [reward for reward in rewards if reward] == [0.5, 0.5]
    assert info["privileged"] == ("StageReward", "SubtaskActions", "TrueState")


def test_the_experts_actions_succeed_and_mostly_raise_the_shaped_reward():
    with wrappers.ExpertAction(wrappers.ShapedReward(TaskEnv("25", cameras=False))) as env:
        info, rewards = env.reset(seed=50)[1], []
        while "outcome" not in info:
            _, reward, _, _, info = env.step(info["expert_action"])
            rewards.append(reward)
    assert info["is_success"] and 0.8 < sum(rewards) <= 1
    assert np.mean(np.array(rewards) > 0) > 0.6


def test_the_experts_action_moves_both_arms():
    with wrappers.ExpertAction(TaskEnv("transfer", cameras=False)) as env:
        assert env.action_space.contains(env.reset(seed=50)[1]["expert_action"])


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_vector_environments_give_each_its_own_prompt(mode):
    with TaskEnv("7", cameras=False) as single:
        prompts = tuple(single.reset(seed=seed)[0]["prompt"] for seed in (3, 4))
    envs = gymnasium.make_vec("robomem/Arena-07-v1", 2, mode, cameras=False)
    try:
        assert envs.reset(seed=3)[0]["prompt"] == prompts
        assert envs.step(np.zeros((2, 7)))[0]["prompt"] == prompts
    finally:
        envs.close()
    assert prompts[0] != prompts[1]


def test_a_restored_state_and_a_copy_go_on_as_the_original_does():
    with gymnasium.make("robomem/Endurance-Where-v1", image_size=16, dials={"delay": 10}) as env:
        inner, executor = env.unwrapped, SkillsExecutor()
        env.reset(seed=50)
        executor.reset(inner.sim, 50)
        inner.skips_images = True
        while not inner.sim.held:
            env.step(executor.act(str(inner.next_subtask())))
        inner.skips_images = False
        state, twin = inner.save_state(), copy.deepcopy(env)

        def go_on(one):
            observations = [one.step(np.full(7, 0.3))[0] for _ in range(5)]
            return observations[-1], one.unwrapped.sim.snapshot(), one.unwrapped.scorer.done

        expected = go_on(env)
        inner.restore_state(state)
        np.testing.assert_equal(go_on(env), expected)
        np.testing.assert_equal(go_on(twin), expected)
        assert twin.reset()[0]["prompt"] == env.reset()[0]["prompt"]
        twin.close()
    with pytest.raises(InputError, match="other dials"):
        TaskEnv("where", cameras=False).restore_state(state)
