import numpy as np
import pytest

from robomem import KeyframeFilter
from robomem.core.planning import Reply
from robomem.memory.strategies import Memory, MemorySettings


def filled(count, **settings):
    memory = Memory(MemorySettings(**settings))
    for frame in range(count):
        memory.add(frame)
        memory.record(Reply(f"step {frame // 40}", [1]))
    return memory


@pytest.mark.parametrize(("strategy", "length"), [("none", 1), ("short", 8), ("long", 32)])
def test_a_window_strategy_holds_its_window_and_nothing_else(strategy, length):
    memory = filled(100, strategy=strategy)
    context = memory.context()
    assert (context.keyframes, context.said) == ([], ())
    assert context.window == list(range(100 - length, 100))
    assert len(memory) == length


@pytest.mark.parametrize("count", [20, 41, 100, 3000])
def test_uniform_memory_spans_the_past_with_few_frames(count):
    memory = filled(count, strategy="uniform", capacity=8)
    keyframes = memory.context().keyframes
    gaps = np.diff([*keyframes, count - 8])
    assert (len(keyframes), keyframes[0]) == (8, 0)
    assert gaps.min() > 0
    assert gaps.max() <= 2 * gaps.min()
    assert len(memory) <= 40


def test_text_memory_lists_each_subtask_once():
    assert filled(100, strategy="short", text=True).context().said == ("step 0", "step 1", "step 2")


@pytest.mark.parametrize("capacity", [0, 1, 3, None])
@pytest.mark.parametrize("distance", [0, 1, 5])
def test_freeing_frames_never_changes_what_the_filter_selects(distance, capacity):
    random = np.random.default_rng(distance)
    settings = MemorySettings(strategy="keyframes", merge_distance=distance, capacity=capacity)
    memory, reference = Memory(settings), KeyframeFilter(distance, capacity)
    for frame in range(1500):
        memory.add(frame)
        context = memory.context()
        assert context.keyframes == reference.keyframes(before=context.window[0])
        positions = random.integers(0, 10, random.choice([0, 3], p=[0.85, 0.15])).tolist()
        memory.record(Reply("wait", positions))
        inside = [at for at in positions if 1 <= at <= len(context.window)]
        reference.nominate(context.window[at - 1] for at in inside)
    assert len(memory) <= 20 + len(reference.keyframes())


def test_impossible_settings_are_refused():
    with pytest.raises(ValueError, match="needs a capacity"):
        MemorySettings(strategy="uniform", capacity=None)
    with pytest.raises(ValueError, match="window of 2"):
        MemorySettings(strategy="keyframes", window=1)
