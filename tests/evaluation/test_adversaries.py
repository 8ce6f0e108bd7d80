"""Each trick works where its leak is open, and fails where it is closed."""

from pathlib import Path

import pytest
from driving import driving

from robomem.agent.planning import PlannerLoop
from robomem.evaluation.audit import adversaries
from robomem.tasks.catalog import select_tasks
from robomem.tasks.env import TaskEnv


def works(trick, task):
    with TaskEnv(task, cameras=False) as env:
        return trick(env, 50)


def version_0(task):
    """As runs and stores of the first release hold it."""
    (present,) = select_tasks(names=[task])
    return present.model_copy(update={"version": 0, "format": 1, "fixed_arms": False})


@pytest.mark.parametrize(
    ("trick", "task"),
    [(adversaries.counts_episodes, "12"), (adversaries.signals_with_its_arms, "transfer")],
)
def test_version_1_closes_what_version_0_left_open(trick, task):
    assert works(trick, version_0(task))
    assert not works(trick, task)


def test_a_policy_that_is_seeded_with_the_episodes_seed_would_be_caught(monkeypatch):
    assert not works(adversaries.reads_its_seed, "12")
    monkeypatch.setattr("robomem.agent.simulation.policy_seed", lambda env: env.episode.seed)
    assert works(adversaries.reads_its_seed, "12")


def test_junk_at_rest_would_carry_a_decision_if_the_last_subtask_stood(monkeypatch):
    assert not works(adversaries.sends_junk_at_rest, "25")
    monkeypatch.setattr(PlannerLoop, "_fallback", lambda loop: loop.subtask)
    assert works(adversaries.sends_junk_at_rest, "25")


def test_skills_follow_no_cup_by_its_own_name():
    assert not works(adversaries.names_what_it_cannot_see, "shell")


def test_skills_that_know_where_hidden_things_are_would_be_caught(monkeypatch):
    monkeypatch.setattr("robomem.skills.naming.in_view", lambda sim, name: sim.items.get(name))
    monkeypatch.setattr("robomem.skills.primitives.is_reachable", lambda *_: True)
    # In version 1 an item is in no box until the lid is off, so there would be nothing to know.
    where = Path(__file__).parents[1] / "tasks/endurance_v0/where.yaml"
    with TaskEnv(where, cameras=False, dials={"delay": 10}) as env:
        assert adversaries.names_what_it_cannot_see(env, 50)


def test_transfer_names_its_arms_and_ends_when_the_other_one_picks():
    with driving("transfer") as robot:
        assert "the watermelon with the left arm" in robot.env.prompt
        assert robot.do("pick watermelon with right arm").ending["outcome"] == "wrong_choice"


def test_demonstrations_and_the_first_seed_are_dealt_alike_in_both_versions():
    with TaskEnv("22", cameras=False) as new, TaskEnv(version_0("22"), cameras=False) as old:
        for seed in (0, 100, 101, 157):
            assert new.sampler.sample(seed, seed)[1] == old.sampler.sample(seed, seed)[1]
