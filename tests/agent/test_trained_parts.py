"""A trained planner's checkpoint gives its weights to the memory that is named beside it."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from agents import save_gru_planner
from evaluation.sample_runs import SHORT_TASK

import robomem
from robomem import InputError
from robomem.core.files import write_json
from robomem.models.description import Architecture, StackDescription
from robomem.models.encoders.frame_encoder import FrameEncoder
from robomem.models.grammar import Grammar
from robomem.models.memories.gru import GruMemory
from robomem.models.planner import save_weights
from robomem.models.readers.network import ReaderNetwork

IMAGE = np.zeros((32, 32, 3), np.uint8)
SEEN = {"observation/image": IMAGE, "observation/state": np.zeros(8, np.float32), "prompt": "go"}
FEATURES = 4 * 3 + 8 + 16  # the forecast, the state and the gist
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
        grammar=Grammar.of(["wait", "pick butter"]),
        recalls="tokens",
        token_width=FEATURES,
    )
    memory, folder = Latents(description.feature_size), tmp_path_factory.mktemp("trained")
    torch.nn.init.constant_(memory.token, 7)
    parts = {"encoder": FrameEncoder(description, None), "reader": ReaderNetwork(description, None)}
    save_weights(folder / "model.safetensors", memory=memory, **parts)
    write_json(folder / "planner.json", description.model_dump(mode="json"))
    return folder


@pytest.mark.filterwarnings("ignore:Task swap needs")
def test_a_planner_runs_with_the_memory_that_it_was_trained_with(checkpoint, tmp_path):
    with pytest.raises(InputError, match="never runs code by itself, so name it"):
        robomem.Agent(planner=checkpoint)
    memory = Latents(FEATURES)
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
    assert simulated.memory.tolist() == own_loop.memory.tolist() == [[7] * FEATURES]
    assert run.settings.policy.memory["checkpoint"] == str(checkpoint)


def test_an_adapter_s_rotation_vector_does_not_reach_the_memory_s_own_encoder(tmp_path):
    class Adapter:
        cameras = ()

        def infer_actions(self, observation, prompt, size):
            self.state, self.memory = observation["observation/state"], observation["memory"]
            return np.tile([0, 0, 0, 1, 0, 0, 0], (10, 1))

    adapters, folder = [Adapter(), Adapter()], save_gru_planner(tmp_path / "trained")
    for adapter, rotation in zip(adapters, ["canonical", "continuous"], strict=True):
        adapter.state_rotation = rotation
        run = robomem.evaluate(adapter, memory=folder, out=tmp_path / rotation, **QUICK)
        assert run.problems == ()
    assert not np.allclose(adapters[0].state, adapters[1].state)
    assert torch.equal(adapters[0].memory, adapters[1].memory)


def test_a_run_is_not_resumed_once_the_checkpoint_of_a_memory_s_class_is_retrained(tmp_path):
    memory = {"strategy": partial(GruMemory), "checkpoint": save_gru_planner(tmp_path / "trained")}
    robomem.evaluate(Policy, memory=memory, out=tmp_path / "run", **QUICK)
    save_gru_planner(tmp_path / "trained", seed=1)
    with pytest.raises(InputError, match=r"the memory's checkpoint .* has changed"):
        robomem.evaluate(Policy, memory=memory, out=tmp_path / "run", **QUICK)


def test_a_memory_whose_encoder_does_not_fit_the_robot_is_refused_before_any_work(tmp_path):
    folder = save_gru_planner(tmp_path / "trained")
    with pytest.raises(InputError, match="needs 8 numbers of state, but task breakfast has 16"):
        robomem.evaluate(Policy, memory=folder, tasks="breakfast", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.filterwarnings("ignore:Task swap needs")
def test_the_episodes_of_a_batch_share_a_trained_planner(tmp_path):
    class Executor:
        cameras = ()

        def act_batch(self, observations, states):
            return np.zeros((len(observations), 7))

    parts = {"planner": save_gru_planner(tmp_path / "trained"), "executor": Executor}
    run = robomem.evaluate(**parts, **QUICK | {"episodes": 2}, batch=2, out=tmp_path / "run")
    assert (run.problems, len(run.episodes)) == ((), 2)


def test_features_that_cannot_be_measured_ask_for_their_size():
    class ForAnotherRobot(Policy):
        cameras = None

        def encode(self, images):
            return images["overhead"].mean(axis=(0, 1))

    with pytest.raises(InputError, match="Give it the attribute `feature_size`"):
        robomem.Agent(ForAnotherRobot, memory=Latents)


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
