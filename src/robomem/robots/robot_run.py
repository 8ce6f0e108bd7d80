"""The trials of a run on a robot, each saved as it ends."""

import shutil

from robomem.evaluation.results import Run
from robomem.evaluation.traces import Trace, trace_path
from robomem.jobs.folder import OutputFolder
from robomem.robots.clock import Clock
from robomem.robots.live_policy import LivePolicy
from robomem.robots.marks import Marker, Marks
from robomem.robots.recording import trial_folder
from robomem.robots.robot import GuardedRobot
from robomem.robots.simulated_robot import SimulatedRobot
from robomem.robots.trial import LiveTrial


def run_trials(
    run: Run, robot: GuardedRobot, policy: LivePolicy, marker: Marker, clock: Clock
) -> None:
    """Play the trials that a claimed run lacks. An error ends the run: someone must look first."""
    assert run.settings.robot
    with robot.connected():
        for task, number in run.missing:
            marks = Marks(run.settings.robot.sheets[task], number)
            if isinstance(robot.robot, SimulatedRobot):
                robot.robot.set_up(task, number)
            marker.prepare(marks)
            folder = trial_folder(run.path, task, number)
            shutil.rmtree(folder, ignore_errors=True)  # what a kill left of this trial
            result = LiveTrial(robot, policy, marker, marks, clock).run(folder)
            run.video_path(result).unlink(missing_ok=True)
            if policy.planner:
                trace = Trace(calls=policy.planner.calls, needed=[], decisions=[])
                trace.save(trace_path(run, result))
            OutputFolder(run.path).append(result.model_dump(mode="json"))
            if result.outcome == "stopped":
                raise KeyboardInterrupt
            if result.is_error:
                return
