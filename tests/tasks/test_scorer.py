"""Attempts to cheat the scorer, made with the real arm."""

import math

import numpy as np
import pytest
from driving import driving

from robomem.sim.geometry import UP, rotation_by

SAUCE = "tomato sauce"
PICK, POUR, PUT_AWAY = f"pick {SAUCE}", f"pour {SAUCE} over frypan", f"place {SAUCE} in drainer"


def verdict(driver):
    return driver.env.scorer.outcome, driver.env.scorer.stages_done


def tip_and_return(driver, position, axis=(1, 0, 0)):
    driver.move(position)
    driver.move(position, rotation_by(math.radians(85) * np.array(axis)) @ driver.sim.arm.rotation)
    driver.wait(10)
    driver.move(position)


@pytest.mark.parametrize(
    ("pours", "outcome", "stages"),
    [(1, "wrong_choice", 1), (2, "success", 3), (3, "wrong_choice", 2)],
)
def test_only_the_stated_count_of_pours_passes(pours, outcome, stages):
    with driving("7", count="twice") as driver:
        driver.do(PICK, *[POUR, "rest"] * pours, PUT_AWAY)
        assert verdict(driver) == (outcome, stages)


def test_what_is_not_a_pour_does_not_count():
    with driving("7", count="once") as driver:
        over = driver.sim.sites["frypan"].top + 0.2 * UP
        tip_and_return(driver, over)  # an empty hand
        driver.do(PICK)
        tip_and_return(driver, over, axis=(0, 0, 1))  # a twist
        tip_and_return(driver, over - (0, 0.2, 0))  # beside the pan
        assert verdict(driver) == (None, 0)
        driver.move(driver.sim.arm.rest_position)
        driver.wait(20)
        tip_and_return(driver, over, axis=(0, -1, 0))  # unlike the oracle's pour, but a pour
        assert verdict(driver) == (None, 1)


def test_a_pour_counts_only_once_the_bottle_is_upright_again():
    with driving("7", count="once") as driver:
        driver.do(PICK)
        over = driver.sim.sites["frypan"].top + 0.2 * UP
        driver.move(over)
        driver.move(over, rotation_by([1.5, 0, 0]) @ driver.sim.arm.rotation)
        driver.wait(40)
        assert verdict(driver) == (None, 0)
        driver.move(over)
        assert verdict(driver) == (None, 1)


def test_a_held_item_is_not_placed_until_it_is_let_go():
    with driving("8") as driver:
        driver.do("pick chocolate pudding")
        floor = driver.sim.sites["frypan"].floor
        driver.move(floor + 0.2 * UP)
        driver.move(floor + 0.024 * UP)
        driver.wait(20)
        assert driver.sim.sites["frypan"].holds(driver.sim.items["chocolate pudding"])
        assert verdict(driver) == (None, 0)
        driver.wait(20, grip=-1)
        assert verdict(driver) == (None, 1)


@pytest.mark.parametrize(
    ("task", "hidden", "height"),
    [("12", {"drawer": "top drawer"}, 0.32), ("20", {"microwave": "right microwave"}, 0.31)],
)
def test_an_item_on_top_of_a_container_is_not_in_it(task, hidden, height):
    with driving(task, **hidden) as driver:
        (container,) = hidden.values()
        driver.do(f"open {container}", "pick cookies")
        driver.teleport("cookies", (-0.08, 0.46, 0.41 + height))
        driver.wait(30, grip=-1)
        assert driver.sim.items["cookies"].position[2] > 0.41 + 0.26
        assert verdict(driver) == (None, 1)
        assert str(driver.env.next_subtask()) == "pick cookies"


def test_an_item_on_the_open_door_is_not_in_the_microwave():
    with driving("20", microwave="right microwave") as driver:
        driver.do("open right microwave", "pick cookies")
        driver.teleport("cookies", (-0.1, 0.34, 0.48))
        driver.wait(30, grip=-1)
        assert verdict(driver) == (None, 1)


@pytest.mark.parametrize(
    ("task", "hidden", "subtasks", "stages", "reason"),
    [
        ("4", {"occupied": "bottom drawer"}, ["open bottom drawer"], 0, "Began 'open bottom"),
        ("12", {"drawer": "top drawer"}, ["open top drawer", "close top drawer"], 1, "'close top"),
        ("25", {}, ["pick cream cheese"], 0, "'pick butter' was due"),
        (
            "25",
            {"butter.from": "left plate"},
            ["pick butter", "place butter on left plate"],
            0,
            "left",
        ),
        (
            "2",
            {"basket": "left basket"},
            ["pick butter", "place butter in right basket"],
            0,
            "right",
        ),
        (
            "12",
            {"drawer": "top drawer"},
            [
                "open top drawer",
                "pick cookies",
                "place cookies in top drawer",
                "pick chocolate pudding",
            ],
            2,
            "'close top drawer' was due",
        ),
    ],
)
def test_shortcuts_and_wrong_choices_end_the_episode(task, hidden, subtasks, stages, reason):
    with driving(task, **hidden) as driver:
        driver.do(*subtasks)
        assert verdict(driver) == ("wrong_choice", stages)
        assert reason in driver.ending["reason"]


def test_a_wrong_drawer_ends_the_episode_before_its_contents_show():
    with driving("4", occupied="middle drawer") as driver:
        driver.do("open middle drawer")
        sim = driver.sim
        sim.cameras.show(sim.snapshot())
        for camera in ("scene", "wrist"):
            bodies = sim.model.geom_bodyid[sim.cameras.geoms_and_depth(camera, 256)[0]]
            assert sim.items["cream cheese"].body not in bodies
        assert verdict(driver) == ("wrong_choice", 0)


@pytest.mark.parametrize(
    ("basket", "outcome"), [("left basket", None), ("right basket", "wrong_choice")]
)
def test_peeking_into_another_basket_is_a_wrong_choice(basket, outcome):
    with driving("2", basket="left basket") as driver:
        driver.do("pick butter", "place butter in left basket")
        above = driver.sim.sites[basket].top + np.array([-0.05, 0, 0.1])
        driver.move([-0.04, above[1], above[2]])
        driver.move(above)
        assert verdict(driver) == (outcome, 1)


def test_a_memory_decision_needs_a_second_at_rest():
    with driving("7", count="twice") as driver:
        driver.do(PICK, POUR)
        tip_and_return(driver, driver.sim.sites["frypan"].top + 0.2 * UP)
        assert verdict(driver) == ("no_rest", 1)


def test_a_rest_anywhere_within_ten_centimetres_will_do():
    with driving("7", count="twice") as driver:
        driver.do(PICK, POUR)
        driver.move(driver.sim.arm.rest_position + np.array([0.05, 0.05, 0.05]))
        driver.wait(20)
        tip_and_return(driver, driver.sim.sites["frypan"].top + 0.2 * UP)
        assert verdict(driver) == (None, 2)


def test_an_item_may_be_put_down_on_the_table_and_picked_up_again():
    with driving("25") as driver:
        driver.do("pick butter")
        driver.move((0.0, 0.0, 0.44))
        driver.wait(15, grip=-1)
        driver.move(driver.sim.arm.rest_position)
        assert driver.do("wait").follow_oracle().ending["outcome"] == "success"


def test_the_final_state_must_still_hold():
    with driving("25") as driver:
        driver.follow_oracle(until_position=3)
        driver.teleport("butter", (0.25, 0.0, 0.43))
        ending = driver.follow_oracle().ending
        assert (ending["outcome"], ending["stages_done"]) == ("undone", 2)
        assert "butter is no longer on" in ending["reason"]


def test_the_lamp_stays_lit_until_the_first_item_lands():
    with driving("12", drawer="middle drawer") as driver:
        driver.follow_oracle(until_position=2)
        assert [name for name, lit in driver.sim.lamps.items() if lit] == ["middle drawer"]
        driver.follow_oracle(until_position=3)
        assert not any(driver.sim.lamps.values())


@pytest.mark.parametrize(("task", "door"), [("12", "top drawer"), ("20", "left microwave")])
def test_a_door_closes_by_itself_over_the_last_stretch(task, door):
    with driving(task) as driver:
        site = driver.sim.sites[door]
        shut = site.openness
        driver.sim.data.joint(door).qpos = 0.04 * site.place.door.travel
        driver.wait(20)
        assert site.openness == pytest.approx(shut, abs=1e-5)


def test_a_door_knocked_open_earns_its_stage_only_with_the_next():
    with driving("20", microwave="right microwave") as driver:
        driver.sim.data.joint("right microwave").qpos[0] = 1.0  # as after a bump: it falls open
        driver.wait(40)
        assert verdict(driver) == (None, 0)
        driver.do("pick cookies", "place cookies in right microwave")
        assert verdict(driver) == (None, 2)
