import numpy as np
import pytest

from robomem import Frame, InputError, KeyframeFilter
from robomem.memory.settings import MemorySettings
from robomem.memory.working_memory import WorkingMemory

PREDIMEM = MemorySettings(strategy="keyframes", window=5, merge_distance=1, capacity=None)


def started(memory=None, **settings):
    settings = MemorySettings(**settings)
    working = WorkingMemory(memory or settings.built_in_memory(), settings)
    working.reset()
    return working


def filled(count, memory=None, **settings):
    working = started(memory, **settings)
    for number in range(count):
        working.add(number / 2, {}, None)
    return working


def numbers(frames):
    return [frame.number for frame in frames]


class Scripted:
    def __init__(self, choose):
        self.choose = choose

    def reset(self):
        self.frames = []

    def add(self, frame):
        self.frames.append(frame)

    def recall(self, prompt):
        return self.choose(self.frames)


@pytest.mark.parametrize(("strategy", "length"), [("none", 1), ("short", 8), ("long", 32)])
def test_a_window_strategy_holds_its_window_and_nothing_else(strategy, length):
    memory = filled(100, strategy=strategy)
    assert memory.recall("") == []
    assert numbers(memory.window) == list(range(100 - length, 100))
    assert memory.frames_held == length


@pytest.mark.parametrize("count", [20, 41, 100, 3000])
def test_uniform_memory_spans_the_past_with_few_frames(count):
    memory = filled(count, strategy="uniform", capacity=8)
    keyframes = numbers(memory.recall(""))
    gaps = np.diff([*keyframes, count - 8])
    assert (len(keyframes), keyframes[0]) == (8, 0)
    assert gaps.min() > 0
    assert gaps.max() <= 2 * gaps.min()
    assert memory.frames_held <= 40


@pytest.mark.parametrize("capacity", [0, 1, 3, None])
@pytest.mark.parametrize("distance", [0, 1, 5])
def test_freeing_frames_never_changes_what_the_filter_selects(distance, capacity):
    random = np.random.default_rng(distance)
    memory = started(strategy="keyframes", merge_distance=distance, capacity=capacity)
    reference = KeyframeFilter(distance, capacity)
    for number in range(1500):
        memory.add(number / 2, {}, None)
        assert numbers(memory.recall("")) == reference.keyframes(before=memory.window[0].number)
        for at in random.integers(0, len(memory.window), random.choice([0, 3], p=[0.85, 0.15])):
            memory.window[at].nominated += 1
            reference.nominate([memory.window[at].number])
    assert memory.frames_held <= 20 + len(reference.keyframes())


def test_recalled_frames_come_once_and_in_order_of_time_and_all_that_are_held_count():
    chosen = Scripted(lambda frames: [frames[at] for at in (29, 5, 2, 5)])
    memory = filled(30, chosen, strategy="a:b", capacity=3)
    assert numbers(memory.recall("")) == [2, 5]
    assert memory.frames_held == 30


@pytest.mark.parametrize(
    ("choose", "message"),
    [
        (lambda frames: frames[:4], "recalled 4 frames. Its capacity is 3"),
        (lambda frames: [Frame(0, 0.0)], "never added"),
        (lambda frames: [0], "never added"),
        (lambda frames: None, "must return a list of frames"),
    ],
)
def test_a_memory_is_held_to_its_protocol(choose, message):
    with pytest.raises(InputError, match=message):
        filled(30, Scripted(choose), strategy="a:b", capacity=3).recall("")


@pytest.mark.parametrize(
    ("change", "window", "capacity", "nominates"),
    [
        ({"strategy": "long"}, 32, 8, False),
        ({"strategy": "long", "window": 16}, 16, 8, False),
        ({"strategy": "uniform"}, 8, 8, False),
        ({"strategy": "keyframes"}, 5, None, True),
        ({"strategy": "mine.py:Mine", "capacity": 4}, 5, 4, True),
    ],
)
def test_a_change_of_strategy_is_whole(change, window, capacity, nominates):
    changed = PREDIMEM.changed(change)
    assert (changed.window_length, changed.capacity) == (window, capacity)
    assert changed.takes_nominations == nominates


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"strategy": "uniform", "capacity": None}, "needs a capacity"),
        ({"window": 1}, "window of 2"),
        ({"strategy": "short", "capacity": 4}, "has no capacity"),
        ({"strategy": "uniform", "merge_distance": 2}, "merge_distance is for"),
        ({"arguments": {"threshold": 1}}, "a memory of your own"),
        ({"capacity": True}, "boolean"),
        ({"strategy": "unifrom"}, "Did you mean 'uniform'"),
    ],
)
def test_a_change_that_is_impossible_or_would_do_nothing_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        PREDIMEM.changed(change)
