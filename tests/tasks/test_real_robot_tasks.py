"""The suites `memer` and `two-arm`."""

import gymnasium
import numpy as np
import pytest
from driving import driving
from gymnasium.utils.env_checker import check_env

from robomem.cli.main import main
from robomem.data import open_dataset
from robomem.tasks.catalog import select_tasks

TASKS = [*select_tasks("memer"), *select_tasks("two-arm")]
each_task = pytest.mark.parametrize("task", TASKS, ids=lambda task: task.id)


@pytest.mark.filterwarnings("error")
@each_task
def test_gymnasiums_checker_passes(task):
    with gymnasium.make(task.gym_id, image_size=32) as env:
        check_env(env.unwrapped, skip_render_check=True)
        assert env.action_space.shape == (7 * task.arms,)
        assert len(env.reset(seed=0)[0]) == 3 + task.arms


@each_task
def test_the_oracle_solves_it_with_every_arm(task):
    with driving(task) as robot:
        robot.follow_oracle()
        assert robot.ending["outcome"] == "success"
        assert robot.ending["stages_done"] == robot.ending["stages_total"]
        assert set(map(str, robot.env.episode.plan)) <= set(robot.env.subtasks)
        assert all(skills.grasp_log for skills in robot.executor._skills.values())


def searching(first="left bin", second="left bin"):
    return driving("search", **{"first bin": first, "second bin": second, "third bin": "left bin"})


@pytest.mark.parametrize("needless", ["left bin", "right bin"])
def test_a_needless_look_costs_its_point_and_the_search_goes_on(needless):
    with searching(first="middle bin") as robot:
        robot.do("look in left bin", "rest", "look in middle bin", "rest")
        robot.do(f"look in {needless}", "rest")
        assert not robot.ending
        ending = robot.follow_oracle().ending
    assert (ending["outcome"], ending["stages_done"]) == ("lost_points", 5)
    assert (ending["retrieved"], ending["optimal_path"]) == (3, 2)


def test_unseen_bins_may_be_searched_in_any_order_and_the_request_moves_on():
    with searching() as robot:
        prompts = robot.env.episode.prompts
        assert robot.env.prompt == prompts[0]
        assert robot.do("look in right bin", "rest").follow_oracle().ending["is_success"]
        assert robot.env.prompt == prompts[2] != prompts[0]


@pytest.mark.parametrize(("dips", "wrong"), [(1, 2), (2, 1), (3, 2)])
def test_wrong_scoops_are_counted_and_an_empty_one_is_not(dips, wrong):
    hidden = {"peanuts": "one scoop", "jelly beans": "one scoop", "empty dips": "1"}
    with driving("scoops", **hidden, **{"bowl.peanuts": "green bowl"}) as robot:
        robot.do("pick scoop", *["scoop peanuts into green bowl", "rest"] * dips)
        ending = robot.do("place scoop on mat").ending
    assert (ending["outcome"], ending["wrong_scoops"]) == ("lost_points", wrong)


def test_dusting_twice_and_swapping_the_items_each_cost_their_points():
    with driving("dust") as robot:
        plan = [str(step) for step in robot.env.episode.plan]
        bottom, top = plan[0].removeprefix("pick "), plan[2].removeprefix("pick ")
        robot.do(*plan[:9], "dust top shelf", "rest", "place duster on mat")
        robot.do(f"pick {bottom}", f"place {bottom} on top shelf")
        ending = robot.do(f"pick {top}", f"place {top} on bottom shelf").ending
    points = [ending[name] for name in ("dust_bottom", "dust_top", "replace_bottom", "replace_top")]
    assert (ending["outcome"], points) == ("lost_points", [1, 0, 0, 0])


@pytest.mark.parametrize("seed", [50, 51, 52])
def test_the_shuffle_topples_no_cup_and_a_wrong_cup_ends_the_game(seed):
    with driving("shell", seed) as robot:
        while (due := robot.env.next_subtask()).verb == "wait":
            robot.step(np.zeros(14))
            assert max(item.tilt for item in robot.sim.items.values()) < 0.1
        assert robot.sim.sites[due.target].holds(robot.sim.items["ruby"])
        wrong = "left spot" if due.target == "middle spot" else "middle spot"
        assert robot.do(f"pick cup from {wrong}").ending["outcome"] == "wrong_choice"


def test_demonstrations_keep_requests_events_and_recoveries(tmp_path):
    store, exported = tmp_path / "store", tmp_path / "lerobot"
    options = ["--tasks", "search", "--episodes", "1", "--recoveries", "1", "--workers", "1"]
    assert main(["generate", *options, "--out", str(store)]) == 0
    (search,) = open_dataset(store)
    assert [one.success for one in search.grasps] == [False, True] * 3
    options = ["--format", "lerobot", "--image-size", "16", "--codec", "h264", "--workers", "1"]
    assert main(["export", str(store), *options, "--out", str(exported)]) == 0
    assert len(search.requests) == 2
    assert open_dataset(exported).episode(0).requests == search.requests

    options = ["--tasks", "shell", "--episodes", "1", "--workers", "1"]
    assert main(["generate", *options, "--out", str(tmp_path / "shell")]) == 0
    (shell,) = open_dataset(tmp_path / "shell")
    assert len(shell.events) == 4 and set(shell.events) <= set(shell.keyframes)
    assert shell.actions.shape[1] == 14
