import numpy as np
import pytest
from driving import driving

from robomem.skills.expert import StateFeedbackExpert


@pytest.mark.parametrize("task", ["2", "12", "22"])
def test_a_task_is_solved_under_pushes_with_no_memory_of_the_step_before(task):
    random = np.random.default_rng(0)
    with driving(task) as driver:
        env = driver.env
        while not driver.ending:
            action = StateFeedbackExpert(env.sim).act(env.next_subtask())
            driver.step(action + np.append(random.normal(0, 0.1, 6), 0))
    assert driver.ending["outcome"] == "success"


def test_fingers_that_closed_on_nothing_open_and_try_again():
    with driving("25") as driver:
        driver.wait(15, grip=1.0)
        expert, pick = StateFeedbackExpert(driver.sim), driver.env.next_subtask()
        for _ in range(250):
            driver.step(expert.act(pick))
        assert driver.sim.held.name == pick.thing
        assert driver.sim.distance_from_rest < 0.005
