"""One sensor's readings are the same numbers wherever they arrive."""

from contextlib import closing
from pathlib import Path

import numpy as np
from agents import simulated
from mock_openpi import running

import robomem
from robomem.data import open_dataset
from robomem.evaluation.episode import play_episode
from robomem.serving.served_agent import ServedAgent
from robomem.serving.server import open_server
from robomem.tasks.env import TaskEnv

TASK = Path(__file__).parents[1] / "generation/short_task.yaml"


def test_the_force_reaches_a_store_its_export_a_served_policy_and_a_frame(tmp_path):
    store = robomem.generate(
        tasks=[TASK], episodes=1, sensors=["force"], workers=1, out=tmp_path / "store"
    )
    (recorded,) = open_dataset(store)
    export = robomem.export(store, format="lerobot", image_size=32, workers=1, out=tmp_path / "out")
    force = open_dataset(export)[0].sensors["force"]
    assert np.median(force[force[:, 2] > 0.1, 2]) > 0.3  # the butter's weight
    felt, frames = [], []

    class Replay:
        cameras, sensors = (), ("force",)

        def act(self, observation):
            felt.extend(observation["observation/force"])
            return recorded.executed_actions[len(felt) - 1 :][:5]

    class Talker:
        cameras = ()

        def plan(self, observation):
            return "pick butter"

    class Diary:
        cameras, sensors = (), ("force",)
        reset, add = frames.clear, frames.append

        def __init__(self, capacity):
            pass

        def recall(self, prompt):
            return []

    agent = ServedAgent(planner=Talker, executor=Replay, memory=Diary, port=0)
    with (
        running(open_server(agent)) as address,
        closing(simulated(address, policy_kwargs={"image_size": 8})) as driver,
        TaskEnv(TASK, cameras=False) as env,
    ):
        assert play_episode(env, driver, recorded.seed)[0].success
    framed = np.concatenate([frame.sensors["force"] for frame in frames])
    assert len(force) - 20 <= len(framed) <= len(felt)  # a planner takes frames each second
    np.testing.assert_array_equal(felt, force[: len(felt)])
    np.testing.assert_array_equal(framed, force[: len(framed)])
