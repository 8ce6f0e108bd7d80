"""The package's own weights, in closed loop on validation seeds."""

import pytest

from robomem.evaluation.episode import play_episode
from robomem.policies.loading import load_policy
from robomem.policies.spec import policy_spec
from robomem.tasks.env import TaskEnv


def successes(name, task, seeds):
    with TaskEnv(task, cameras=False) as env:
        policy = load_policy(policy_spec(name, tasks=[env.task]))
        return sum(play_episode(env, policy, seed)[0].success for seed in seeds)


@pytest.mark.parametrize("task", ["7", "12"])
@pytest.mark.parametrize("name", ["memer", "predimem"])
def test_keyframe_planners_remember(name, task):
    assert successes(name, task, range(60, 63)) >= 2
