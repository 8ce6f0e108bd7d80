from types import SimpleNamespace

import numpy as np
import pytest

import robomem
from robomem.data.episode import Episode
from robomem.evaluation.offline import play_recording


@pytest.mark.parametrize("rate", [20, 5, 1, 40])
def test_a_planner_is_scored_on_a_recordings_true_clock_with_all_of_its_force(rate):
    """Each recording claims 20 steps a second, and its state tells the time."""
    times = np.arange(3 * rate + 1) / rate
    column = times[:, None].astype(np.float32)
    episode = Episode(
        **{"task": "1", "seed": 0, "instruction": "Wait.", "subtasks": ("wait",) * len(times)},
        **{"states": column, "actions": column, "joints": column, "sensors": {"force": column}},
        times=times,
    )
    dataset = SimpleNamespace(fps=20, cameras=(), episode=lambda index: episode)
    seen = []
    planner = SimpleNamespace(cameras=(), sensors=("force",), plan=lambda given: seen.append(given))
    played = play_recording(robomem.Agent(planner=planner), dataset, 0, ["wait"], None)
    told = [given["observation/state"][0] for given in seen]
    assert told == pytest.approx([0, 1, 2, 3], abs=0.03)
    assert [times[call.step] for call in played.calls] == pytest.approx(told)
    np.testing.assert_array_equal(np.vstack([given["observation/force"] for given in seen]), column)
