import mujoco
import numpy as np
import pytest
from driving import driving

from robomem.core.subtask import Subtask
from robomem.sim.grains import Grains
from robomem.sim.mechanisms import mechanism
from robomem.skills.expert import StateFeedbackExpert


@pytest.mark.parametrize("task", ["2", "12", "22", "dust", "scoops", "brush", "shell", "transfer"])
def test_a_task_is_solved_under_pushes_with_no_memory_of_the_step_before(task):
    random = np.random.default_rng(0)
    with driving(task) as driver:
        env = driver.env
        while not driver.ending:
            action = StateFeedbackExpert(env.sim).act(env.next_subtask())
            pushes = random.normal(0, 0.1, action.shape) * (np.arange(len(action)) % 7 < 6)
            driver.step(action + pushes)
    assert driver.ending["outcome"] == "success"


def follow_expert(driver, until=lambda: False):
    expert, actions = StateFeedbackExpert(driver.sim), []
    while not driver.ending and not until():
        actions.append(expert.act(driver.env.next_subtask()))
        driver.step(actions[-1])
    return actions


def test_bins_are_searched_with_no_needless_glimpse():
    with driving("search") as driver:
        follow_expert(driver)
    assert driver.ending["outcome"] == "success"


def test_a_scoop_that_came_up_empty_is_tipped_all_the_same():
    with driving("scoops", **{"empty dips": "1"}) as driver:
        grains = mechanism(driver.sim.mechanisms, Grains)
        follow_expert(driver, until=lambda: grains.tippings)
    assert (grains.dips, grains.tippings[0].was_full) == (1, False)


def test_the_way_to_a_bin_does_not_tell_where_in_it_the_item_lies():
    with driving("search") as driver:
        sim, bin_ = driver.sim, driver.sim.sites["left bin"]
        pick, actions = Subtask.parse("pick red block from left bin"), []
        for slot in (0, -1):
            driver.teleport("red block", np.add(bin_.slot(slot), [0, 0, 0.022]))
            mujoco.mj_kinematics(sim.model, sim.data)
            actions.append(StateFeedbackExpert(sim).act(pick))
    np.testing.assert_array_equal(*actions)
    assert actions[0][1] < -0.3


def test_fingers_that_closed_on_nothing_open_and_try_again():
    with driving("25") as driver:
        driver.wait(15, grip=1.0)
        expert, pick = StateFeedbackExpert(driver.sim), driver.env.next_subtask()
        for _ in range(250):
            driver.step(expert.act(pick))
        assert driver.sim.held.name == pick.thing
        assert driver.sim.distance_from_rest < 0.005
