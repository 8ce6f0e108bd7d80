"""What `robomem score` runs."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from robomem.agent.agent import Agent
from robomem.agent.settings.agent_settings import AgentSettings, parse_agent
from robomem.agent.surroundings import Embodiment, Surroundings
from robomem.agent.views import IMAGE_SIZE
from robomem.api.options import TaskNames, task_names
from robomem.core.errors import InputError
from robomem.data.dataset import Dataset
from robomem.data.formats import open_dataset
from robomem.data.store import Store
from robomem.evaluation.evaluate import require_at_least
from robomem.evaluation.offline import PlayedEpisode, figures, judge, labels_of, play_recording
from robomem.jobs.folder import OutputFolder, claim_folder
from robomem.jobs.progress import track

_FORMAT_VERSION = 1


def score_planner(
    source: Path,
    planner: Any,
    *,
    memory: Any = None,
    planner_kwargs: Mapping[str, Any] | None = None,
    planner_hz: float | None = None,
    tasks: TaskNames | None = None,
    episodes: int | None = None,
    boundary: float = 2.0,
    horizon: int = 0,
    instruction: str | None = None,
    out: Path | None = None,
) -> dict[str, Any]:
    """A planner's accuracy on recorded episodes, overall and under "by_task"."""
    if not 0 < boundary < math.inf:
        raise InputError(f"--boundary must be above 0 seconds, not {boundary}.")
    require_at_least(0, horizon=horizon)
    if instruction is not None and not instruction.strip():
        raise InputError("--instruction is empty. Leave it out to use each episode's own.")
    with ExitStack() as stack:
        dataset = stack.enter_context(closing(open_dataset(source)))
        indices = dataset.select(task_names(tasks), episodes)
        settings = parse_agent(
            planner=planner,
            memory=memory,
            planner_kwargs=planner_kwargs,
            planner_hz=planner_hz,
            robots=_embodiments(dataset),
        )
        if settings.timing is None:
            raise InputError(f"{planner} reads the true state, which a recording does not replay.")
        played, folder = {}, None
        if out:
            saved = _saved_settings(settings, dataset, instruction)
            folder = stack.enter_context(claim_folder(out, "score", saved))
            played = {one.index: one for one in map(PlayedEpisode.model_validate, folder.records())}
        _play_missing(settings, dataset, indices, instruction, played, folder)
        stride, verdicts = max(1, round(dataset.fps / settings.timing.frame_hz)), defaultdict(list)
        for index in indices:
            episode, reach = dataset.episode(index), boundary * dataset.fps / 2
            judged = judge(episode, played[index].calls, reach, horizon * stride)
            verdicts[episode.task].append(list(judged))
    method = {"boundary_seconds": boundary, "planner_hz": settings.timing.planner_hz}
    by_task = {task: figures(judged) for task, judged in verdicts.items()}
    overall = figures([episode for task in verdicts.values() for episode in task])
    return {**overall, **method, "horizon": horizon, "by_task": by_task}


def _embodiments(dataset: Dataset) -> list[Embodiment]:
    suites = dataset.suites if isinstance(dataset, Store) else ["custom"]
    return [
        Embodiment(str(dataset.root), dataset.cameras, 0, 0, dataset.fps, one) for one in suites
    ]


def _saved_settings(
    settings: AgentSettings, dataset: Dataset, instruction: str | None
) -> dict[str, Any]:
    planner, memory = settings.planner, settings.memory
    assert planner and settings.timing
    digest = planner.digest
    if planner.code or (memory and memory.code):
        parts = (
            digest,
            planner.arguments,
            memory and (memory.settings, memory.code and memory.code.digest),
        )
        digest = hashlib.sha256(repr(parts).encode()).hexdigest()
    return {
        "format": _FORMAT_VERSION,
        "dataset": str(dataset.root.resolve()),
        "dataset_episodes": len(dataset),
        "planner_sha256": digest,
        "planner_hz": settings.timing.planner_hz,
        **({"instruction": instruction} if instruction else {}),
    }


def _play_missing(
    settings: AgentSettings,
    dataset: Dataset,
    indices: Sequence[int],
    instruction: str | None,
    played: dict[int, PlayedEpisode],
    folder: OutputFolder | None,
) -> None:
    if not (missing := [index for index in indices if index not in played]):
        return
    agent = Agent.from_settings(settings, Surroundings(dataset.fps, cameras=dataset.cameras))
    size = max((view.image_size or IMAGE_SIZE for view in agent.views), default=IMAGE_SIZE)
    subtasks = labels_of(dataset, indices)
    with closing(agent), closing(open_dataset(dataset.root, size)) as sized:
        for index in track(missing, "score", len(indices), len(indices) - len(missing)):
            played[index] = play_recording(agent, sized, index, subtasks, instruction)
            if folder:
                folder.append(played[index].model_dump())
