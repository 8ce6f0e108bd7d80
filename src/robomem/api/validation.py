"""Scoring a planner that has just been trained."""

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from robomem.agent.agent import Agent
from robomem.api.evaluation import EvaluationOptions, evaluate
from robomem.core.conventions import VALIDATION_SEEDS
from robomem.core.files import write_json
from robomem.core.user_code import GivenCode, UserCode
from robomem.data.dataset import Dataset
from robomem.evaluation.offline import figures, judge, play_recording
from robomem.jobs.progress import track
from robomem.tasks.conditions import Conditions
from robomem.tasks.definition import Task
from robomem.tasks.trust import UntrustedScriptError

SCORES_FILE = "scores.json"
_FORMAT_VERSION = 1
_BOUNDARY_SECONDS = 2.0  # the width of the window for boundary accuracy, as in `robomem score`
_EPISODES, _EPISODES_A_TASK = 40, 10  # the most that are played by default

Episodes = Sequence[tuple[Dataset, int]]


class _OnRecordedTasks(EvaluationOptions):
    recorded: list[Task]

    def chosen_tasks(self) -> Sequence[Task]:
        return self.recorded

    def conditions(self) -> Conditions:
        return self.split


def as_given(code: UserCode) -> Any:
    """A user's part as they gave it, to be given again."""
    return code.value if isinstance(code, GivenCode) else code.name


def validate(
    parts: Mapping[str, Any], used: Episodes, held_out: Episodes, episodes: int | None, workers: int
) -> None:
    """Write `scores.json`: accuracies on the held-out episodes, and success in the simulator.

    Args:
        parts: The keywords of `Agent` that name the planner.
        used: Every episode that training was given. Those made here tell which tasks to play.
        episodes: How many of each task to play, or None to choose.
    """
    out: Path = parts["planner"]
    task_ids = defaultdict[Dataset, dict[str, None]](dict)
    for dataset, episode in used:
        if dataset.origin and episodes != 0:
            task_ids[dataset][dataset.episode_tasks[episode]] = None
    scores = {"format": _FORMAT_VERSION, "held_out": _offline(parts, held_out)}
    runs = []
    for number, (dataset, ids) in enumerate(task_ids.items(), 1):
        folder = out / ("validation" if number == 1 else f"validation-{number}")
        try:
            runs.append(_closed_loop(parts, dataset, list(ids), episodes, workers, folder))
        except UntrustedScriptError as error:
            print(f"The tasks of {dataset.root} were not played. {error}", file=sys.stderr)
    write_json(out / SCORES_FILE, scores | {"closed_loop": runs})


def _offline(parts: Mapping[str, Any], held_out: Episodes) -> dict[str, Any] | None:
    verdicts = []
    for dataset in dict.fromkeys(dataset for dataset, _ in held_out):
        episodes = [episode for source, episode in held_out if source is dataset]
        with closing(Agent(**parts, control_hz=dataset.fps)) as agent:
            sized = dataset.resized(max(view.image_size or 0 for view in agent.views))
            for episode in track(episodes, "held out", len(episodes)):
                calls = play_recording(agent, sized, episode, (), None).calls
                verdicts.append([*judge(sized[episode], calls, _BOUNDARY_SECONDS * sized.fps / 2)])
    return figures(verdicts) if verdicts else None


def _closed_loop(
    parts: Mapping[str, Any],
    dataset: Dataset,
    ids: Sequence[str],
    episodes: int | None,
    workers: int,
    folder: Path,
) -> dict[str, Any]:
    assert dataset.origin
    ids = ids if episodes else ids[:_EPISODES]
    has_objects = any(not isinstance(part, str | None) for part in _own_parts(parts))
    run = evaluate(
        _OnRecordedTasks(
            **parts,
            recorded=[dataset.origin.task(task) for task in ids],
            split=dataset.origin.conditions,
            seed=VALIDATION_SEEDS.start,
            episodes=episodes or min(_EPISODES_A_TASK, _EPISODES // len(ids)),
            workers=None if has_objects else workers,
            videos=0,
            out=folder,
        )
    )
    return {
        "run": folder.name,
        "episodes": len(run.episodes),
        "tsr": run.tsr,
        "tsr_ci": run.tsr_ci,
        "problems": run.problems,
    }


def _own_parts(parts: Mapping[str, Any]) -> list[Any]:
    return [parts["memory"], *parts["planner_kwargs"].values()]
