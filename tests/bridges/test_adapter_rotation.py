"""An adapter is written for RoboMemArena's evaluator, and so for its rotation vector."""

from contextlib import closing, nullcontext

import numpy as np
import pytest
from agents import simulated
from mock_openpi import running
from scipy.spatial.transform import Rotation

import robomem
from robomem.evaluation.episode import play_episode
from robomem.serving.served_agent import ServedAgent
from robomem.serving.server import open_server
from robomem.tasks.env import TaskEnv


def adapter(states, **attributes):
    def infer_actions(self, obs, prompt, resize_size):
        states.append(obs["observation/state"])
        return np.tile([0, 0, 0, 0.3, 0, 0, 0], (10, 1))

    return type("Adapter", (), {"image_size": 8, "infer_actions": infer_actions, **attributes})


@pytest.mark.parametrize("is_served", [False, True])
@pytest.mark.parametrize("chosen", [{}, {"state_rotation": "continuous"}])
def test_it_gets_that_vector_unless_it_asks_for_ours(is_served, chosen):
    made = adapter(states := [], **chosen)
    where = running(open_server(ServedAgent(made, port=0))) if is_served else nullcontext(made)
    env = TaskEnv("10", cameras=False, max_steps=11)
    with env, where as policy, closing(simulated(policy)) as driver:
        actions = play_episode(env, driver, 50)[1]
        env.reset(seed=50)
        ours = [env.step(action)[0] for action in actions[:10]][-1]["observation/state"][3:6]
        theirs = Rotation.from_quat(env.sim.arm.quaternion, scalar_first=True).as_rotvec()
    assert theirs[0] < 0 < ours[0]
    np.testing.assert_allclose(states[-1][3:6], ours if chosen else theirs, atol=1e-5)


def test_the_eight_joints_of_a_real_robot_stay_as_they_are():
    joints = np.full(8, 2.5, np.float32)
    robomem.Agent(adapter(states := [])).act({"observation/state": joints, "prompt": "Wave."})
    np.testing.assert_array_equal(states, [joints])
