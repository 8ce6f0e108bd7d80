from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from agents import simulated
from gymnasium.utils.env_checker import check_env

from robomem.bridges.wrappers import SubtaskActions
from robomem.core.errors import InputError
from robomem.core.sensors import SensorBuffer
from robomem.evaluation.episode import play_episode
from robomem.generation.drivers import DaggerDriver
from robomem.skills.executor import SkillsExecutor
from robomem.tasks.env import TaskEnv

FORCE = "observation/force"


def pick_and_rest(env):
    env.reset(seed=50)
    (skills := SkillsExecutor()).reset(env.sim, 50)
    pick = next(str(step) for step in env.episode.plan if step.verb == "pick")
    while not (env.sim.held and skills.is_steady):
        env.step(skills.act(pick))
    return [env.step(skills.act(pick))[0] for _ in range(30)][-1]


@pytest.mark.parametrize("task", ["7", "transfer"])
def test_a_wrist_feels_the_weight_that_it_holds_and_the_physics_is_the_same(task):
    with TaskEnv(task, cameras=False, sensors=["force"]) as env, TaskEnv(task, 8, False) as numb:
        felt = pick_and_rest(env)[FORCE].reshape(-1, 6)
        assert FORCE not in pick_and_rest(numb)
        np.testing.assert_array_equal(env.sim.snapshot(), numb.sim.snapshot())
        model, data, item = env.sim.model, env.sim.data, env.sim.held
        for arm, wrench in zip(env.sim.arms, felt, strict=True):
            hand = data.body(model.site_bodyid[arm.site])
            mass = model.body_subtreemass[item.body] * (env.sim.held_by(arm) is item)
            weight = mass * model.opt.gravity
            torque = np.cross(data.xipos[item.body] - hand.xpos, weight)
            axes = hand.xmat.reshape(3, 3)
            np.testing.assert_allclose(wrench[:3], weight @ axes, atol=0.01)
            np.testing.assert_allclose(wrench[3:], torque @ axes, atol=0.002)
        assert felt[:, 2].max() > 0.3


def test_no_sample_is_lost_in_a_wait_that_the_simulator_skips():
    class Patient:
        cameras, sensors, is_steady = (), ("force",), True

        def act(self, observation):
            samples.append(len(observation[FORCE]))
            return np.zeros(7)

    class Counting:
        cameras, sensors = (), ("force",)

        def plan(self, observation):
            planned.append(len(observation[FORCE]))
            return "wait"

    samples, planned = [], []
    with (
        TaskEnv("timer", cameras=False, max_steps=201) as env,
        closing(simulated(planner=Counting(), executor=Patient())) as driver,
    ):
        assert play_episode(env, driver, 50)[0].outcome == "timeout"
    assert (sum(samples), max(samples)) == (201, 10)
    assert planned == [1] + [20] * 10


def test_a_learner_that_is_being_corrected_feels_the_experts_turns_too(monkeypatch):
    class Learner:
        cameras, sensors = (), ("force",)

        def act(self, observation):
            samples.append(len(observation[FORCE]))
            assert sum(samples) == env.steps + 1
            return np.zeros((20, 7))

    choice = SimpleNamespace(build=lambda place: Learner())
    monkeypatch.setattr("robomem.generation.drivers.learned_executor", lambda name: choice)
    samples, driver = [], DaggerDriver("mine")
    with TaskEnv("7", cameras=False) as env:
        env.reset(seed=100)
        driver.reset(env, 100)
        for _ in range(100):
            env.step(driver.step("wait").executed)
    assert len(samples) > 1


@pytest.mark.filterwarnings("error", "ignore:.*different from the unwrapped", "ignore:.*spec")
def test_gymnasium_is_given_the_force_of_every_control_step():
    with SubtaskActions(TaskEnv("25", cameras=False, sensors=("force",))) as env:
        check_env(env.unwrapped, skip_render_check=True)
        env.reset(seed=50)
        observation = env.step(0)[0]
        assert observation[FORCE].shape == (20, 6) and observation in env.observation_space


@pytest.mark.parametrize(
    ("sensors", "message"), [("force", "must be a tuple"), (["forces"], "Did you mean 'force'")]
)
def test_a_sensor_that_the_robot_lacks_is_refused(sensors, message):
    with pytest.raises(InputError, match=message):
        TaskEnv("25", sensors=sensors)


def test_a_stream_is_gathered_and_any_other_sensor_gives_its_latest():
    buffer, row = SensorBuffer(["force", "heat"]), np.zeros(2)
    for step in range(3):
        row[:] = step  # a driver may reuse its array
        buffer.add({FORCE: row, "observation/heat": step})
    first, second = buffer.take(), buffer.take()
    assert first[FORCE].tolist() == [[0, 0], [1, 1], [2, 2]]
    assert second[FORCE].shape == (0, 2)
    assert first["observation/heat"] == second["observation/heat"] == [2]


@pytest.mark.parametrize(
    ("reading", "message"),
    [
        ([np.nan] * 6, "finite"),
        ("strong", "array of numbers"),
        (np.zeros((1, 1, 6)), "first of 2 axes"),
        (np.zeros((6, 3)), r"had the shape \(6,\)"),
    ],
)
def test_a_bad_reading_is_refused(reading, message):
    buffer = SensorBuffer(["force"])
    buffer.add({FORCE: np.zeros(6)})
    with pytest.raises(InputError, match=message):
        buffer.add({FORCE: reading})
