import runpy
from pathlib import Path

import pytest
import torch

import robomem

ROOT = Path(__file__).parents[2]
EXAMPLE, STORE = ROOT / "examples/end_to_end.py", ROOT / "tests/release/8fc3d4d/store"
example = runpy.run_path(str(EXAMPLE))


def test_a_baseline_learns_and_is_scored_in_a_batch(tmp_path, capsys):
    for steps in (2, 16):
        example["train"](STORE, tmp_path / "weights", steps=steps, batch_size=1)
    at_first, later = (float(line.split()[-1]) for line in capsys.readouterr().out.splitlines())
    assert later < at_first
    options = {"tasks": "25", "episodes": 2, "max_steps": 30, "videos": 0, "out": tmp_path / "run"}
    run = robomem.evaluate(example["load"](tmp_path / "weights"), batch=2, **options)
    assert [(one.outcome, one.steps) for one in run.episodes] == [("timeout", 30)] * 2


@pytest.mark.parametrize("memory", [False, True])
def test_acting_step_by_step_gives_what_training_does_and_only_a_memory_remembers(memory):
    (episode, *_), subtasks = example["read_episodes"](STORE, "cpu", 1)
    steps = {key: rows[:6] for key, rows in episode.items()}
    policy, prompt = example["Baseline"](memory, subtasks).eval(), "Move the butter."
    steps["words"] = example["bag_of_words"](prompt).expand(6, -1)
    seen = [{key: rows[at].numpy() for key, rows in steps.items()} for at in range(6)]
    state = {}
    acted = torch.cat([policy.act_batch([one | {"prompt": prompt}], [state]) for one in seen])
    torch.testing.assert_close(acted, policy(steps, [6])[0])
    afresh = policy.act_batch([seen[-1] | {"prompt": prompt}], [{}])
    assert torch.equal(afresh[0], acted[-1]) != memory
