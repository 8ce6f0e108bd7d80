from functools import cache

import numpy as np
import pytest
from agent.test_own_parts import NOVELTY, RECURRENT, Latest, Listener

import robomem
from robomem.agent import check as checking
from robomem.cli.main import main

recorded = cache(checking._demonstration)


@pytest.fixture(autouse=True)
def shared_episodes(monkeypatch):
    monkeypatch.setattr(checking, "_demonstration", lambda task, size: recorded(task, 96))


class Greedy(Latest):
    def recall(self, prompt):
        return self.frames


class Unforgetting(Latest):
    def __init__(self, capacity):
        self.capacity, self.frames = capacity, []

    def reset(self):
        pass

    def recall(self, prompt):
        return self.frames[: self.capacity]


class Hasty(Latest):
    def add(self, frame):
        self.frames += [frame] * bool(frame.nominated)


class Counting(Listener):
    def plan(self, observation):
        return "wait" if len(self.events) < 60 else "rest"


class Drifting:
    cameras = ()

    def __init__(self):
        self.random = np.random.default_rng(0)

    def act(self, observation):
        return self.random.uniform(-1, 1, 7)


class Short(Drifting):
    def act(self, observation):
        return np.zeros(6)


@pytest.mark.parametrize("part", [NOVELTY, RECURRENT, Latest, Latest(3), Listener()])
def test_a_sound_part_passes(part):
    assert robomem.check(part) is None


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (Greedy, "Its capacity is 4"),
        (Unforgetting, "forget them all in `reset`"),
        (Hasty, "never recalled a frame"),
        (Counting, "survives its `reset`"),
        (Drifting, "random generator of its own"),
        (Short, r"shape \(6,\)"),
        (Listener(3), "instead of a subtask's text"),
        (object(), "no policy, planner or memory"),
    ],
)
def test_a_fault_is_named(part, message):
    with pytest.raises(robomem.InputError, match=message):
        robomem.check(part)


def test_text_that_the_scripted_executor_cannot_read_is_warned_of():
    with pytest.warns(UserWarning, match="cannot read the subtask 'dance'"):
        robomem.check(Listener("dance"))


def test_the_command(capsys):
    assert main(["check", NOVELTY]) == 0
    assert "passes" in capsys.readouterr().out
