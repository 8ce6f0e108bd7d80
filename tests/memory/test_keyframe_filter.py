import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robomem import KeyframeFilter
from robomem.core.errors import InputError


def rebuilt_from_scratch(votes, merge_distance, capacity, before):
    votes = np.sort([vote for vote in votes if vote >= 0])
    clusters = np.split(votes, np.flatnonzero(np.diff(votes) > merge_distance) + 1)
    medians = [int(np.quantile(c, 0.5, method="lower")) for c in clusters if len(c)]
    kept = medians if capacity is None else medians[::-1][:capacity][::-1]
    return [frame for frame in kept if frame < before]


@given(
    replies=st.lists(st.lists(st.integers(-2, 60), max_size=4), max_size=15),
    merge_distance=st.integers(0, 8),
    capacity=st.none() | st.integers(0, 4),
    before=st.integers(0, 62),
)
def test_agrees_with_clustering_from_scratch(replies, merge_distance, capacity, before):
    memory, votes = KeyframeFilter(merge_distance, capacity), []
    for reply in replies:
        memory.nominate(reply)
        votes += reply
        expected = rebuilt_from_scratch(votes, merge_distance, capacity, before)
        assert memory.keyframes(before=before) == expected


def test_repeats_move_the_median_and_a_vote_joins_two_clusters():
    memory = KeyframeFilter(merge_distance=4)
    memory.nominate(np.array([10, 18]))
    assert memory.keyframes() == [10, 18]
    memory.nominate([14])
    assert memory.keyframes() == [14]
    memory.nominate([18, 18])
    assert memory.keyframes() == [18]


def test_a_hidden_keyframe_takes_up_capacity():
    memory = KeyframeFilter(merge_distance=1, capacity=2)
    memory.nominate([5, 15, 25])
    assert memory.keyframes(before=25) == [15]
    assert memory.keyframes(before=26) == [15, 25]


@pytest.mark.parametrize("spacing", [1, 30], ids=["one endless cluster", "many clusters"])
def test_a_step_costs_the_same_after_ten_hours(spacing):
    def lines_run_after(seconds):
        memory, lines = KeyframeFilter(merge_distance=5, capacity=8), []
        memory.nominate(range(0, 2 * seconds * spacing, spacing))

        def count(*event):
            lines.append(None)
            return count

        tracer = sys.gettrace()
        sys.settrace(count)
        for step in range(2 * seconds, 2 * seconds + 300):
            memory.nominate([(step - 3) * spacing, step * spacing])
            memory.keyframes(before=(step - 7) * spacing)
        sys.settrace(tracer)
        return len(lines)

    assert 0 < lines_run_after(36_000) < 2 * lines_run_after(10)


def test_bad_input_changes_nothing():
    memory = KeyframeFilter(merge_distance=2)
    with pytest.raises(InputError, match="whole frame numbers"):
        memory.nominate([1, 2.5])
    assert memory.keyframes() == []
    with pytest.raises(InputError, match="merge_distance"):
        KeyframeFilter(-1)
    with pytest.raises(InputError, match="capacity"):
        KeyframeFilter(1, capacity=-1)


def test_memory_loads_neither_torch_nor_mujoco():
    code = (
        "import sys, robomem, robomem.memory.subtask_rules, robomem.memory.window;"
        "sys.exit(bool({'torch', 'mujoco'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
