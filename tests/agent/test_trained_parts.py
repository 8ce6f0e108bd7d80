"""A trained planner's checkpoint gives its weights to the memory that is named beside it."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from evaluation.sample_runs import SHORT_TASK

import robomem
from robomem import InputError
from robomem.core.files import write_json
from robomem.models.description import Architecture, StackDescription
from robomem.models.encoders.frame_encoder import FrameEncoder
from robomem.models.planner import save_weights
from robomem.models.readers.network import ReaderNetwork

IMAGE = np.zeros((32, 32, 3), np.uint8)
SEEN = {"observation/image": IMAGE, "observation/state": np.zeros(8, np.float32), "prompt": "go"}
QUICK = {"tasks": [SHORT_TASK], "episodes": 1, "max_steps": 12, "videos": 0}


class Latents(torch.nn.Module):
    def __init__(self, features):
        super().__init__()
        self.token = torch.nn.Parameter(torch.zeros(1, features))

    def reset(self): ...

    def add(self, frame):
        assert not self.training and frame.features.shape == self.token.shape[1:]

    def recall(self, prompt):
        return self.token


class Policy:
    cameras = ()

    def act(self, observation):
        self.memory = observation["memory"]
        return np.zeros(7)


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    description = StackDescription(
        recipe="test",
        memory={"strategy": "elsewhere.py:Latents", "window": 2},
        architecture=Architecture(image_size=16, width=8),
        cameras=("scene",),
        image_size=32,
        state_size=8,
        subtasks=("wait", "pick butter"),
        recalls="tokens",
        token_width=14,
    )
    memory, folder = Latents(14), tmp_path_factory.mktemp("trained")
    torch.nn.init.constant_(memory.token, 7)
    parts = {"encoder": FrameEncoder(description, None), "reader": ReaderNetwork(description, None)}
    save_weights(folder / "model.safetensors", memory=memory, **parts)
    write_json(folder / "planner.json", description.model_dump(mode="json"))
    return folder


@pytest.mark.filterwarnings("ignore:Task swap needs")
def test_a_planner_runs_with_the_memory_that_it_was_trained_with(checkpoint, tmp_path):
    with pytest.raises(InputError, match="never runs code by itself, so name it"):
        robomem.Agent(planner=checkpoint)
    memory = Latents(14)
    options = QUICK | {"planner": checkpoint, "memory": memory, "out": tmp_path}
    run = robomem.evaluate(**options)
    assert (run.problems, run.episodes[0].planner_calls) == ((), 1)
    assert memory.token.mean() == 7
    assert robomem.evaluate(**options).episodes == run.episodes


def test_a_policy_gets_the_tokens_of_a_trained_memory_in_every_driver(checkpoint, tmp_path):
    memory = {"strategy": partial(Latents), "checkpoint": checkpoint}
    run = robomem.evaluate(simulated := Policy(), memory=memory, out=tmp_path, **QUICK)
    robomem.Agent(own_loop := Policy(), memory=memory).act(SEEN)
    assert run.problems == ()
    assert simulated.memory.tolist() == own_loop.memory.tolist() == [[7] * 14]
    assert run.settings.policy.memory["checkpoint"] == str(checkpoint)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"policy": Policy, "memory": {"checkpoint": "hf:any/model"}}, "no weights for a memory"),
        ({"planner": "uniform", "memory": "gru"}, "has to be trained"),
        ({"planner": "uniform", "memory": "CHECKPOINT"}, "cannot read the memory of"),
        ({"planner": "CHECKPOINT", "memory": "uniform"}, "cannot take its weights"),
        ({"planner": "CHECKPOINT", "planner_kwargs": {"encodr": "a:B"}}, "Did you mean 'encoder'"),
    ],
)
def test_parts_that_were_not_trained_together_are_refused(checkpoint, options, message):
    options = {key: str(checkpoint) if one == "CHECKPOINT" else one for key, one in options.items()}
    with pytest.raises(InputError, match=message):
        robomem.Agent(**options)


def test_two_parts_each_import_their_own_neighbour(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    sources = {
        "planner": "class Part:\n    cameras = ()\n    def plan(self, seen): return namesake.VALUE",
        "executor": "class Part:\n    cameras = ()\n    def act(self, seen): return namesake.VALUE",
    }
    for (role, source), value in zip(sources.items(), ["rest", [0.5] * 7], strict=True):
        Path(role).mkdir()
        Path(role, "part.py").write_text(f"import namesake\n{source}")
        Path(role, "namesake.py").write_text(f"VALUE = {value!r}")
    agent = robomem.Agent(planner="planner/part.py:Part", executor="executor/part.py:Part")
    assert (agent.act(SEEN).tolist(), agent.subtask) == ([0.5] * 7, "rest")
