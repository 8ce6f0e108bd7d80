"""Training with a user's memory, from the command line and from Python."""

import json
import shutil

import numpy as np
import pytest
from agent.test_own_parts import EXAMPLES, Latest
from generation.commands import SHORT_TASK
from training.tiny import SCHEDULE
from training.tiny import robomem as command

import robomem
from robomem.core.planning import Context
from robomem.training.calls import MemoryFeed, replay
from robomem.training.labelled_episode import LabelledEpisode
from robomem.training.recipes import RECIPES, Mistakes


def test_a_memory_outside_the_checkout_is_trained_with_evaluated_and_scored(
    workspace, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLES / "novelty_memory.py", "mine.py")
    memory, runs = "mine.py:NoveltyMemory", []
    for seed in (1, 2):
        folder = robomem.train_planner(
            workspace / "demos",
            base=workspace / "base",
            memory=memory,
            seed=seed,
            changes={"planner": SCHEDULE},
            cache=workspace / "cache",
            out=f"seed-{seed}",
        )
        options = {"tasks": [SHORT_TASK], "episodes": 1, "max_steps": 20, "videos": 0}
        with pytest.raises(robomem.InputError, match=f"name it: --memory {memory}"):
            robomem.evaluate(planner=folder, **options)
        runs.append(robomem.evaluate(planner=folder, memory=memory, executor=Still, **options))
    first, second = (run.settings.policy for run in runs)
    assert (first.training_seed, second.training_seed) == (1, 2)
    assert first.recipe == second.recipe
    assert first.file_sha256 != second.file_sha256
    capsys.readouterr()
    assert (
        command("score", workspace / "demos", "--planner", folder, "--memory", memory, "--json")
        == 0
    )
    assert json.loads(capsys.readouterr().out)["mean_frames"] > 1


class Still:
    cameras = ()

    def act(self, observation):
        return np.zeros((20, 7))


def test_training_gives_a_memory_the_frames_that_running_would(workspace, tmp_path):
    added = {}

    class Spy(Latest):
        def add(self, frame):
            super().add(frame)
            if frame.number == 0:
                added[frame.images["scene"].tobytes()] = frame.features

    robomem.train_planner(
        workspace / "demos",
        base=workspace / "base",
        memory=Spy,
        changes={"planner": SCHEDULE, "augmented_share": 0},
        cache=workspace / "cache",
        out=tmp_path / "out",
    )
    in_training, added = dict(added), {}
    options = {"tasks": [SHORT_TASK], "episodes": 1, "max_steps": 2, "videos": 0, "seed": 100}
    robomem.evaluate(planner=tmp_path / "out", memory=Spy, out=tmp_path / "run", **options)
    ((image, features),) = added.items()
    np.testing.assert_allclose(in_training[image], features, atol=1e-2)


def test_examples_hold_what_the_memory_recalls_and_each_subtask_once():
    count, none = 12, np.zeros(12, bool)
    subtasks = ("pick jam",) * 6 + ("rest",) * 6
    labels = ("Go.",) * count, subtasks, *[none] * 5, np.zeros((count, 0), bool), none
    changes = {"strategy": "a:b", "capacity": 2, "window": 3, "text": True}
    settings, feed = (
        RECIPES["uniform"].memory.changed(changes),
        MemoryFeed(Latest(2), lambda *_: ({}, None)),
    )
    random, careful = np.random.default_rng(0), Mistakes(stall=0)
    *_, last = replay(LabelledEpisode(0, "", *labels), settings, careful, random, feed)
    assert last == Context([7, 8], [9, 10, 11], ("pick jam", "rest"))
