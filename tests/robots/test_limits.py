import numpy as np
import pytest
from robots.bench import ROBOT_FILE, BenchRobot, FakeClock

from robomem.robots.robot import GuardedRobot
from robomem.robots.robot_file import RobotFile

ACTIONS = {
    "elbow.pos": {"low": -90, "high": 90, "max_step": 3, "hold": 0},
    "wheel.vel": {"low": -1, "high": 1, "max_step": 0.25, "hold": 0},
}


def guard(robot, elbow):
    robot.elbow = elbow
    robot.connect()
    file = RobotFile.model_validate(ROBOT_FILE | {"actions": ACTIONS})
    guarded = GuardedRobot(robot, file, FakeClock())
    guarded.read()
    return guarded


def test_a_position_goes_to_its_hold_in_steps_and_a_velocity_stops_at_once():
    guarded = guard(robot := BenchRobot(), 4.0)
    for _ in range(2):
        guarded.send(np.array([90, 1]))
    guarded.stop()
    assert robot.sent == [[7, 0.25], [10, 0.5], [7, 0], [4, 0], [1, 0], [0, 0]]


@pytest.mark.parametrize("seed", range(3))
def test_no_position_command_exceeds_max_step(seed):
    random = np.random.default_rng(seed)
    guarded = guard(robot := BenchRobot(), start := random.uniform(-120, 120))
    for _ in range(200):
        guarded.send(None if random.random() < 0.3 else random.normal(0, 200, 2))
    elbows = [start, *(elbow for elbow, _ in robot.sent)]
    assert np.abs(np.diff(elbows)).max() == pytest.approx(3)


def test_a_driver_that_answers_nan_is_never_sent_it():
    class Vague(BenchRobot):
        def send_action(self, action):
            return dict.fromkeys(super().send_action(action), np.nan)

    guarded = guard(robot := Vague(), 80.0)
    guarded.send(np.array([0, 0]))
    guarded.send(np.array([0, 0]))
    assert robot.sent == [[77, 0], [74, 0]]
