"""The same agent in the simulator, through the server and on the simulated robot."""

import zlib
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from agent.test_own_parts import NOVELTY
from agents import save_gru_planner, simulated
from mock_openpi import running
from robots.bench import FakeClock
from serving.served import Wanderer

import robomem
from robomem.agent.settings.options import AgentOptions
from robomem.evaluation.episode import play_episode
from robomem.evaluation.sheets import choose_sheets
from robomem.robots.assembly import assemble, live_agent
from robomem.robots.marks import Marks, ScorerMarker
from robomem.robots.trial import LiveTrial
from robomem.serving.served_agent import ServedAgent
from robomem.serving.server import open_server
from robomem.tasks.env import TaskEnv


class Teller:
    """Its subtask depends on the scene's subtasks and on every frame shown, and often changes."""

    cameras, image_size = ("scene", "wrist"), 96

    def encode(self, images):
        return images["wrist"][::8, ::8] / 64

    def plan(self, observation):
        total = sum(int(64 * frame.features.sum()) for frame in observation["frames"])
        return observation["subtasks"][total % len(observation["subtasks"])]


class Stutterer(Wanderer):
    """With chunks of 10, every chunk begins at a frame, and every other one at a call."""

    def act(self, observation):
        return np.repeat(super().act(observation), 2, axis=0)


class PlannersStutterer(Stutterer):
    image_size = 128  # as the shipped planners', since a server asks for one size


class PatientClock(FakeClock):
    """Time stands still until a part has answered, as it does in the simulator."""

    def is_done_within(self, work, seconds):
        return super().is_done_within(work, 60)


class Notes:
    """A memory of text."""

    cameras = ()

    def reset(self):
        self.text = ""

    def add(self, frame):
        self.text += f"{frame.seconds}: {frame.state[0]:.4f}. "

    def recall(self, prompt):
        return self.text


class Rememberer:
    """A planner or a policy whose answers depend on all of its memory's tokens or text."""

    cameras, image_size = ("scene",), 96

    def plan(self, observation):
        return observation["subtasks"][self._recalled(observation) % len(observation["subtasks"])]

    def act(self, observation):
        return np.random.default_rng(self._recalled(observation)).uniform(-0.2, 0.2, (10, 7))

    def _recalled(self, observation):
        memory = observation["memory"]
        return zlib.crc32(memory.encode() if isinstance(memory, str) else memory.numpy().tobytes())


@pytest.mark.parametrize(
    ("steps", "parts"),
    [
        (160, {"planner": Teller, "memory": {"strategy": NOVELTY, "window": 2}}),
        (80, {"planner": "uniform", "memory": {"strategy": NOVELTY, "window": 2}}),
        (40, {"planner": Rememberer, "memory": Notes}),
        (40, {"planner": Rememberer, "memory": "FOLDER"}),
        (40, {"policy": Rememberer, "memory": Notes}),
        (40, {"policy": Rememberer, "memory": "FOLDER"}),
    ],
)
def test_every_driver_gets_the_same_actions(tmp_path, steps, parts):
    if parts["memory"] == "FOLDER":
        parts = parts | {"memory": str(save_gru_planner(tmp_path / "trained"))}
    if "planner" in parts:
        is_shipped = parts["planner"] == "uniform"
        parts = parts | {"executor": PlannersStutterer if is_shipped else Stutterer}
    no_delay = {"planner_delay": 0} if "planner" in parts else {}
    with TaskEnv("12", cameras=False, max_steps=steps) as env:
        result, expected = play_episode(env, simulated(**parts, **no_delay), 0)
        assert (result.outcome, len(expected)) == ("timeout", steps)
        assert len(result.timeline) > 3 or parts.get("planner") is not Teller

        server = open_server(ServedAgent(port=0, **parts))
        with running(server) as address, closing(simulated(address)) as client:
            np.testing.assert_array_equal(play_episode(env, client, 0)[1], expected)

        agent, own_loop = robomem.Agent(**parts), []
        env.reset(seed=0)
        size = 128 if parts.get("planner") == "uniform" else 96
        for _ in range(steps):
            seen = env.observe(size, ["scene", "wrist"]) | {"subtasks": env.subtasks}
            own_loop.append(agent.act(seen))
            env.step(own_loop[-1])
        np.testing.assert_array_equal(np.float32(own_loop), expected)

    sheets, tasks = choose_sheets(["12"], 1)
    clock = PatientClock()
    guarded, settings = assemble(Path("simulated"), AgentOptions(**parts), sheets, tasks, clock)
    marks = Marks(sheets["12"].model_copy(update={"seconds": steps / 20}), 0)
    with guarded.connected(), closing(live_agent(settings, guarded, clock)) as agent:
        guarded.robot.set_up("12", 0)
        trial = LiveTrial(guarded, agent, ScorerMarker(guarded.robot), marks, clock, env.subtasks)
        assert trial.run(tmp_path).holds == {}
    np.testing.assert_array_equal(np.load(tmp_path / "steps.npz")["actions"][:steps], expected)
