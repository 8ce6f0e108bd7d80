"""The trials of a run on a robot, each saved as it ends."""

import shutil
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

from robomem.agent.agent import Agent
from robomem.agent.clock import Clock
from robomem.core.errors import InputError
from robomem.evaluation.results import Run
from robomem.evaluation.traces import Trace, trace_path
from robomem.jobs.folder import OutputFolder
from robomem.robots.marks import Marker, Marks
from robomem.robots.recording import trial_folder
from robomem.robots.robot import GuardedRobot
from robomem.robots.simulated_robot import SimulatedRobot
from robomem.robots.trial import LiveTrial
from robomem.tasks.definition import Task
from robomem.tasks.env import TaskEnv

_ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGBREAK")  # no system has all three


def run_trials(
    run: Run,
    robot: GuardedRobot,
    agent: Agent,
    marker: Marker,
    clock: Clock,
    tasks: Mapping[str, Task],
) -> None:
    """Play the trials that a claimed run lacks. An error ends the run: someone must look first."""
    assert run.settings.robot
    subtasks = {name: _subtasks_of(task) for name, task in tasks.items() if agent.planning}
    with _signals_as_interrupts(), robot.connected():
        for task, number in run.missing:
            marks = Marks(run.settings.robot.sheets[task], number)
            if isinstance(robot.robot, SimulatedRobot):
                robot.robot.set_up(task, number)
            marker.prepare(marks)
            folder = trial_folder(run.path, task, number)
            shutil.rmtree(folder, ignore_errors=True)  # what a kill left of this trial
            trial = LiveTrial(robot, agent, marker, marks, clock, subtasks.get(task, ()))
            result = trial.run(folder)
            run.video_path(result).unlink(missing_ok=True)
            if agent.planning and agent.planning.has_own_rate:
                Trace(calls=trial.calls).save(trace_path(run, result))
            OutputFolder(run.path).append(result.model_dump(mode="json"))
            if result.outcome == "stopped":
                raise KeyboardInterrupt
            if result.is_error:
                return


def _subtasks_of(task: Task) -> tuple[str, ...]:
    with closing(TaskEnv(task, cameras=False)) as env:
        return env.subtasks


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """Make a kill or a lost connection stop the robot as cleanly as Ctrl-C."""
    if threading.current_thread() is not threading.main_thread():
        raise InputError("Run a robot from the main thread: no other is told of Ctrl-C or a kill.")
    numbers = [number for number in signal.Signals if number.name in _ENDING_SIGNALS]
    saved = [signal.signal(number, signal.default_int_handler) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, saved, strict=True):
            signal.signal(number, handler)
