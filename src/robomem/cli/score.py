"""`robomem score`."""

import json as json_format
import math
from contextlib import closing
from pathlib import Path
from typing import Annotated

import tyro

from robomem.cli.common import new_table, print_table
from robomem.cli.dataset_options import split_names
from robomem.core.errors import InputError
from robomem.data.formats import open_dataset
from robomem.evaluation.offline import score_offline
from robomem.models.checkpoint import checkpoint_folder, read_description
from robomem.policies.loop import DualLoop
from robomem.policies.spec import PLANNER_HZ

_HEADINGS = ("Episodes", "Calls", "Trajectory %", "Boundary %", "Frames shown", "ms a call")


def main(
    source: tyro.conf.Positional[Path],
    *,
    policy: str,
    tasks: str = "",
    episodes: int | None = None,
    boundary: Annotated[float, tyro.conf.arg(metavar="SECONDS")] = 2.0,
    planner_hz: float = PLANNER_HZ,
    json: bool = False,
) -> None:
    """Score a planner's subtasks on recorded episodes. Give it some that it was not trained on.

    Args:
        source: A robomem store, a LeRobot v3 dataset, or a folder of RoboMemArena HDF5 files.
        policy: A shipped planner, such as predimem, or a checkpoint folder.
        tasks: Task ids, such as 4,7. By default, all.
        episodes: The most episodes to take of each task. By default, all.
        boundary: The width of the window, centred on each change of subtask, for boundary accuracy.
        planner_hz: How often the planner is called.
        json: Print JSON in place of a table.
    """
    if not 0 < boundary < math.inf:
        raise InputError(f"--boundary must be above 0 seconds, not {boundary}.")
    size = read_description(checkpoint_folder(policy)).architecture.image_size
    with closing(open_dataset(source, size)) as dataset:
        indices = dataset.select(split_names(tasks), episodes)
        loop = DualLoop.load(policy, control_hz=dataset.fps, planner_hz=planner_hz)
        overall, by_task = score_offline(loop, dataset, indices, boundary)
    if json:
        settings = {"boundary_seconds": boundary, "planner_hz": planner_hz}
        each = {task: score.figures() for task, score in by_task.items()}
        print(json_format.dumps(overall.figures() | settings | {"by_task": each}, indent=2))
        return
    table = new_table("Task", numbers=_HEADINGS)
    for name, score in [*by_task.items(), ("All", overall)]:
        figures = score.figures().values()
        table.add_row(name, *("-" if value is None else str(round(value, 1)) for value in figures))
    print_table(table)
    print(f"Boundary accuracy is over {boundary:g} s centred on each change of subtask.")
