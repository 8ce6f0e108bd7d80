import math

import numpy as np
import pytest
from driving import ONE_OF_EACH_KIND, driving

import robomem
from robomem.skills.executor import SkillsExecutor
from robomem.skills.grasps import Grasp, KnownGrasps


@pytest.mark.parametrize("task", ONE_OF_EACH_KIND)
def test_the_skills_cope_with_perturbed_grasps(task):
    with driving(task, 51, KnownGrasps(0.005, math.radians(10))) as driver:
        assert driver.follow_oracle().ending["outcome"] == "success"


@pytest.mark.parametrize("task", ONE_OF_EACH_KIND)
def test_the_skills_cope_with_being_cut_short(task):
    rng = np.random.default_rng(int(task))
    with driving(task) as driver:
        driver.env.max_steps = 10_000
        interruptions = set(rng.integers(20, 700, 6).tolist())
        while not driver.ending:
            text = "wait" if driver.env.steps in interruptions else str(driver.env.next_subtask())
            driver.step(driver.executor.act(text))
        assert driver.ending["outcome"] == "success", driver.ending


def test_stalls_slow_an_episode_and_do_not_spoil_it():
    steps = []
    for stalls in (0, 3):
        with driving("7") as driver:
            driver.executor = SkillsExecutor(stalls=stalls)
            driver.executor.reset(driver.sim, 50)
            assert driver.follow_oracle().ending["outcome"] == "success"
            steps.append(driver.env.steps)
    assert steps[1] > steps[0] + 40


class MissesOnce(KnownGrasps):
    missed = False

    def grasp(self, sim, item, rng):
        grasp = super().grasp(sim, item, rng)
        miss, self.missed = 0 if self.missed else 0.08, True
        return Grasp(grasp.position + np.array([0, 0, miss]), grasp.rotation)


def test_a_missed_grasp_is_tried_again():
    with driving("25", grasps=MissesOnce()) as driver:
        assert driver.follow_oracle().ending["outcome"] == "success"
        tries = [(one.attempt, one.succeeded) for one in driver.executor.grasp_log]
        assert tries == [(1, False), (2, True), (1, True)]


def test_an_item_dropped_on_the_way_is_fetched_without_a_new_subtask():
    with driving("8") as driver:
        driver.do("pick chocolate pudding")
        for _ in range(5):
            driver.step(driver.executor.act("place chocolate pudding in frypan"))
        driver.teleport("chocolate pudding", (0.1, 0.0, 0.435))
        driver.do("place chocolate pudding in frypan")
        assert driver.env.scorer.stages_done == 1


@pytest.mark.parametrize(
    "text", ["wait", "place butter on left plate", "pick unicorn", "open left plate", "sing"]
)
def test_an_impossible_subtask_moves_nothing(text):
    with driving("25") as driver:
        before = driver.sim.snapshot()
        driver.do(text)
        assert driver.sim.snapshot() == pytest.approx(before, abs=1e-3)


def test_unreadable_text_means_wait_and_is_counted():
    with driving("25") as driver:
        driver.step(driver.executor.act("pick butter"))
        driver.do('{"current_subtask": ')
        assert driver.sim.held is None
        assert driver.executor.unreadable == 1


def test_a_pour_ends_in_a_pose_of_its_own_and_is_not_repeated():
    with driving("7", count="twice") as driver:
        driver.do("pick tomato sauce", *["pour tomato sauce over frypan 1st"] * 4)
        assert driver.env.scorer.stages_done == 1
        assert driver.sim.arm.distance_from_rest > 0.1
        assert str(driver.env.next_subtask()) == "rest"


def test_an_item_can_be_taken_out_of_a_drawer():
    with driving("4", occupied="top drawer") as driver:
        driver.do("open top drawer", "pick cream cheese")
        assert driver.sim.held.name == "cream cheese"


class AsksEarly:
    """The oracle, but it asks for the next food while that is still on its way."""

    cameras, reads_state = (), False

    def use_true_state(self, truth):
        self.truth = truth

    def plan(self, observation):
        env = self.truth.env
        due, ahead = str(env.next_subtask()), map(str, env.episode.plan[env.scorer.position :])
        return next((one for one in ahead if one != "wait"), due) if due == "wait" else due


def test_a_food_that_is_asked_for_early_is_picked_when_it_arrives(tmp_path):
    options = {"tasks": "errand", "dials": {"delay": 10}, "episodes": 1, "seed": 50, "videos": 0}
    run = robomem.evaluate(planner=AsksEarly(), out=tmp_path / "run", **options)
    assert [episode.outcome for episode in run.episodes] == ["success"]
