"""The memories `curator` and `retrieval` of a planner that robomem 0.1 trained."""

from pathlib import Path

import numpy as np
import pytest
import torch

import robomem
from robomem.migrations.planners.description import PROPERTIES
from robomem.migrations.planners.memories import CuratorMemory, RetrievalMemory
from robomem.migrations.planners.planner import CompactPlanner, EncodedFrame

STORED = Path(__file__).parents[1] / "release/502ba0f"


@pytest.mark.parametrize("kind", [CuratorMemory, RetrievalMemory])
def test_each_passes_the_check_that_a_users_memory_must(kind):
    memory = kind(4, CompactPlanner.load(STORED / "curator"))
    assert robomem.check(memory) is None


@pytest.mark.parametrize(("held", "kept"), [(0, [5.5, 9, 30, 34]), (1, [5.5, 30, 34])])
def test_the_curator_keeps_only_the_best_frame_of_one_event(monkeypatch, held, kept):
    model = CompactPlanner.load(STORED / "curator")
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
        ({"strategy": "curator", "checkpoint": STORED / "planner"}, "has no curator"),
        ({"strategy": "uniform", "checkpoint": STORED / "planner"}, "is for the memory curator"),
    ],
)
def test_bad_settings_are_explained(memory, message):
    with pytest.raises(robomem.InputError, match=message):
        robomem.Agent(planner=STORED / "planner", memory=memory)
