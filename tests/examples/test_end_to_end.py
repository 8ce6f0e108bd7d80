import runpy
from pathlib import Path

import numpy as np
import pytest

import robomem
from robomem.data import Samples, open_dataset

ROOT = Path(__file__).parents[2]
EXAMPLE, STORE = ROOT / "examples/end_to_end.py", ROOT / "tests/release/8fc3d4d/store"
example = runpy.run_path(str(EXAMPLE))


@pytest.mark.parametrize("capacity", [0, 3])
def test_a_baseline_learns_and_is_scored_in_a_batch(capacity, tmp_path, capsys):
    for steps in (2, 30):
        example["train"](STORE, tmp_path / "weights", capacity, steps)
    at_first, later = (float(line.split()[-1]) for line in capsys.readouterr().out.splitlines())
    assert later < 0.8 * at_first
    options = {"tasks": "25", "episodes": 2, "max_steps": 30, "videos": 0, "out": tmp_path / "run"}
    run = robomem.evaluate(example["load"](tmp_path / "weights"), batch=2, **options)
    assert [(one.outcome, one.steps) for one in run.episodes] == [("timeout", 30)] * 2
    assert run.csr_ci[0] <= run.csr < run.csr_ci[1]  # which benchmarks/baselines.py prints


def test_evaluation_shows_the_history_that_training_did():
    memory, policy, state = example["EvenlySpaced"](3), example["Baseline"](3), {}
    samples = Samples(open_dataset(STORE, 16), [0], memory=memory, stride=10, every=10)
    for sample in map(samples.__getitem__, range(8)):
        history = sample.pop("history/scene")
        np.testing.assert_array_equal(policy.sample(sample, state)["history/scene"], history)
    assert history[0].any() and (history[0] != history[-1]).any()
