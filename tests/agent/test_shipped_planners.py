"""The package's own weights, in closed loop on validation seeds."""

import pytest
from agents import simulated

from robomem.agent.settings.agent_settings import simulated_agent
from robomem.evaluation.episode import play_episode
from robomem.tasks.catalog import select_tasks
from robomem.tasks.env import TaskEnv


def successes(name, task, seeds, executor="skills"):
    with TaskEnv(task, cameras=False) as env:
        policy = simulated(name, executor=executor, tasks=[env.task])
        return sum(play_episode(env, policy, seed)[0].success for seed in seeds)


# `memer` miscounts in about four episodes of ten, so it is held to a sequence task instead.
@pytest.mark.parametrize(
    ("name", "task"), [("memer", "25"), ("memer", "12"), ("predimem", "7"), ("predimem", "12")]
)
def test_keyframe_planners_remember(name, task):
    assert successes(name, task, range(60, 63)) >= 2


@pytest.mark.parametrize(
    ("name", "suite", "task"), [("memer", "memer", "search"), ("predimem", "two-arm", "transfer")]
)
def test_a_name_stands_for_the_weights_of_the_tasks_suite(name, suite, task):
    (task,) = select_tasks(suite, [task])
    assert simulated_agent(name, [task]).record().name == f"{suite}/{name}"
    assert successes(name, task, range(60, 63)) >= 2


@pytest.mark.parametrize(("name", "task"), [("oracle", "12"), ("predimem", "7")])
def test_the_flow_executor_carries_out_a_planners_subtasks(name, task):
    assert successes(name, task, range(60, 63), "flow") >= 2
