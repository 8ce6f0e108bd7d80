"""Train each memory from a LeRobot export of 50 demonstrations a task, and score it with `skills`.

    python benchmarks/learned_memories.py [--studies development other] [--memories gru memer]

Every step resumes. Within a study, the memories share their data, their encoder and their steps.
The scored episodes are kept for `make figures`, as the studies `learned-development` and so on.
"""

import json
import os
import time
from dataclasses import dataclass
from pathlib import Path

import torch
import tyro
from results import keep
from studies import print_table, tsr

import robomem
from robomem.core.conventions import PROMPT_KEY, STATE_KEY
from robomem.core.observations import observation_key
from robomem.data import open_dataset

_EXAMPLES = os.path.relpath(Path(__file__).parents[1] / "examples/learned_memories.py")
_MAIN = ("gru", "memer", "predimem", "none")
_DEVELOPMENT = "4,7,12,25"
_DEMONSTRATIONS, _IMAGE_SIZE = 50, 96


@dataclass(frozen=True)
class Study:
    data: str  # studies that name the same data share it
    tasks: str
    memories: tuple[str, ...]
    pause: float = 2.0  # the longest before a subtask, in seconds
    episodes: int = 20  # that are scored, of each task
    marked: int | None = None  # only so many episodes of each task keep their labels


STUDIES = {
    "development": Study("development", _DEVELOPMENT, _MAIN),
    "other": Study("other", "2,9,18,21", _MAIN),
    "outside": Study(
        "development", "12", (f"{_EXAMPLES}:Latents", f"{_EXAMPLES}:Notes", "memer"), episodes=30
    ),
    "no-pauses": Study("no-pauses", _DEVELOPMENT, ("gru",), pause=0.0, episodes=10),
    "memer-tasks": Study("memer-tasks", "search,scoops,dust", ("gru", "memer"), episodes=10),
    "labelled": Study("development", _DEVELOPMENT, ("gru",), episodes=10, marked=5),
    "families": Study(
        "development",
        _DEVELOPMENT,
        ("fast-weights", "compressed", "retrieval", "subtasks", "uniform"),
        episodes=10,
    ),
}


def main(
    studies: tuple[str, ...] = tuple(STUDIES),
    memories: tuple[str, ...] | None = None,
    out: Path = Path("runs/learned-memories"),
) -> None:
    """Print a table for each study.

    Args:
        studies: Which to run.
        memories: In place of each study's own.
        out: The folder for the data, the planners and their runs.
    """
    torch.set_num_threads(1)
    for name in studies:
        study = STUDIES[name]
        data = _export(study, out)
        if study.marked:
            data = _relabelled(data, study.marked, out / f"{name}-labels")
        rows = [_row(study, data, memory, out / name) for memory in memories or study.memories]
        print(f"{name}: {study.episodes} evaluation episodes of each task")
        print_table(["Memory", *study.tasks.split(","), "All", "Core-minutes", "ms a call"], rows)
        shipped = _call_milliseconds("predimem", None, data)
        print(f"A call of the shipped `predimem` takes {shipped:.1f} ms.\n")


def _export(study: Study, out: Path) -> Path:
    store, export = out / f"{study.data}-store", out / f"{study.data}-lerobot"
    if not (export / "meta/info.json").exists():
        tasks = STUDIES[study.data].tasks
        robomem.generate(
            tasks=tasks, episodes=_DEMONSTRATIONS, pause=study.pause, workers=1, out=store
        )
        robomem.export(store, format="lerobot", image_size=_IMAGE_SIZE, workers=1, out=export)
    return export


def _relabelled(export: Path, marked: int, out: Path) -> Path:
    """The first episodes stand for a person's marks, and `robomem label` labels the others."""
    truth = open_dataset(export)
    marks = {
        episode: {segment.start: segment.label for segment in truth[episode].segments}
        for episode in truth.select(episodes=marked)
    }
    robomem.label(export, out=out, marks=marks, relabel=True, page=False)
    return out


def _row(study: Study, data: Path, memory: str, out: Path) -> list[object]:
    """Core-minutes include the encoder only for the memory that was trained first."""
    name = memory.rpartition(":")[2]
    planner, timing = out / name, out / f"{name}-minutes.json"
    if not timing.exists():
        start = sum(os.times()[:4])
        changes = {"validation_episodes": 0}
        options = {"tasks": study.tasks, "changes": changes, "cache": out.parent / "cache"}
        robomem.train_planner(data, memory=memory, out=planner, workers=1, **options)
        timing.write_text(json.dumps((sum(os.times()[:4]) - start) / 60))
    run = robomem.evaluate(
        planner=planner,
        memory=memory,
        tasks=study.tasks,
        episodes=study.episodes,
        videos=0,
        out=out / f"{name}-eval",
    )
    keep(f"learned-{out.name}/{name.lower()}", run.path)
    summary = json.loads((run.path / "summary.json").read_text())
    by_task = [tsr(summary["by_task"][task]) for task in study.tasks.split(",")]
    call = _call_milliseconds(planner, memory, data)
    minutes = json.loads(timing.read_text())
    return [f"`{name}`", *by_task, tsr(summary), f"{minutes:.1f}", f"{call:.1f}"]


def _call_milliseconds(planner: Path | str, memory: str | None, data: Path) -> float:
    """The processor's time for a call along one episode, with the encoding of its two frames."""
    dataset, agent = open_dataset(data), robomem.Agent(planner=planner, memory=memory)
    episode, stride = dataset[0], round(dataset.fps / 2)
    images = dataset.views(0, dataset.cameras, range(0, len(episode), stride))
    agent.reset()
    start = time.process_time()
    for step, state in enumerate(episode.states):
        seen = {observation_key(camera): views[step // stride] for camera, views in images.items()}
        agent.plan(seen | {STATE_KEY: state, PROMPT_KEY: episode.instruction})
    return 1000 * (time.process_time() - start) / (len(episode) / dataset.fps)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
