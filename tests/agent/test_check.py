import numpy as np
import pytest
import torch
from agent.test_kinds_of_memory import Diary, played
from agent.test_own_parts import NOVELTY, RECURRENT, Latest, Listener
from memory.test_frames import Latents

import robomem
from robomem.cli.main import main


@pytest.fixture(autouse=True)
def short_episodes(monkeypatch):
    monkeypatch.setattr("robomem.agent.checking.episodes.STEPS", 70)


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
        return "wait" if len(self.events) < 15 else "rest"


class Drifting:
    cameras = ()

    def __init__(self):
        self.random = np.random.default_rng(0)

    def act(self, observation):
        return self.random.uniform(-1, 1, 7)


class Short(Drifting):
    def act(self, observation):
        return np.zeros(6)


class Scribbler(Latest):
    def add(self, frame):
        frame.features[:] = 0


class Leaking(Latents):
    def reset(self):
        self.state = getattr(self, "state", torch.zeros(8))


class LeakingText(Diary):
    def reset(self):
        self.frames = getattr(self, "frames", [])


class Detached(Latents):
    def recall(self, prompt):
        return super().recall(prompt).detach()


class Truncated(Latents):
    def add(self, frame):
        self.state = self.cell(frame.features, self.state.detach())


class InPlace(Latents):
    def add(self, frame):
        self.state += self.cell(frame.features, self.state)


class WithHead(Latents):
    def __init__(self, features):
        super().__init__(features)
        self.head = torch.nn.Linear(8, 1)


class WithLoss(WithHead):
    def loss(self):
        return self.head(self.state).square().sum()


@pytest.mark.parametrize("part", [NOVELTY, RECURRENT, Latest(3), Listener(), Diary, WithLoss])
def test_a_sound_part_passes(part):
    assert robomem.check(part) is None


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (Greedy, "Its capacity is 4"),
        (Unforgetting, "forget them all in `reset`"),
        (Hasty, "never recalled a frame"),
        (Counting, "survives its `reset`"),
        (Scribbler, "Scribbler wrote to a read-only array"),
        (Leaking, "Leaking recalled .* leaks between episodes"),
        (LeakingText, "LeakingText recalled .* leaks between episodes"),
        (Detached, "No gradient reaches any weight"),
        (WithHead, "No gradient reaches these weights of .*: head.weight, head.bias"),
        (Truncated, "gradient reaches only the newest"),
        (InPlace, "changes a tensor in place"),
        (Drifting, "random generator of its own"),
        (Short, r"shape \(6,\)"),
        (Listener(3), "instead of a subtask's text"),
        (object(), "no policy, planner or memory"),
    ],
)
def test_a_fault_is_named(part, message):
    with pytest.raises(robomem.InputError, match=f"(?s){message}"):
        robomem.check(part)


def test_text_that_the_scripted_executor_cannot_read_is_warned_of():
    with pytest.warns(UserWarning, match="cannot read the subtask 'dance'"):
        robomem.check(Listener("dance"))


def test_actions_in_other_units_are_warned_of_on_any_robot():
    class Millimetres(Drifting):
        def act(self, observation):
            return np.full(14, 6.0)

    with pytest.warns(UserWarning, match=r"14 of .* 14 actions would be clipped to \[-1, 1\]"):
        robomem.check(Millimetres, tasks="shell")


def test_a_memory_gets_the_features_of_a_run_or_of_the_planner_that_it_will_meet():
    class Measuring(Latest):
        def add(self, frame):
            super().add(frame)
            shapes.add(frame.features.shape)

    class Encoding(Listener):
        def encode(self, images):
            return np.zeros(5)

    shapes = set()
    played(1, planner="predimem", memory=Measuring)
    robomem.check(Measuring)
    assert len(shapes) == 1
    robomem.check(Measuring, planner=Encoding, memory={"window": 2})
    assert (5,) in shapes
    with pytest.raises(robomem.InputError, match="reads frames, and its memory recalls text"):
        robomem.check(Diary, planner="perfect-reader")


def test_the_command(capsys):
    assert main(["check", NOVELTY]) == 0
    assert "passes" in capsys.readouterr().out
