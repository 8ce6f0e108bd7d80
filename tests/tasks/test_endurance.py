"""The suite `endurance`, mostly at its shortest delay."""

import gymnasium
import numpy as np
import pytest
from agents import simulated
from driving import Driver

from robomem.core.errors import InputError
from robomem.evaluation.episode import play_actions, play_episode
from robomem.tasks.catalog import select_tasks
from robomem.tasks.dials import parse_dials
from robomem.tasks.env import TaskEnv
from robomem.tasks.episode_sampler import EpisodeSampler
from robomem.tasks.evidence import EvidenceTracker

TASKS = [task.id for task in select_tasks("endurance")]
SHORTCUTS = "robomem.memory.shortcuts"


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
    reader = simulated("perfect-reader", memory=f"{SHORTCUTS}:TrueEvidence")
    with short(task, load=2) as env:
        result, actions = play_episode(env, reader, 50)
        assert result.success and not reader.senses.has_drawn
        assert any(decision.pieces for decision in reader.evidence.decisions)
        assert {subtask for _, subtask in result.timeline} <= set(env.subtasks)
        assert len(actions) == result.steps
        if task in ("where", "errand"):  # step by step, where the driver held whole waits
            assert play_actions(env, 50, actions).state_digest == result.state_digest


@pytest.mark.parametrize(
    ("task", "load", "chance"),
    [("where", 2, 1 / 4), ("order", 1, 1 / 6), ("tally", 2, 1 / 3 * 1 / 2)],
)
def test_the_chance_rate_matches_a_count_by_hand(task, load, chance):
    (task,) = select_tasks(names=[task], dials={"load": load})
    assert EpisodeSampler(task).chance_rate() == pytest.approx(chance)


def test_the_chance_rate_of_a_timer_is_that_of_acting_at_a_steady_rate():
    """Of six items, with q of waiting through each window: q^n (1 - q) / 6 peaks at n / (n + 1)."""
    (task,) = select_tasks(names=["timer"], dials={"delay": 10, "load": 1, "distractors": 0})
    n = sum(EpisodeSampler(task).deal(0, 0)[0].variants[0].chances_to_err.values())
    peak = n**n / (n + 1) ** (n + 1)
    assert peak / 6 * 0.7 < EpisodeSampler(task).chance_rate() <= peak / 6 * 1.3


def test_cues_come_at_drawn_times_among_distractors_and_the_delay_is_exact():
    firsts = set()
    with short("where", delay=120, load=3, distractors=12) as env:
        for seed in range(50, 53):
            driver = Driver(env, seed)
            wait_for(driver, lambda: env.prompt != env.episode.instruction)
            cues = [cue for cue in env.demonstrator.cues if not cue.is_distractor]
            others = [cue for cue in env.demonstrator.cues if cue.is_distractor]
            assert len(cues) == 3 and 120 <= (env.steps - cues[-1].stop) / 20 <= 121
            assert cues[-1].stop <= 32 * 20 and others[0].start < cues[0].start < others[-1].start
            assert len(others) == pytest.approx(12 * env.steps / 1200, abs=2)
            watched = env.variant.drawn["watched"]
            assert not any(item in cue.name for cue in others for item in watched)
            assert env.sim.data.time < 5, "a wait ran physics"
            firsts.add(cues[0].start)
    assert len(firsts) == 3


def test_only_the_last_move_is_evidence_and_it_is_shown_when_a_rendering_shows_it():
    with short("latest", load=2, distractors=12) as env:
        driver, tracker, changed = Driver(env), EvidenceTracker(env), {False: [], True: []}
        still = env.sim.render("scene", 96).astype(int)
        while not tracker.due:
            driver.step(driver.executor.act("wait"))
            if env.steps % 10 == 0:
                tracker.observe()
            assert len(tracker.worth_keeping()) <= 3
            if tracker.cues and env.steps == tracker.cues[-1].start + 15:
                pixels = (np.abs(env.sim.render("scene", 96) - still).max(axis=2) > 16).sum()
                changed[tracker.cues[-1].is_distractor].append(pixels)
        wanted = env.episode.hidden["wanted"]
        *stale, last = [cue for cue in tracker.cues if f"the {wanted} " in cue.name]
        (piece,) = tracker.due.pieces
    assert len(stale) >= 2 and tracker.due.missing(cue.start + 10 for cue in stale) == [piece.name]
    ((start, stop),) = piece.visible
    assert last.start - 2 <= start and stop <= last.stop + 2 and stop - start > 20
    assert min(changed[False]) > 60
    assert np.mean(changed[True]) == pytest.approx(np.mean(changed[False]), rel=0.25)


def test_a_wrong_box_ends_the_episode_and_so_does_the_right_one_too_soon():
    driver = asked("where")
    due = driver.env.next_subtask()
    wrong = "first box" if due.target != "first box" else "fourth box"
    assert driver.do(f"pick {due.thing} from {wrong}").ending["outcome"] == "wrong_choice"
    assert Driver(driver.env).do(str(due)).ending["outcome"] == "wrong_choice"


def test_a_hand_cannot_point_at_the_answer_through_the_wait():
    driver = Driver(short("where"))
    box = driver.sim.sites[driver.env.episode.plan[-2].target]
    driver.move([*box.floor[:2], driver.sim.arm.rest_position[2]])
    while driver.env.next_subtask().verb == "wait":
        driver.wait(1)
    driver.move(box.floor + np.array([0, 0, 0.1]))
    assert driver.ending["outcome"] == "no_rest"


def test_a_pour_into_another_mug_is_a_wrong_choice():
    driver = asked("tally")
    wrong = "left mug" if driver.env.episode.hidden["mug"] != "left mug" else "right mug"
    assert driver.do("pick milk", f"pour milk over {wrong}").ending["outcome"] == "wrong_choice"


@pytest.mark.parametrize(("offset", "is_in_time"), [(-8, False), (-2, True), (5, True), (9, False)])
def test_a_timer_is_stopped_only_around_its_stated_time(offset, is_in_time):
    driver = Driver(short("timer", distractors=0))
    env, (item,) = driver.env, driver.env.variant.drawn["started"]
    wait_for(driver, lambda: env.demonstrator.events)
    seconds = int(env.episode.hidden["seconds"])
    assert f"{seconds} seconds" in env.prompt
    wait_for(driver, lambda: env.steps >= env.demonstrator.events[0] + 20 * (seconds + offset))
    assert (not driver.do(f"pick {item}").ending) == is_in_time


def test_dials_are_set_recorded_and_refused_past_their_range():
    with gymnasium.make("robomem/Endurance-Where-v0", cameras=False, dials={"delay": 600}) as env:
        task = env.unwrapped.task
        assert task.dial_values == {"delay": 600, "load": 3, "distractors": 4}
        assert env.unwrapped.max_steps > 750 * 20
    assert type(task).model_validate_json(task.model_dump_json()) == task
    assert task.with_dials({"delay": 120}) == select_tasks(names=["where"])[0] != task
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
