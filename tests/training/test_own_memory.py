"""Training with a user's memory, encoder or reader, from the command line and from Python."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from generation.commands import SHORT_TASK, generate_arguments
from safetensors.torch import load_file
from training.tiny import TINY
from training.tiny import robomem as command

import robomem
from robomem.data import open_dataset
from robomem.models.memories.gru import GruMemory

EXAMPLES = Path(__file__).parents[2] / "examples"
OWN_PARTS = """
import torch

class Colours(torch.nn.Module):
    def forward(self, images):
        return torch.cat([image.mean((2, 3)) for image in images.values()], 1)

class Summing(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.mix = torch.nn.Linear(width, width)

    def forward(self, tokens, lengths):
        return self.mix(tokens.cumsum(1))
"""


@pytest.fixture
def train(workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    places = {"cache": workspace / "cache", "out": "out", "workers": 1, "changes": TINY}
    return lambda **options: robomem.train_planner(workspace / "demos", **places | options)


@pytest.fixture
def score(workspace, capsys):
    def run(*options):
        capsys.readouterr()
        code = command("score", workspace / "demos", "--planner", "out", "--episodes", 1, *options)
        return code, capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("learned_memories.py", "Latents"),
        ("learned_memories.py", "Notes"),
        ("novelty_memory.py", "NoveltyMemory"),
    ],
)
def test_a_memory_outside_the_package_is_trained_and_runs_only_when_named(train, score, file, name):
    shutil.copy(EXAMPLES / file, "mine.py")
    memory = f"mine.py:{name}"
    train(memory=memory)
    code, errors = score()
    assert (code, f"name it: --memory {memory}" in errors) == (2, True)
    assert score("--memory", memory)[0] == 0
    Path("mine.py").write_text(Path("mine.py").read_text() + "\nCHANGED = True\n")
    with pytest.raises(robomem.InputError, match="has changed"):
        train(memory=memory)


def test_an_own_encoder_and_reader_are_trained_and_run_only_when_named(train, score):
    Path("parts.py").write_text(OWN_PARTS)
    named = {"encoder": "parts.py:Colours", "reader": "parts.py:Summing"}
    folder = train(**named, changes=TINY | {"held_out": 0})
    assert "reader.core.mix.weight" in load_file(folder / "model.safetensors")
    assert score("--planner-kwargs", json.dumps(named))[0] == 0
    assert robomem.load_encoder(folder, named["encoder"]).cameras == ("scene", "wrist")
    Path("parts.py").write_text("raise SystemExit('it ran')")
    code, errors = score()
    assert (code, "never runs code by itself" in errors) == (2, True)
    with pytest.raises(robomem.InputError, match="never runs code by itself"):
        robomem.load_encoder(folder)


class Drawn(torch.nn.Module):
    """Its loss draws a weight to 3. The reader's gradient cannot reach that weight."""

    def __init__(self):
        super().__init__()
        self.level = torch.nn.Parameter(torch.zeros(()))

    def reset(self):
        pass

    def add(self, frame):
        pass

    def recall(self, prompt):
        return torch.ones(1, 2)

    def loss(self):
        return (self.level - 3) ** 2


def test_a_memorys_own_loss_is_minimised_and_its_weights_are_loaded(train):
    folder = train(
        memory=Drawn, changes=TINY | {"planner": TINY["planner"] | {"learning_rate": 0.2}}
    )
    level = load_file(folder / "model.safetensors")["memory.level"]
    assert level > 0.5
    robomem.Agent(planner=folder, memory=(memory := Drawn())).reset()
    assert (memory.level, memory.training) == (level, False)


class Detached(GruMemory):
    def recall(self, prompt):
        return self.state.detach()


class Peeking(GruMemory):
    def unroll(self, features):
        return super().unroll(features.flip(1))


@pytest.mark.parametrize(
    ("memory", "message"), [(Detached, "No gradient reaches"), (Peeking, "unroll must give")]
)
def test_a_memory_that_cannot_learn_is_refused_before_any_training(train, memory, message):
    with pytest.raises(robomem.InputError, match=message):
        train(memory=memory, cache="empty")
    assert not list(Path("empty").iterdir())


def test_a_planner_refuses_a_kind_of_memory_that_it_never_read(train, score):
    train(memory="subtasks")
    code, errors = score("--memory", "uniform")
    assert (code, "learnt to read text" in errors) == (2, True)


def test_training_gives_a_memory_the_frames_that_running_would(train):
    added = {}

    class Spy:
        def reset(self):
            pass

        def add(self, frame):
            if frame.number == 0:
                added[frame.images["scene"].tobytes()] = frame

        def recall(self, prompt):
            return []

    folder = train(memory=Spy)
    in_training, added = dict(added), {}
    options = {"tasks": [SHORT_TASK], "episodes": 1, "max_steps": 2, "videos": 0, "seed": 100}
    robomem.evaluate(planner=folder, memory=Spy, out="run", **options)
    ((image, frame),) = added.items()
    trained = in_training[image]
    assert (trained.prompt, trained.subtask, trained.seconds) == (frame.prompt, "", 0)
    np.testing.assert_array_equal(trained.state, frame.state)
    state = slice(-8 - 16, -16)  # the rest is one fold's in training, and the folds' mean in a run
    np.testing.assert_allclose(trained.features[state], frame.features[state], rtol=1e-3)  # float16


def test_a_memory_gets_the_sensors_and_images_that_it_asks_for(tmp_path):
    options = ["--episodes", 2, "--grasps", "known", "--sensors", "force"]
    assert command(*generate_arguments(tmp_path / "demos", *options)) == 0
    forces = np.concatenate([one.sensors["force"] for one in open_dataset(tmp_path / "demos")])
    felt = []

    class Feeling:
        sensors, cameras, image_size = ("force",), ("wrist",), 20

        def reset(self):
            self.last = np.zeros((0, 6))

        def add(self, frame):
            assert {name: image.shape for name, image in frame.images.items()} == {
                "wrist": (20, 20, 3)
            }
            self.last = frame.sensors["force"][-1:]
            felt.append(frame.sensors["force"])

        def recall(self, prompt):
            return self.last

    places = {"cache": tmp_path / "cache", "out": tmp_path / "out", "workers": 1}
    robomem.train_planner(tmp_path / "demos", memory=Feeling, changes=TINY, **places)
    assert np.median([len(reading) for reading in felt]) == 10  # the steps since the frame before
    assert np.isin(np.concatenate(felt), forces).all()
