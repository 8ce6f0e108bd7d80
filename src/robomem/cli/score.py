"""`robomem score`."""

import json as json_format
from pathlib import Path
from typing import Annotated, Any

import tyro

from robomem.api.scoring import score_planner
from robomem.cli.common import Json, json_object, memory_option, new_table, print_table
from robomem.core.errors import InputError, RobomemError

_COLUMNS = {
    "calls": "Calls",
    "bad_replies": "Bad\nreplies",
    "trajectory_accuracy": "Trajectory\n%",
    "boundary_accuracy": "Boundary\n%",
    "decision_accuracy": "Decision\n%",
    "mean_frames": "Frames\nshown",
    "mean_call_ms": "ms a\ncall",
}


def main(
    source: tyro.conf.Positional[Path],
    *,
    planner: str | None = None,
    policy: str | None = None,
    memory: str | None = None,
    planner_kwargs: Json = "{}",
    planner_hz: float | None = None,
    tasks: str | None = None,
    episodes: int | None = None,
    boundary: Annotated[float, tyro.conf.arg(metavar="SECONDS")] = 2.0,
    horizon: Annotated[int, tyro.conf.arg(metavar="FRAMES")] = 0,
    instruction: str | None = None,
    out: Path | None = None,
    json: bool = False,
) -> None:
    """Score a planner's subtasks on recorded episodes. Give it some that it was not trained on.

    Args:
        source: A robomem store, a LeRobot dataset, or a folder of RoboMemArena HDF5 files.
        planner: A learned planner or your own, as in `robomem eval`.
        policy: Another name for --planner.
        memory: The planner's memory, as in `robomem eval`.
        planner_kwargs: Arguments for your planner's factory.
        planner_hz: How often the planner is called. If left out, once a second.
        tasks: Task ids, such as 4,7. By default, all.
        episodes: The most episodes to take of each task. By default, all.
        boundary: The width of the window, centred on each change of subtask, for boundary accuracy.
        horizon: Judge each reply by the label this many frames of memory later. MemER's is 2.
        instruction: The prompt to give in place of each episode's own.
        out: A folder in which to keep every call, so that the same command resumes.
        json: Print JSON in place of a table.
    """
    if (planner is None) == (policy is None):
        raise InputError("Give either --planner or --policy.")
    scores = score_planner(
        source,
        planner or policy,
        memory=memory_option(memory),
        planner_kwargs=json_object("--planner-kwargs", planner_kwargs),
        planner_hz=planner_hz,
        tasks=tasks or None,
        episodes=episodes,
        boundary=boundary,
        horizon=horizon,
        instruction=instruction,
        out=out,
    )
    if json:
        print(json_format.dumps(scores, indent=2))
    else:
        _print(scores, scores["by_task"], boundary)
    if scores["bad_replies"] == scores["calls"] > 0:
        raise RobomemError(f"None of the planner's {scores['calls']} replies could be read.")


def _print(overall: dict[str, Any], by_task: dict[str, dict[str, Any]], boundary: float) -> None:
    table = new_table("Task", numbers=tuple(_COLUMNS.values()))
    for name, row in [*by_task.items(), ("All", overall)]:
        table.add_row(
            name, *("-" if row[key] is None else str(round(row[key], 1)) for key in _COLUMNS)
        )
    print_table(table)
    print(
        f"{overall['episodes']} episodes, with {overall['decisions']} memory decisions. Boundary "
        f"accuracy is over {boundary:g} s centred on each change of subtask."
    )
    if overall["calls"]:
        print(f"Always saying the commonest label would score {overall['commonest_label']:.1f}%.")
