"""`robomem run`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from robomem.agent.clock import Clock
from robomem.api.options import task_names
from robomem.cli.common import Json, conclude, json_object, memory_option
from robomem.cli.scores import print_scores
from robomem.core.errors import InputError
from robomem.evaluation.evaluate import claim_run, require_at_least
from robomem.evaluation.results import RobotSettings, RunSettings, load_run
from robomem.evaluation.sheets import choose_sheets
from robomem.evaluation.summary import write_summary
from robomem.report.evaluation_report import write_report
from robomem.robots.assembly import assemble, live_agent
from robomem.robots.keyboard import Operator, single_keys
from robomem.robots.marks import Marker, ScorerMarker
from robomem.robots.robot import Robot
from robomem.robots.robot_run import run_trials
from robomem.robots.simulated_robot import SIMULATED, SimulatedRobot
from robomem.robots.trial_dataset import film_trials, write_dataset


def main(
    *,
    robot: str,
    tasks: str,
    out: Path,
    policy: str | None = None,
    planner: str | None = None,
    executor: str | None = None,
    memory: str | None = None,
    trials: int = 10,
    policy_kwargs: Json = "{}",
    planner_kwargs: Json = "{}",
    replan: int | None = None,
    planner_hz: float | None = None,
    videos: int = 6,
    unattended: bool = False,
) -> int:
    """Run a policy on a robot in real time, and mark its trials. The same command resumes.

    Args:
        robot: A robot file, or `simulated`.
        tasks: Task ids, task files or sheet files, such as search,mine.yaml.
        out: The folder for results, recordings and the LeRobot dataset.
        policy: What gives actions: FILE.py:FACTORY, MODULE:FACTORY or ws://HOST:PORT. A learned
            planner will do here too.
        planner: A learned planner or your own, as in `robomem eval`.
        executor: What carries out a planner's subtasks: a checkpoint folder, FILE.py:FACTORY,
            MODULE:FACTORY or ws://HOST:PORT; or, on the simulated robot, skills or flow.
        memory: The planner's memory, as in `robomem eval`.
        trials: Trials of each task.
        policy_kwargs: Keyword arguments for your factory, be it the policy or the executor.
        planner_kwargs: Keyword arguments for your planner's factory.
        replan: How many actions of a chunk to run. If left out: all, or 10 for an adapter.
        planner_hz: How often a planner is called. If left out, once a second.
        videos: How many trials the report shows, failures first.
        unattended: Let the simulated robot's scorer do the marking.
    """
    require_at_least(1, trials=trials)
    require_at_least(0, videos=videos)
    sheets, simulated = choose_sheets(task_names(tasks), trials)
    clock = Clock()
    guarded, parts = assemble(
        robot,
        sheets,
        simulated,
        clock,
        policy=policy,
        planner=planner,
        executor=executor,
        memory=memory_option(memory),
        policy_kwargs=json_object("--policy-kwargs", policy_kwargs),
        planner_kwargs=json_object("--planner-kwargs", planner_kwargs),
        replan=replan,
        planner_hz=planner_hz,
    )
    on_robot = RobotSettings(
        name=getattr(guarded.robot, "name", None) or Path(robot).stem,
        fps=guarded.file.fps,
        marked_by="scorer" if unattended else "operator",
        file=guarded.file.model_dump(mode="json"),
        sheets=sheets,
    )
    settings = RunSettings(policy=parts.record(), episodes=trials, seed=0, tasks={}, robot=on_robot)
    with (
        _marker(guarded.robot, unattended) as marker,
        claim_run(settings, out) as run,
        closing(live_agent(parts, guarded, clock)) as agent,
    ):
        earlier, was_stopped = len(run.results), False
        try:
            if run.missing:
                with _signals_as_interrupts():
                    run_trials(run, guarded, agent, marker, clock, simulated)
        except KeyboardInterrupt:
            was_stopped = True
        run = load_run(out)
        if not run.results:
            raise KeyboardInterrupt
        write_summary(run)
        dataset = write_dataset(run)
        film_trials(run, videos)
        report = write_report([run])
    print_scores([run])
    if dataset:
        print(f"Dataset: {dataset.resolve()}")
    errors = [f"{one.reason}\n{one.traceback}" for one in run.results[earlier:] if one.is_error]
    return max(conclude(report, errors), 130 * was_stopped)


@contextmanager
def _marker(robot: Robot, unattended: bool) -> Iterator[Marker]:
    if unattended:
        if not isinstance(robot, SimulatedRobot):
            raise InputError(f"A real robot needs an operator. --unattended is for {SIMULATED}.")
        yield ScorerMarker(robot)
    elif sys.stdin.isatty():
        with single_keys(sys.stdin.fileno()):
            yield Operator(sys.stdin.fileno())
    else:
        raise InputError("An operator marks the trials, so run this in a terminal.")


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """A kill or a lost connection stops the robot as cleanly as Ctrl-C."""
    numbers = (signal.SIGTERM, signal.SIGHUP)
    saved = [signal.signal(number, signal.default_int_handler) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, saved, strict=True):
            signal.signal(number, handler)
