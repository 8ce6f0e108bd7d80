"""The trials of a run on a robot, each saved as it ends."""

import shutil
import signal
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from robomem.agent.agent import Agent
from robomem.agent.clock import Clock
from robomem.core.errors import InputError
from robomem.core.fingerprint import Identity
from robomem.evaluation.evaluate import ClaimedRun, claim_run
from robomem.evaluation.results import FOLDER_KIND, RunSettings, load_run
from robomem.evaluation.traces import Trace, trace_path
from robomem.jobs.folder import SETTINGS_FILE, OutputFolder
from robomem.robots.marks import Marker, Marks
from robomem.robots.recording import trial_folder
from robomem.robots.robot import GuardedRobot
from robomem.robots.simulated_robot import SimulatedRobot
from robomem.robots.trial import LiveTrial
from robomem.tasks.definition import Task
from robomem.tasks.env import TaskEnv

_ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGBREAK")  # no system has all three


@contextmanager
def claim_trials(
    settings: RunSettings, tasks: Collection[str], out: Path, identity: Identity, anyway: bool
) -> Iterator[ClaimedRun]:
    """`claim_run`, where the sheets of `tasks` may have grown because there are more trials."""
    assert settings.robot
    shortened = settings.robot.model_copy(deep=True)
    if (out / SETTINGS_FILE).exists() and (begun := load_run(out).settings.robot):
        for task in begun.sheets.keys() & tasks:
            del shortened.sheets[task].trials[len(begun.sheets[task].trials) :]
    with claim_run(settings.model_copy(update={"robot": shortened}), out, identity, anyway) as run:
        if shortened != settings.robot:
            folder, robot = OutputFolder(out), settings.robot.model_dump(mode="json")
            folder.save_settings(FOLDER_KIND, folder.settings(FOLDER_KIND) | {"robot": robot})
        yield replace(run, settings=settings)


def run_trials(
    run: ClaimedRun,
    robot: GuardedRobot,
    agent: Agent,
    marker: Marker,
    clock: Clock,
    tasks: Mapping[str, Task],
) -> None:
    """Play the trials that a claimed run lacks. An error ends the run: someone must look first."""
    assert run.settings.robot
    subtasks = {name: _subtasks_of(task) for name, task in tasks.items() if agent.planning}
    # The robot connects first, so that its own connection is not taken for a policy's server.
    with _signals_as_interrupts(), robot.connected(), run.sources.watch_here() as note_sources:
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
            note_sources()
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
