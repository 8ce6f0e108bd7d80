"""`robomem score`."""

import json as json_format
import math
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated, Any

import tyro

from robomem.cli.common import MEMORY_EXAMPLE, json_object, new_table, print_table
from robomem.cli.dataset_options import split_names
from robomem.core.errors import InputError
from robomem.data.formats import open_dataset
from robomem.data.store import Store, is_store
from robomem.evaluation.offline import PlayedEpisode, figures, judge, play_recording
from robomem.jobs.folder import claim_folder
from robomem.jobs.progress import track
from robomem.models.checkpoint import shipped_for
from robomem.policies.loop import DualLoop, check_timing
from robomem.policies.planner_sources import describe_planner, planner_digest
from robomem.policies.spec import PLANNER_HZ

_FORMAT_VERSION = 1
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
    policy: str,
    tasks: str = "",
    episodes: int | None = None,
    boundary: Annotated[float, tyro.conf.arg(metavar="SECONDS")] = 2.0,
    planner_hz: float = PLANNER_HZ,
    memory: Annotated[str, tyro.conf.arg(metavar="JSON")] = "{}",
    out: Path | None = None,
    json: bool = False,
) -> None:
    """Score a planner's subtasks on recorded episodes. Give it some that it was not trained on.

    Args:
        source: A robomem store, a LeRobot v3 dataset, or a folder of RoboMemArena HDF5 files.
        policy: A shipped planner, a checkpoint folder, a planner's YAML file or hf:MODEL.
        tasks: Task ids, such as 4,7. By default, all.
        episodes: The most episodes to take of each task. By default, all.
        boundary: The width of the window, centred on each change of subtask, for boundary accuracy.
        planner_hz: How often the planner is called.
        memory: Memory settings to use in place of its own, such as {"capacity": 4}.
        out: A folder in which to keep every call, so that the same command resumes.
        json: Print JSON in place of a table.
    """
    if not 0 < boundary < math.inf:
        raise InputError(f"--boundary must be above 0 seconds, not {boundary}.")
    check_timing(planner_hz, 0)
    changes = json_object("--memory", memory, MEMORY_EXAMPLE)
    policy = shipped_for(policy, Store(source).suites) if is_store(source) else policy
    description = describe_planner(policy, changes)
    with ExitStack() as stack:
        dataset = stack.enter_context(closing(open_dataset(source, description.image_size)))
        indices = dataset.select(split_names("--tasks", tasks), episodes)
        for camera in description.cameras:
            dataset.camera(camera)
        played, folder = {}, None
        if out:
            settings = {
                "format": _FORMAT_VERSION,
                "dataset": str(source.resolve()),
                "dataset_episodes": len(dataset),
                "planner_sha256": planner_digest(policy, description),
                "planner_hz": planner_hz,
            }
            folder = stack.enter_context(claim_folder(out, "score", settings))
            played = {one.index: one for one in map(PlayedEpisode.model_validate, folder.records())}
        if missing := [index for index in indices if index not in played]:
            loop = DualLoop.load(policy, changes, control_hz=dataset.fps, planner_hz=planner_hz)
            for index in track(missing, "score", len(indices), len(indices) - len(missing)):
                played[index] = play_recording(loop, dataset, index)
                if folder:
                    folder.append(played[index].model_dump())
        verdicts = defaultdict(list)
        for index in indices:
            episode, reach = dataset.episode(index), boundary * dataset.fps / 2
            verdicts[episode.task].append(list(judge(episode, played[index].calls, reach)))
    overall = figures([episode for task in verdicts.values() for episode in task])
    by_task = {task: figures(judged) for task, judged in verdicts.items()}
    if json:
        method = {"boundary_seconds": boundary, "planner_hz": planner_hz}
        print(json_format.dumps(overall | method | {"by_task": by_task}, indent=2))
    else:
        _print(overall, by_task, boundary)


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
