import numpy as np
import pytest
from robots.bench import BenchRobot, FakeClock

from robomem.core.errors import InputError
from robomem.robots.robot import GuardedRobot
from robomem.robots.robot_file import RobotFile

VALUES = {"low": -9, "high": 9, "max_step": 2, "hold": 1, "fps": 30, "most": 5}
VALUES |= {"stale_after": 0.5, "frozen_after": 2, "planner_timeout": 4}
TEXT = """format: 1
factory: mine.py:make
arguments:
  max_relative_target: {most}
fps: {fps}
cameras:
  scene: front
state: [elbow.pos]
actions:
  elbow.pos:
    low: {low}
    high: {high}
    max_step: {max_step}
    hold: {hold}
  wheel.vel: {{low: -1, high: 1}}
stale_after: {stale_after}
frozen_after: {frozen_after}
planner_timeout: {planner_timeout}
"""


def read(tmp_path, text=TEXT, **changes):
    (path := tmp_path / "robot.yaml").write_text(text.format(**VALUES | changes))
    return RobotFile.read(path)


@pytest.mark.parametrize("setting", [name for name in VALUES if name != "most"])
def test_a_safety_setting_needs_a_number(tmp_path, setting):
    unset = ["", "# to do", "''", "' '", ".nan", "nan", ".inf", "None", "off", "[]", "2,5"]
    for text in unset + ["null", "~"] * (setting != "frozen_after"):
        with pytest.raises(InputError, match=setting):
            read(tmp_path, **{setting: text})


def test_a_blank_argument_would_lift_the_drivers_own_limit(tmp_path):
    with pytest.raises(InputError, match=r"arguments\.max_relative_target: has no value, on line"):
        read(tmp_path, most="")


def test_null_is_taken_where_it_has_a_meaning(tmp_path):
    file = read(tmp_path, frozen_after="null", most="null")
    assert (file.frozen_after, file.arguments) == (None, {"max_relative_target": None})
    assert file.actions["elbow.pos"].max_step == 2


def test_a_measured_velocity_stops_although_the_file_gives_it_no_hold(tmp_path):
    class Rover(BenchRobot):
        observation_features = BenchRobot.observation_features | {"wheel.vel": float}

        def get_observation(self):
            return super().get_observation() | {"wheel.vel": 0.5}

    guarded = GuardedRobot(robot := Rover(), read(tmp_path), FakeClock())
    with guarded.connected():
        guarded.read()
        guarded.send(np.array([1, 0.75]))
        guarded.stop()
    assert [wheel for _, wheel in robot.sent] == [0.75, 0]
    with pytest.raises(InputError, match="range lacks 0"):
        GuardedRobot(robot, read(tmp_path, TEXT.replace("low: -1", "low: 0.5")), FakeClock())


def test_a_sensor_cannot_take_the_place_of_the_state(tmp_path):
    with pytest.raises(InputError, match="observation/state is taken"):
        read(tmp_path, TEXT + "sensors:\n  state: [elbow.pos]\n")
