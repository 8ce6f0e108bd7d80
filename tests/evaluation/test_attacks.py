"""Each attack wins a task that has its leak, and none wins the same task without."""

from contextlib import closing

import numpy as np
import pytest
from scipy.stats import binom

import robomem
from robomem.agent.simulation import SimulationDriver
from robomem.api.audit import AuditOptions
from robomem.cli.main import main
from robomem.core.errors import InputError
from robomem.evaluation.audit import attacks
from robomem.evaluation.audit.attacks import ATTACKS, AttackScore, attack_task
from robomem.evaluation.audit.cue_swap import swap_cues
from robomem.evaluation.audit.decision_points import decision_points
from robomem.evaluation.audit.forest import Forest
from robomem.evaluation.audit.recording import record
from robomem.jobs.pool import run_jobs_here
from robomem.sim.arm import Arm
from robomem.tasks.catalog import select_tasks
from robomem.tasks.env import TaskEnv

TASK = """
format: 2
id: mine
title: Which box
category: occlusion
time_limit: 180
fixtures:
  first box: {{kind: box, at: [0.17, -0.285]}}
  second box: {{kind: box, at: [0.17, -0.095]}}
  third box: {{kind: box, at: [0.17, 0.095]}}
  fourth box: {{kind: box, at: [0.17, 0.285]}}
  tray: {{kind: tray, at: [-0.14, 0.36]}}
items: {{butter: away, cookies: away, milk: [-0.1, -0.2]}}
lists:
  boxes: [first box, second box, third box, fourth box]
hidden:
  case:
    - {{box: first box, seconds: "4"}}
    - {{box: second box, seconds: "5"}}
    - {{box: third box, seconds: "6"}}
    - {{box: fourth box, seconds: "7"}}
instructions: [Watch the butter.]
questions: [Now put it in the tray.]
plan:
  - wait {before} seconds
  - demonstrator puts butter in {{case.box}}
  - wait {after} seconds
  - ask
  - pick butter from {{case.box}}
  - place butter in tray
{more}
"""
DISTRACTORS = 'distractors: {per_minute: 12, acts: ["demonstrator puts cookies in {any boxes}"]}'

HASTY_PLANNER = """
class Hasty:
    cameras = ()

    def plan(self, observation):
        return "pick milk"
"""


def task_file(tmp_path, before="1", after="4", more="park: true"):
    (path := tmp_path / "mine.yaml").write_text(TASK.format(before=before, after=after, more=more))
    return str(path)


def working(env):
    result = attack_task(env, range(50, 60))
    return {name for name, score in result.scores.items() if score.works}


@pytest.fixture(autouse=True)
def little_training(monkeypatch):
    monkeypatch.setattr(attacks, "LEAST_TRAINING_EPISODES", 16)


@pytest.mark.parametrize(
    ("leak", "expected"),
    [
        ({"more": ""}, {"hand parked", "wrist turned", "item pushed"}),
        ({"after": "0.5"}, {"last frames"}),
    ],
)
def test_a_leak_is_found_by_its_own_attacks_alone(tmp_path, leak, expected):
    with TaskEnv(task_file(tmp_path, **leak), cameras=False) as env:
        assert working(env) == expected


def test_a_tenth_of_a_millimetre_in_the_robots_state_is_found(tmp_path, monkeypatch):
    state = Arm.state

    def telling(arm):
        return [*state(arm)[:-1], -0.04 + 1e-4 * float(env.episode.hidden["case.seconds"])]

    monkeypatch.setattr(Arm, "state", telling)
    with TaskEnv(task_file(tmp_path), cameras=False) as env:
        assert working(env) == {"robot state"}


def test_open_fingers_do_not_tell_whether_they_last_held_an_item_or_a_handle():
    with TaskEnv("17", cameras=False, detail="fast") as env:
        questions = record(env, 50, env.sim.cameras.look, with_events=False).questions
    assert [question.answer.verb for question in questions] == ["close", "open", "pick"]
    for question in questions:
        np.testing.assert_array_equal(question.state[6:], np.float32([0.04, -0.04]))


def test_an_items_place_in_the_hand_varies_more_with_the_seed_than_with_where_it_was_taken():
    def hold(variant, seed):
        decision_points(env, variant, seed, last=1)
        arm = env.sim.arm
        return (env.sim.held_by(arm).position - arm.position) @ arm.rotation

    with TaskEnv("26", cameras=False) as env:
        left, right = np.array([[hold(n, seed) for seed in range(50, 56)] for n in (0, 2)])
    assert np.linalg.norm(left.std(0)) > 5 * np.linalg.norm((left - right).mean(0))


def test_a_cue_that_looks_unlike_its_distractors_is_kept_without_the_instruction(tmp_path):
    more = f"park: true\n{DISTRACTORS}"
    path = task_file(tmp_path, before="45", after="45", more=more)
    with TaskEnv(path, cameras=False) as env:
        assert working(env) == {"oddest events", "learned events"}


def test_the_forest_finds_one_faint_pixel_among_many_and_nothing_in_noise():
    rng = np.random.default_rng(0)
    pixels, labels = rng.normal(size=(160, 3000)), rng.choice([-1.0, 1.0], (160, 1))

    def accuracy():
        forest = Forest([pixels[:60]], labels[:60])
        return np.mean(np.sign(forest.predict([pixels[60:]])) == labels[60:])

    assert 0.35 < accuracy() < 0.65
    pixels[:, 7:10] = 1e-3 * (labels + 0.3 * pixels[:, 7:10])
    assert accuracy() > 0.9


@pytest.mark.parametrize("bound", [0.0, 0.05, 0.25, 0.5])
@pytest.mark.parametrize("episodes", [8, 20, 60])
def test_all_attacks_together_flag_one_sound_task_in_a_thousand_at_most(bound, episodes):
    flagged = [
        wins
        for wins in range(episodes + 1)
        if AttackScore(bound=bound, wins=wins, episodes=episodes).works
    ]
    assert 2 * len(ATTACKS) * binom.pmf(flagged, episodes, bound).sum() <= 0.001
    assert flagged or bound**episodes > 0.001 / (2 * len(ATTACKS))


def test_a_note_fails_any_task_but_a_papers_own_and_parking_wipes_it(monkeypatch):
    monkeypatch.setattr(attacks, "LEAST_TRAINING_EPISODES", 1)
    (papers,) = select_tasks(names=["25"])
    mine = papers.model_copy(update={"title": "Mine"})
    found = []
    for task in (papers, mine, mine.model_copy(update={"park": True})):
        with TaskEnv(task, cameras=False) as env:
            result = attack_task(env, [50])
        wins = result.scores["hand parked"].wins + result.scores["wrist turned"].wins
        result.scores = dict.fromkeys(ATTACKS, AttackScore(bound=0.25, wins=20, episodes=20))
        found.append((wins, len(ATTACKS) - len(result.problems)))
    assert found == [(2, 5), (2, 2), (0, 2)]


@pytest.mark.parametrize(("memory", "changed"), [("TrueEvidence", 2), ("FirstFrames", 0)])
def test_a_planner_changes_its_answer_with_the_cue_only_if_it_remembers(tmp_path, memory, changed):
    memory = {"strategy": f"robomem.memory.shortcuts:{memory}", "capacity": 1}
    with (
        TaskEnv(task_file(tmp_path), cameras=False) as env,
        closing(SimulationDriver(AuditOptions(memory=memory).swapped())) as driver,
    ):
        swap = swap_cues(driver, env, [50, 51])
    assert (len(swap.reached), swap.changed, swap.both_right) == (2, changed, changed)
    assert all(pair.right[0] != pair.right[1] for pair in swap.pairs)


def test_a_lamp_is_swapped_though_the_steps_before_the_decision_follow_it():
    with (
        TaskEnv("2", cameras=False) as env,
        closing(SimulationDriver(AuditOptions(planner="oracle").swapped())) as driver,
    ):
        swap = swap_cues(driver, env, [50])
    assert swap.both_right == 1 and swap.pairs[0].right[0].startswith("place popcorn in")


def test_the_command_prints_attacks_and_swaps_and_fails_a_task_that_is_beaten(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr("robomem.evaluation.audit.run.run_jobs", run_jobs_here)
    (planner := tmp_path / "mine.py").write_text(HASTY_PLANNER)
    task = task_file(tmp_path, after="{case.seconds}")
    command = ["audit", "--tasks", task, "--episodes", "8", "--out", str(tmp_path / "audit")]
    assert main([*command, "--only", "swap", "--planner", f"{planner}:Hasty"]) == 0
    assert "mine 8 8 0 0 0 (0-32)" in " ".join(capsys.readouterr().out.split())
    assert main([*command, "--only", "attacks"]) == 1
    printed = capsys.readouterr()
    assert "8* 8*" in " ".join(printed.out.split())
    assert "counts its own steps and the time wins 8 of 8 episodes" in printed.err
    assert "steps counted" in (tmp_path / "audit" / "audit.html").read_text()


@pytest.mark.parametrize("options", [{"only": "swap"}, {"only": "checks", "planner": "blind"}])
def test_a_planner_is_neither_missed_nor_ignored(options):
    with pytest.raises(InputError, match="needs --planner or --memory"):
        robomem.audit("25", **options)
