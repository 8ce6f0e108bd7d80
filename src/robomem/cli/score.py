"""`robomem score`."""

import json as json_format
from typing import Any

from robomem.api.scoring import ScoreOptions, score_planner
from robomem.cli.common import new_table, print_table
from robomem.core.errors import RobomemError

_COLUMNS = {
    "calls": "Calls",
    "bad_replies": "Bad\nreplies",
    "trajectory_accuracy": "Trajectory\n%",
    "boundary_accuracy": "Boundary\n%",
    "decision_accuracy": "Decision\n%",
    "mean_frames": "Frames\nshown",
    "mean_call_ms": "ms a\ncall",
}


def main(options: ScoreOptions, json: bool = False) -> None:
    """Score a planner's subtasks on recorded episodes. Give it some that it was not trained on.

    Args:
        json: Print JSON in place of a table.
    """
    scores = score_planner(options)
    if json:
        print(json_format.dumps(scores, indent=2))
    else:
        _print(scores, scores["by_task"], options.boundary)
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
    for caveat in overall["caveats"]:
        print(caveat)
    if overall["calls"]:
        print(f"Always saying the commonest label would score {overall['commonest_label']:.1f}%.")
