import subprocess
import sys
import threading

import numpy as np
import pytest
from robots.bench import ROBOT_FILE, SHEET, BenchRobot, Eager, FakeClock

from robomem.agent.agent import Hold
from robomem.agent.settings.agent_settings import parse_agent
from robomem.core.errors import InputError
from robomem.evaluation.sheets import Sheet
from robomem.robots.assembly import live_agent
from robomem.robots.marks import Marks
from robomem.robots.robot import GuardedRobot
from robomem.robots.robot_file import RobotFile
from robomem.robots.trial import LiveTrial

FILE = RobotFile.model_validate(ROBOT_FILE)


class Bystander:
    def watch(self, marks, status):
        pass

    def review(self, marks):
        pass


class Planner:
    """Gives its replies, and then hangs."""

    cameras = ("scene",)

    def __init__(self, replies):
        self.replies, self.released = list(replies), threading.Event()

    def plan(self, observation):
        if not self.replies:
            self.released.wait()
        return self.replies.pop(0) if self.replies else None


def play(tmp_path, robot, policy, seconds=1.0, planner=None, clock=None, marker=None, file=FILE):
    clock = clock or FakeClock()
    guarded = GuardedRobot(robot, file, clock)
    parts = {"planner": planner, "executor": policy} if planner else {"policy": policy}
    live = live_agent(parse_agent(**parts), guarded, clock)
    marks = Marks(Sheet.model_validate(SHEET | {"seconds": seconds}), 0)
    with guarded.connected():
        return LiveTrial(guarded, live, marker or Bystander(), marks, clock).run(tmp_path)


def moves(robot):
    return [action for action in robot.sent if action[1]]


def test_actions_keep_to_their_limits_and_the_last_one_is_a_hold(tmp_path):
    robot, policy = BenchRobot(), Eager()
    result = play(tmp_path, robot, policy)
    assert moves(robot)[:5] == [[5, 1], [7, 1], [9, 1], [10, 1], [10, 1]]
    assert robot.sent[-1] == [10, 0]
    assert not robot.is_connected
    assert result.clipped_actions == len(moves(robot))
    assert (result.outcome, result.steps) == ("timeout", pytest.approx(31, abs=1))
    assert set(policy.seen[0]) == {"observation/image", "observation/state", "prompt"}
    np.testing.assert_array_equal(np.load(tmp_path / "steps.npz")["actions"], robot.sent[:-1])


def test_an_arm_outside_its_range_comes_in_slowly(tmp_path):
    robot = BenchRobot()
    robot.elbow = 15.0
    play(tmp_path, robot, Eager())
    assert [elbow for elbow, _ in moves(robot)[:4]] == [13, 11, 10, 10]


@pytest.mark.parametrize("fault", ["slow", "timeout", "nan", "frozen"])
def test_a_stale_observation_holds_the_robot_until_it_is_fresh(tmp_path, fault):
    clock, faulty = FakeClock(), range(10, 20)

    class Faulty(BenchRobot):
        def get_observation(self):
            seen = super().get_observation()
            if self.readings not in faulty:
                return seen
            if fault == "timeout":
                raise TimeoutError
            clock.time += 0.3 * (fault == "slow")
            changes = {"nan": {"elbow.pos": np.nan}, "frozen": {"front": 0 * seen["front"]}}
            return seen | changes.get(fault, {})

    robot, file = Faulty(), FILE.model_copy(update={"frozen_after": 0.11})
    result = play(tmp_path, robot, Eager(), 5, clock=clock, file=file)
    held = 6 if fault == "frozen" else 10
    assert result.holds[Hold.STALE] == held
    assert robot.sent[19 - held : 19] == [[robot.sent[18 - held][0], 0]] * held
    assert any(wheel for _, wheel in robot.sent[19:])
    assert result.late_steps == 10 * (fault == "slow")


def test_a_silent_planner_holds_the_robot_and_does_not_stop_the_clock(tmp_path):
    robot, policy, planner = BenchRobot(), Eager(), Planner(["lift the cup"])
    file = FILE.model_copy(update={"planner_timeout": 2})
    result = play(tmp_path, robot, policy, 4, planner, file=file)
    planner.released.set()
    assert {seen["prompt"] for seen in policy.seen} == {"lift the cup"}
    assert result.holds[Hold.PLANNER] == pytest.approx(60, abs=2)
    assert robot.sent[-30:] == [[10, 0]] * 30


def test_a_hung_policy_holds_the_robot(tmp_path):
    released = threading.Event()

    class Hung:
        def act(self, observation):
            released.wait()

    robot = BenchRobot()
    result = play(tmp_path, robot, Hung(), 0.3)
    released.set()
    assert result.holds == {Hold.POLICY: result.steps}
    assert robot.sent == [[3, 0]] * (result.steps + 1)


def test_a_hung_part_does_not_delay_the_exit():
    script = "import time, robomem.agent.clock as c; c.PartThread('hung').submit(time.sleep, 600)"
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 0


@pytest.mark.parametrize(("answer", "cause"), [([np.nan, 0], "NaN"), ([1, 2, 3], "shape")])
def test_a_bad_action_never_reaches_the_robot(tmp_path, answer, cause):
    class Bad(Eager):
        def act(self, observation):
            return answer if self.seen else super().act(observation)

    robot = BenchRobot()
    result = play(tmp_path, robot, Bad())
    assert result.outcome == "error" and cause in result.reason
    assert len(moves(robot)) == 4 and robot.sent[-1] == [10, 0]


def test_a_new_request_reaches_the_next_chunk_and_a_stopped_trial_fails(tmp_path):
    class Impatient(Bystander):
        def watch(self, marks, status):
            if len(moves(robot)) == 1:
                marks.request, marks.done = 1, [0, 1]
            elif len(moves(robot)) == 5:
                raise KeyboardInterrupt

    robot, policy = BenchRobot(), Eager()
    result = play(tmp_path, robot, policy, marker=Impatient())
    assert [seen["prompt"] for seen in policy.seen] == ["Up", "Down"]
    assert (result.outcome, result.success, robot.sent[-1]) == ("stopped", False, [10, 0])


def test_an_adapter_observes_every_step_before_it_is_asked(tmp_path):
    calls = []

    class Adapter:
        def observe(self, obs, prompt, resize_size):
            calls.append(obs["observation/image"].shape)

        def infer_actions(self, obs, prompt, resize_size):
            calls.append("infer")
            return np.ones((20, 2))

    robot = BenchRobot()
    play(tmp_path, robot, Adapter())
    assert calls[:2] == [(256, 256, 3), "infer"]
    assert calls.count("infer") == -(-len(moves(robot)) // 10)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cameras": {"scene": "frnt"}}, "Did you mean 'front'"),
        ({"state": ["knee.pos"]}, "Choose from: elbow.pos"),
        ({"sensors": {"force": ["fx"]}}, "Unknown reading of the robot 'fx'"),
    ],
)
def test_names_are_checked_before_connecting(change, message):
    with pytest.raises(InputError, match=message):
        GuardedRobot(BenchRobot(), RobotFile.model_validate(ROBOT_FILE | change), FakeClock())


def test_a_position_that_is_not_measured_needs_a_hold():
    robot = BenchRobot()
    robot.action_features = {"lift.pos": float}
    file = RobotFile.model_validate(ROBOT_FILE | {"actions": {"lift.pos": {"low": 0, "high": 1}}})
    with pytest.raises(InputError, match="cannot be held"):
        GuardedRobot(robot, file, FakeClock())


def test_a_slow_robots_recording_and_frames_keep_the_true_time(tmp_path):
    clock, frames = FakeClock(), []

    class Slow(BenchRobot):
        """It manages 10 of its 30 steps a second, and its joint tells the time."""

        def get_observation(self):
            clock.time += 0.1
            return super().get_observation() | {"elbow.pos": clock.time}

    class Diary:
        reset, recall, add = frames.clear, staticmethod(lambda prompt: []), frames.append

    planner = Planner(["lift the cup"] * 9)
    guarded = GuardedRobot(Slow(), FILE, clock)
    agent = live_agent(parse_agent(planner=planner, executor=Eager, memory=Diary()), guarded, clock)
    marks = Marks(Sheet.model_validate(SHEET | {"seconds": 4}), 0)
    with guarded.connected():
        trial = LiveTrial(guarded, agent, Bystander(), marks, clock)
        assert trial.run(tmp_path).measured_fps == 10
    steps = np.load(tmp_path / "steps.npz")
    np.testing.assert_allclose(steps["times"], steps["states"][:, 0] - 0.1, atol=1e-5)
    assert [frame.seconds for frame in frames[:4]] == [0, 0.5, 1, 1.5]
    assert [frame.state[0] for frame in frames[:4]] == pytest.approx([0.1, 0.6, 1.1, 1.6])
    assert (trial.calls[1].step, trial.calls[1].window[-2:]) == (10, [5, 10])
