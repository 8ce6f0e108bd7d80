"""The memories `curator` and `retrieval` of a planner that robomem 0.1 trained."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

import robomem
from robomem.migrations.planners.description import PROPERTIES
from robomem.migrations.planners.memories import CuratorMemory, RetrievalMemory
from robomem.migrations.planners.planner import CompactPlanner, EncodedFrame
from robomem.models.shipped import checkpoint_folder

# The shipped weights were trained on this version.
VERSION_0 = Path(__file__).parents[1] / "tasks/endurance_v0"
ENDURANCE = {"seed": 50, "videos": 0, "workers": 1}
BUSY = {"delay": 40, "load": 2, "distractors": 12}


@pytest.mark.parametrize("kind", [CuratorMemory, RetrievalMemory])
def test_each_passes_the_check_that_a_users_memory_must(kind):
    memory = kind(4, CompactPlanner.load(checkpoint_folder("curator")))
    assert robomem.check(memory) is None


def test_the_curator_serves_another_reader_with_little_room(tmp_path):
    """Some ten distractors come after the two cues, so keeping the latest events would fail."""
    memory = {"strategy": "curator", "capacity": 3}
    tasks = [VERSION_0 / "where.yaml", VERSION_0 / "order.yaml"]
    options = {"tasks": tasks, "dials": BUSY, "episodes": 1, "out": tmp_path}
    run = robomem.evaluate(planner="perfect-reader", memory=memory, **options, **ENDURANCE)
    assert (run.tsr, run.evidence_kept) == (100, 100)
    for path in tmp_path.glob("traces/*.json"):
        assert json.loads(path.read_text())["calls"]
    window = run.settings.policy.kwargs["memory"].get("window", 5)
    assert max(episode.most_frames_held for episode in run.episodes) <= 3 + window


@pytest.mark.parametrize(("held", "kept"), [(0, [5.5, 9, 30, 34]), (1, [5.5, 30, 34])])
def test_the_curator_keeps_only_the_best_frame_of_one_event(monkeypatch, held, kept):
    model = CompactPlanner.load(checkpoint_folder("curator"))
    scene = np.zeros(model.description.architecture.features - 1)
    monkeypatch.setattr(model.curator, "forward", lambda calls: torch.tensor(calls[0].features).T)
    memory = CuratorMemory(8, model)
    memory.reset()
    worth_by_second = {5: 6.5, 5.5: 6.9, 7: 1.2, 9: 0.5, 20: -5.0, 30: 2.0, 34: 1.0}
    for number, (seconds, worth) in enumerate(worth_by_second.items()):
        thing = [held * (one == "held") for one in PROPERTIES]
        encoding = EncodedFrame(np.float32([worth, *scene, *thing]), model.encoder_digest)
        memory.add(robomem.Frame(number, seconds, encoding=encoding, in_window=False))
    assert [frame.seconds for frame in memory.recall("")] == kept


@pytest.mark.parametrize(
    ("memory", "message"),
    [
        ({"strategy": "curator", "capacity": None}, "needs a capacity"),
        ({"strategy": "curator", "checkpoint": "memer"}, "has no curator"),
        ({"strategy": "uniform", "checkpoint": "memer"}, "is for the memory curator"),
    ],
)
def test_bad_settings_are_explained(memory, message):
    with pytest.raises(robomem.InputError, match=message):
        robomem.Agent(planner="uniform", memory=memory)
