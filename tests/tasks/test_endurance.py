"""The suite `endurance`, mostly at its shortest delay."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
from agents import simulated
from driving import Driver

from robomem.core.errors import InputError
from robomem.evaluation.episode import play_actions, play_episode
from robomem.tasks.catalog import select_tasks
from robomem.tasks.conditions import Conditions
from robomem.tasks.dials import parse_dials
from robomem.tasks.env import TaskEnv
from robomem.tasks.episode_sampler import EpisodeSampler
from robomem.tasks.evidence import EvidenceTracker

TASKS = [task.id for task in select_tasks("endurance")]
VERSION_0 = Path(__file__).parent / "endurance_v0"


def short(task, **dials):
    return TaskEnv(task, cameras=False, dials={"delay": 10, "load": 1} | dials)


def wait_for(driver, is_time):
    while not driver.ending and not is_time():
        driver.step(driver.executor.act("wait"))


def asked(task, **dials):
    driver = Driver(short(task, **dials))
    wait_for(driver, lambda: driver.env.next_subtask().verb != "wait")
    return driver


@pytest.mark.parametrize("task", TASKS)
def test_true_evidence_solves_it_without_a_frame_drawn_and_replays(task):
    reader = simulated("perfect-reader", memory="robomem.memory.shortcuts:TrueEvidence")
    with short(task, load=2) as env:
        result, actions = play_episode(env, reader, 50)
        assert result.success and not reader.senses.has_drawn
        assert any(decision.pieces for decision in reader.evidence.decisions)
        assert {subtask for _, subtask in result.timeline} <= set(env.subtasks)
        assert len(actions) == result.steps
        if task in ("where", "timer"):  # step by step, where the driver held whole waits
            assert play_actions(env, 50, actions).state_digest == result.state_digest


@pytest.mark.parametrize("task", select_tasks("endurance"), ids=TASKS)
def test_the_ceiling_is_under_30_percent_and_each_pool_has_negations_and_relations(task):
    sampler = EpisodeSampler(task)
    assert task.dial_values["delay"] == 600 and sampler.ceiling() <= 0.3
    assert sampler.ceiling(0) < sampler.ceiling(8) < sampler.ceiling(32) == pytest.approx(1)
    for split in ("standard", "varied", "wording"):
        texts = " ".join(Conditions.parse(split).worded(task).instructions)
        assert all(form in texts for form in ("{watched}", "{others}", "[alike]"))


@pytest.mark.parametrize("task", TASKS)
def test_the_highest_load_is_planned_within_the_time_limit_of_the_shortest_delay(task):
    (task,) = select_tasks(names=[task], dials={"delay": 10, "load": 24})
    variant = EpisodeSampler(task).sample(0, 0)[0].variants[0]
    assert len({act.thing for act in variant.acts.values() if act.is_cue}) == 24


@pytest.mark.parametrize(
    ("task", "load", "chance"),
    [("where", 2, 1 / 16), ("order", 3, 1 / 6), ("tally", 1, 1 / 3 * 1 / 4)],
)
def test_the_chance_rate_matches_a_count_by_hand(task, load, chance):
    (task,) = select_tasks(names=[task], dials={"load": load})
    assert EpisodeSampler(task).chance_rate() == pytest.approx(chance)


def test_the_chance_rate_of_a_timer_is_that_of_acting_at_a_steady_rate():
    """Of six items, with q of waiting through each window: q^n (1 - q) / 6 peaks at n / (n + 1)."""
    dials = {"delay": 10, "load": 1, "distractors": 0}
    (task,) = select_tasks(names=[str(VERSION_0 / "timer.yaml")], dials=dials)
    n = sum(EpisodeSampler(task).sample(0, 0)[0].variants[0].chances_to_err.values())
    peak = n**n / (n + 1) ** (n + 1)
    assert peak / 6 * 0.7 < EpisodeSampler(task).chance_rate() <= peak / 6 * 1.3


def test_spread_cues_come_at_drawn_times_among_distractors_and_the_delay_is_exact():
    firsts = set()
    with short(VERSION_0 / "where.yaml", delay=120, load=3, distractors=12) as env:
        for seed in range(50, 53):
            driver = Driver(env, seed)
            wait_for(driver, lambda: env.prompt != env.episode.instruction)
            cues = [cue for cue in env.demonstrator.cues if not cue.is_distractor]
            others = [cue for cue in env.demonstrator.cues if cue.is_distractor]
            assert len(cues) == 3 and 120 <= (env.steps - cues[-1].stop) / 20 <= 121
            assert cues[-1].stop <= 32 * 20 and others[0].start < cues[0].start < others[-1].start
            assert len(others) == pytest.approx(12 * env.steps / 1200, abs=2)
            assert env.sim.data.time < 5, "a wait ran physics"
            firsts.add(cues[0].start)
    assert len(firsts) == 3


@pytest.mark.parametrize("task", TASKS)
def test_version_0_keeps_its_paraphrases_for_stored_episodes(task):
    (old,) = select_tasks(names=[str(VERSION_0 / f"{task}.yaml")])
    assert len(Conditions.parse("wording").worded(old).instructions) == 10
    with pytest.raises(InputError, match="has no version 0"):
        select_tasks(names=[f"{task}-v0"])


def test_only_the_last_move_is_evidence():
    with short("latest", delay=40) as env:
        driver, tracker = Driver(env), EvidenceTracker(env)
        while not tracker.due:
            driver.step(driver.executor.act("wait"))
            if env.steps % 10 == 0:
                tracker.observe()
            assert len(tracker.worth_keeping()) <= 2
        *stale, last = [cue for cue in tracker.cues if not cue.is_distractor]
        (piece,) = tracker.due.pieces
    assert stale and tracker.due.missing(cue.start + 10 for cue in stale) == [piece.name]
    ((start, stop),) = piece.visible
    assert last.start - 2 <= start and stop <= last.stop + 2 and stop - start > 20


def test_no_box_holds_anything_to_feel_for_and_a_wrong_one_ends_the_episode():
    driver = asked("where")
    due = driver.env.next_subtask()
    driver.wait(5)
    assert all(item.is_off_scene for item in driver.sim.items.values())
    wrong = "first box" if due.target != "first box" else "fourth box"
    assert driver.do(f"pick {due.thing} from {wrong}").ending["outcome"] == "wrong_choice"


def test_a_pour_into_another_mug_is_a_wrong_choice():
    driver = asked("tally")
    right = driver.env.episode.plan[-3].target
    wrong = "left mug" if right != "left mug" else "right mug"
    assert driver.do("pick milk", f"pour milk over {wrong}").ending["outcome"] == "wrong_choice"


@pytest.mark.parametrize(("offset", "is_in_time"), [(-5, False), (-2, True), (5, True), (9, False)])
def test_a_timer_is_stopped_only_around_its_stated_time(offset, is_in_time):
    driver = Driver(short("timer"))
    env, (item,) = driver.env, driver.env.variant.drawn["asked"]
    wait_for(driver, lambda: env.demonstrator.events)
    assert "55 seconds" in env.prompt
    wait_for(driver, lambda: env.steps >= env.demonstrator.events[0] + 20 * (55 + offset))
    assert (not driver.do(f"pick {item}").ending) == is_in_time


def test_the_place_of_an_arrival_among_the_others_tells_nothing_of_an_errand():
    sampler = EpisodeSampler(*select_tasks(names=["errand"], dials={"delay": 10, "load": 1}))
    drawn = [sampler.sample(seed, seed)[0].variants[0].drawn for seed in range(50, 90)]
    assert 12 <= sum(one["arrivals"][0] in one["asked"] for one in drawn) <= 28


def scene_during_waits(task, meddle):
    """The oracle, but for `meddle`, which acts in the waits and may change the other actions."""
    driver, seen = Driver(short(task, load=2)), {}
    env = driver.env
    while not driver.ending:
        subtask = env.next_subtask()
        driver.step(meddle(env, driver.executor.act(str(subtask))))
        if env.sim.is_parked:
            readings = env.observe(1, ())["observation/state"], env.sensor_rows(["force"])["force"]
            seen[env.scorer.position] = np.concatenate([env.sim.snapshot(), *readings])
    assert driver.ending["outcome"] == "success"
    return seen


@pytest.mark.parametrize("task", ["errand", "timer"])
def test_the_scene_in_a_wait_is_the_same_whatever_the_robot_did_before_and_does_then(task):
    def meddle(env, action):
        if env.sim.is_parked and env.next_subtask().verb == "wait":
            return np.array([0.2, -0.1, 0.1, 1, 1, -1, 1])
        if not env.sim.is_parked:  # as if its arm had nudged whatever else lies about
            held = env.variant.worlds[env.scorer.position].held or env.next_subtask().thing
            for item in env.sim.items.values():
                item.qpos[1] += 2e-5 * (item.name != held and not item.is_off_scene)
        return action + np.array([0, 0, 0, 0, 0, 0.05, 0]) * (not env.sim.is_parked)

    plain, meddled = scene_during_waits(task, lambda _, one: one), scene_during_waits(task, meddle)
    shared = plain.keys() & meddled.keys()
    assert len(shared) >= 5 and max(shared) > 8
    for position in shared:
        assert np.array_equal(plain[position], meddled[position]), position


def test_a_parked_robot_cannot_keep_a_note_in_its_subtask():
    class Noting:
        cameras = ()

        def plan(self, observation):
            read.add(observation["frames"][-1].subtask)
            return "pick butter from third box"

    read = set()
    with TaskEnv("where", cameras=False, max_steps=100) as env:
        play_episode(env, simulated(planner=Noting(), memory="none"), 50)
    assert read == {"", "wait"}


def test_trying_to_move_does_not_tell_when_a_timer_is_due():
    driver = Driver(short("timer"))
    start = driver.sim.arm.position.copy()
    while not driver.ending:
        driver.step([0.25, 0, 0, 0, 0, 0, 0])
        assert np.array_equal(driver.sim.arm.position, start)
    assert "too late" in driver.ending["reason"]


def test_dials_are_set_recorded_and_refused_past_their_range():
    with gymnasium.make("robomem/Endurance-Where-v1", cameras=False, dials={"delay": 900}) as env:
        task = env.unwrapped.task
        assert task.dial_values == {"delay": 900, "load": 4, "distractors": 31}
        assert env.unwrapped.max_steps > 1000 * 20
    assert type(task).model_validate_json(task.model_dump_json()) == task
    assert task.with_dials({"delay": 600}) == select_tasks(names=["where"])[0] != task
    assert parse_dials(" Delay = 600, load=2,") == {"delay": 600, "load": 2}
    for dials, message in [
        ({"delay": 3601}, "from 10 to 3600"),
        ({"load": 2.5}, "whole number"),
        ({"load": True}, "whole number"),
        ({"dealy": 60}, "Did you mean 'delay'"),
    ]:
        with pytest.raises(InputError, match=message):
            TaskEnv("where", dials=dials)
    with pytest.raises(InputError, match="has no dials"):
        select_tasks(names=["where", "4"], dials={"delay": 60})
    for text in ("delay", "delay=1e3", "delay=5,delay=6"):
        with pytest.raises(InputError):
            parse_dials(text)
