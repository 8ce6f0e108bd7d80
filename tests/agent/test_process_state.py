"""What robomem, a user's part and their caller share in one process."""

import logging
import os
import random
import signal
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
import torch

import robomem

ONE_STEP = {"tasks": ["7"], "episodes": 2, "max_steps": 3, "videos": 0}


class Meddler:
    cameras = ()

    def __init__(self, folder):
        self.folder, self.model = folder, torch.nn.BatchNorm1d(2)

    def reset(self):
        os.chdir(self.folder)
        os.environ["MEDDLED"] = "1"
        sys.path.append("meddled")
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        warnings.filterwarnings("ignore", "meddled")
        logging.root.setLevel(logging.DEBUG)
        np.seterr(under="warn")
        torch.set_grad_enabled(False)
        torch.set_num_threads(3)

    def act(self, observation):
        self.model(torch.rand(4, 2))
        return np.random.uniform(-0.1, 0.1, 7) * random.random()


def process_state():
    return {
        "random": (
            random.getstate(),
            np.random.get_state()[1].tolist(),
            torch.get_rng_state().tolist(),
        ),
        "system": (Path.cwd(), dict(os.environ), sys.path[:], signal.getsignal(signal.SIGINT)),
        "reports": (warnings.filters[:], logging.root.level, np.geterr()),
        "torch": (torch.is_grad_enabled(), torch.get_num_threads()),
    }


@pytest.mark.parametrize("function", ["evaluate", "check"])
def test_the_callers_process_and_model_are_left_as_they_were(tmp_path, monkeypatch, function):
    monkeypatch.setattr("robomem.agent.checking.episodes.STEPS", 3)
    monkeypatch.chdir(tmp_path)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    policy, call = Meddler(elsewhere), getattr(robomem, function)
    before = process_state()
    call(policy, **(ONE_STEP | {"out": "run"} if function == "evaluate" else {}))
    assert process_state() == before
    assert policy.model.training and policy.model.num_batches_tracked == 0
    assert not any(elsewhere.iterdir())


class Watcher:
    cameras = ()

    def __init__(self, action):
        self.events, self.action = [], action

    def observe(self, observation):
        self.events.append("observe")
        observation["observation/state"][:] = 0

    def act(self, observation):
        self.events.append("act")
        return [self.action] * 2


def test_a_policy_observes_every_step_and_cannot_alter_its_callers_arrays():
    policy, state = Watcher([0] * 7), np.ones(8)
    agent = robomem.Agent(policy)
    for _ in range(3):
        agent.act({"prompt": "go", "observation/state": state})
    assert policy.events == ["observe", "act", "observe", "observe", "act"]
    assert state.all()


@pytest.mark.filterwarnings("ignore:.*clipped")
@pytest.mark.parametrize(("action", "clipped"), [([0, 0, 1.5, 0, 0, 0, 1], 3), ([1] * 6 + [80], 0)])
def test_clipped_actions_are_counted_but_a_grippers_size_is_no_matter(tmp_path, action, clipped):
    run = robomem.evaluate(Watcher(action), **ONE_STEP, out=tmp_path)
    assert [result.clipped_actions for result in run.episodes] == [clipped] * 2
