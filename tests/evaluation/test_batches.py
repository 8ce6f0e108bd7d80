"""`evaluate(batch=N)`: many episodes against one copy of a policy."""

import json
from itertools import count

import numpy as np
import pytest
import torch
from evaluation import batched_policies
from evaluation.batched_policies import Gambler, Wanderer

import robomem
from robomem.agent.simulation import policy_seed
from robomem.core.errors import InputError, StopRun
from robomem.tasks.env import TaskEnv

OPTIONS = {"tasks": "7", "episodes": 4, "seed": 50, "max_steps": 24, "videos": 0}


@pytest.fixture
def play(tmp_path):
    numbers = count()

    def play(*policy, **options):
        return robomem.evaluate(
            *policy, **OPTIONS | {"out": tmp_path / f"{next(numbers)}"} | options
        )

    return play


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return by_key(robomem.evaluate(Wanderer, out=tmp_path_factory.mktemp("alone"), **OPTIONS))


@pytest.fixture(scope="module")
def seed_of_51():
    with TaskEnv("7", cameras=False) as env:
        env.reset(seed=51)
        return int(np.random.RandomState(policy_seed(env)).randint(2**31))


def by_key(run):
    return {episode.key: episode for episode in run.episodes}


def test_a_batch_gives_the_results_of_single_episodes(play, alone, capsys):
    policy = Wanderer()
    assert by_key(play(policy, batch=3)) == alone
    assert policy.sizes[0] == 3 and len({one.state_digest for one in alone.values()}) == 4
    assert alone["7", 50].timeline[0] == (0, "call 1")
    assert "Warning" not in capsys.readouterr().err


@pytest.mark.parametrize("planner", [Gambler, "predimem"])
def test_each_episode_has_its_own_planner_over_the_one_executor(play, planner):
    options = {"planner": planner, "executor": Wanderer, "episodes": 3, "max_steps": 60}
    single, batched = (play(**options, batch=size, replan=5) for size in (1, 2))
    assert by_key(single) == by_key(batched) and not single.problems
    assert {one.planner_calls for one in batched.episodes} == {3}


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("nan", "NaN"), ("fail", "a bad episode"), ("crash", "died")],
)
def test_a_fault_ends_only_its_own_episode(play, alone, seed_of_51, fault, reason):
    options = {"workers": 1} if fault == "crash" else {}
    policy = f"{batched_policies.__file__}:Wanderer" if options else Wanderer
    arguments = {"fault": fault, "at": seed_of_51}
    results = by_key(play(policy, policy_kwargs=arguments, batch=3, **options))
    failed = results.pop(("7", 51))
    assert failed.is_error and reason in failed.reason
    assert results == {key: one for key, one in alone.items() if key != failed.key}


def test_episodes_are_saved_as_they_end_and_any_batch_resumes(play, alone, tmp_path):
    def stop_after_two(self, *arguments):
        if journal.exists() and len(journal.read_text().splitlines()) >= 2:
            raise StopRun("no quota")
        return act_batch(self, *arguments)

    journal, act_batch = tmp_path / "run/episodes.jsonl", Wanderer.act_batch
    policy = Wanderer()
    policy.act_batch = lambda *arguments: stop_after_two(policy, *arguments)
    with pytest.raises(StopRun, match="no quota"):
        play(policy, batch=2, out=journal.parent)
    assert [json.loads(line)["outcome"] for line in journal.open()] == ["timeout"] * 2
    assert by_key(play(Wanderer(), batch=4, out=journal.parent, resume_anyway=True)) == alone


class Sampler:
    cameras = ()

    def act_batch(self, observations, states):
        return torch.rand(len(observations), 10, 7, dtype=torch.bfloat16, requires_grad=True)


def test_a_tensor_will_do_and_global_random_numbers_are_warned_of(play, capsys):
    assert not play(Sampler, batch=2, episodes=2).problems
    assert capsys.readouterr().err.count("results depend on --batch") == 1


class OneRow(Sampler):
    def act_batch(self, observations, states):
        return np.zeros((10, 7))


class Plain:
    def act(self, observation):
        return np.zeros(7)


class Resetting(Sampler):
    def reset(self):
        pass


def test_what_cannot_be_batched_is_named(play):
    assert "10 rows for 1 obs" in play(OneRow, batch=2, episodes=2).episodes[0].reason
    for options, message in [
        ({"policy": Plain}, "Plain has none"),
        ({"policy": "oracle"}, "not skills"),
        ({"policy": Resetting}, "reset would never be called"),
        ({"planner": Gambler(), "executor": Wanderer}, "a planner of its own"),
        ({"policy": Wanderer, "batch": 0}, "--batch must be at least 1"),
        ({"policy": Wanderer, "gpus": 1}, "--gpus is for --backend ray"),
        ({"policy": Wanderer, "gpus": 1.5, "backend": "ray"}, "or a whole number"),
    ]:
        with pytest.raises(InputError, match=message):
            play(**{"batch": 2} | options)


class Mixing(Wanderer):
    def act_batch(self, observations, states):
        return super().act_batch(observations, states[:1] * len(states))


def test_check_finds_episodes_that_mix_in_a_batch():
    robomem.check(Wanderer)
    with pytest.raises(InputError, match="in a batch"):
        robomem.check(Mixing)
