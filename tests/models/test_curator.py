"""The curator, on made-up streams in which only the instruction tells cues from distractors."""

import numpy as np
import pytest
import torch

from robomem.core.errors import InputError
from robomem.memory.held_bytes import HeldBytes
from robomem.memory.settings import MemorySettings
from robomem.memory.working_memory import WorkingMemory
from robomem.models.forecast import LATER
from robomem.models.grammar import Grammar
from robomem.models.memories.curator import Curator

ITEMS = ["tea", "jam", "rice", "salt"]
GRAMMAR = Grammar.of(f"place {item} in tray" for item in ITEMS)
FEATURES = 4 * len(GRAMMAR.phrases)


def watch(working, prompt, shown):
    """Each item is foretold by one frame, between two empty ones."""
    for number in range(3 * len(shown) + 6):
        forecast = np.zeros((4, len(GRAMMAR.phrases)), np.float32)
        if number % 3 == 1 and number // 3 < len(shown):
            forecast[LATER, GRAMMAR.names.index(shown[number // 3])] = 1
        working.add(number / 2, None, forecast.ravel(), prompt=prompt)
    return [shown[frame.number // 3] for frame in working.recall(prompt) if frame.number % 3 == 1]


def working_with(curator):
    working = WorkingMemory(curator, MemorySettings(strategy="curator", capacity=64))
    working.reset()
    return working


def test_it_learns_to_keep_what_is_named_or_under_a_negation_what_is_not():
    torch.manual_seed(0)
    random, curator = np.random.default_rng(0), Curator(2, FEATURES, GRAMMAR, None, width=8)
    optimizer = torch.optim.Adam(curator.parameters(), 0.01)
    for step in range(200):
        shown, named = random.permutation(ITEMS).tolist(), random.choice(ITEMS[:3], 2, False)
        verb, needed = ("Watch", "Ignore")[step % 2], torch.zeros(18)
        watch(working_with(curator), f"{verb} the {named[0]} and the {named[1]}.", shown)
        needed[1:12:3] = torch.tensor([(item in named) == (verb == "Watch") for item in shown])
        curator.loss(needed).backward()
        if step % 2:
            optimizer.step()
            optimizer.zero_grad()
    curator.eval()
    # The salt was never named in training.
    assert watch(working_with(curator), "Watch the salt and the tea.", ITEMS) == ["tea", "salt"]
    assert watch(working_with(curator), "Ignore the salt and the tea.", ITEMS) == ["jam", "rice"]


@pytest.mark.parametrize("budget", [14_000, 30_000])
def test_it_stays_within_its_budget_although_it_wants_every_frame(budget):
    curator = Curator(64, FEATURES, GRAMMAR, budget).eval()
    torch.nn.init.constant_(curator.judge[-1].bias, 9)
    working = working_with(curator)
    held = HeldBytes([curator])
    watch(working, "Watch everything.", ITEMS * 10)
    assert len(curator.recall("")) == curator.capacity < 64
    assert held.count() <= budget
    with pytest.raises(InputError, match="needs a --budget of"):
        Curator(64, FEATURES, GRAMMAR, 1000)
