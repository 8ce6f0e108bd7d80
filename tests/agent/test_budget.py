"""The bytes that an episode's parts hold, and the budget."""

import numpy as np
import pytest
from agents import simulated

import robomem
from robomem.evaluation.episode import play_episode
from robomem.tasks.env import TaskEnv


class Quiet:
    cameras = ()

    def plan(self, observation):
        return "wait"


class Hoarder(Quiet):
    """As a memory, a planner or a policy, it keeps 1,000 bytes more at each call."""

    def __init__(self, budget=None):
        self.weights, self.most = np.ones(100_000), budget or 10**6

    def reset(self):
        self.kept = []

    def add(self, frame):
        self.kept = [*self.kept, np.zeros(1000, np.uint8)][: self.most // 1000]

    def recall(self, prompt):
        return "nothing"

    def plan(self, observation):
        self.add(None)
        return "wait"

    def act(self, observation):
        self.add(None)
        return np.zeros((10, 7))


@pytest.fixture(scope="module")
def env():
    with TaskEnv("12", cameras=False, max_steps=101) as env:
        yield env


@pytest.mark.parametrize(
    ("parts", "held"),
    [
        ({"planner": Quiet, "memory": Hoarder()}, 11_000),
        ({"planner": Hoarder}, 6_000),
        ({"policy": Hoarder}, 11_000),
        ({"planner": Hoarder, "executor": Hoarder, "memory": Hoarder()}, 28_000),
    ],
)
def test_every_part_is_counted_and_held_to_the_budget(env, parts, held):
    agent = simulated(**parts, budget=held)
    for _ in range(2):
        result = play_episode(env, agent, 50)[0]
        assert (result.outcome, result.most_bytes_held, result.uncounted) == ("timeout", held, [])
    over = play_episode(env, simulated(**parts, budget=held - 1), 50)[0]
    assert (over.outcome, over.most_bytes_held) == ("error", held)
    assert f"held {held:,} bytes between calls. The budget is {held - 1:,}." in over.reason


def test_a_memory_that_names_the_budget_is_told_it(env):
    result = play_episode(env, simulated(planner=Quiet, memory=Hoarder, budget=3000), 50)[0]
    assert (result.outcome, result.most_bytes_held) == ("timeout", 3000)


def test_a_long_window_counts_and_the_oracle_holds_nothing(env):
    def held(**parts):
        return play_episode(env, simulated(**parts), 50)[0].most_bytes_held

    assert held(policy="oracle") == held(planner=Quiet, memory="short") == 0
    state_and_place = 8 * 4 + 2 * 8
    assert held(planner=Quiet, memory="long") >= (11 - 8) * state_and_place + len(env.prompt)


def test_the_budget_holds_in_a_loop_of_ones_own():
    agent = robomem.Agent(Hoarder, budget=1500, replan=1)
    with pytest.raises(robomem.InputError, match="The budget is 1,500"):
        for _ in range(40):
            agent.act({"prompt": "go"})


class Tokens(Hoarder):
    def recall(self, prompt):
        return np.stack(self.kept)


def test_a_curve_over_the_budget_has_frames_tokens_and_text_together(tmp_path):
    memories = ["uniform", Tokens(), Hoarder()]
    options = {"tasks": ["12"], "episodes": 1, "max_steps": 21, "out": tmp_path}
    curve = robomem.curve({"budget": [10, 10_000]}, planner=Quiet, memory=memories, **options)
    outcomes = [[one.run.episodes[0].outcome for one in line] for line in curve.lines.values()]
    assert (outcomes, curve.problems) == ([["error", "timeout"]] * 3, ())
    assert "budget (bytes)" in curve._repr_svg_()
    assert "Most bytes held" in curve.report.read_text()
