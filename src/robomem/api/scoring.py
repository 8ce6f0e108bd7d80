"""What `robomem score` runs."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import Annotated, Any

from pydantic import NonNegativeInt, PositiveFloat

from robomem.agent.agent import Agent
from robomem.agent.settings.agent_settings import AgentSettings, parse_agent
from robomem.agent.settings.options import SKILLS_OPTIONS, AgentOptions, Part
from robomem.agent.surroundings import Embodiment, Surroundings
from robomem.agent.views import IMAGE_SIZE
from robomem.api.options import Tasks
from robomem.core.errors import InputError
from robomem.core.options import Count, Flag, UserPath, keywords
from robomem.data.dataset import Dataset
from robomem.data.formats import open_dataset
from robomem.data.store import Store
from robomem.evaluation.offline import PlayedEpisode, figures, judge, labels_of, play_recording
from robomem.jobs.folder import OutputFolder, claim_folder
from robomem.jobs.progress import track

_FORMAT_VERSION = 1


class ScoreOptions(AgentOptions):
    omitted = ("executor", "policy_kwargs", "planner_delay", "replan", *SKILLS_OPTIONS)

    source: Annotated[UserPath, Flag(is_positional=True)]
    """A robomem store, a LeRobot dataset, or a folder of RoboMemArena HDF5 files."""
    policy: Part = None
    """Another name for `planner`."""
    tasks: Tasks = None
    """Task ids, such as `4,7`. By default, all."""
    episodes: Count | None = None
    """The most episodes to take of each task. By default, all."""
    boundary: Annotated[PositiveFloat, Flag("SECONDS")] = 2.0
    """The width of the window, centred on each change of subtask, for boundary accuracy."""
    horizon: Annotated[NonNegativeInt, Flag("FRAMES")] = 0
    """Judge each reply by the label this many frames of memory later. MemER's is 2."""
    instruction: str | None = None
    """The prompt to give in place of each episode's own."""
    out: UserPath | None = None
    """A folder in which to keep every call, so that the same command resumes."""


@keywords("source", "planner")
def score_planner(options: ScoreOptions) -> dict[str, Any]:
    """A planner's accuracy on recorded episodes, overall and under "by_task"."""
    instruction, boundary, horizon = options.instruction, options.boundary, options.horizon
    if (options.planner is None) == (options.policy is None):
        raise InputError("Give either --planner or --policy.")
    if instruction is not None and not instruction.strip():
        raise InputError("--instruction is empty. Leave it out to use each episode's own.")
    planner = options.policy if options.planner is None else options.planner
    with ExitStack() as stack:
        dataset = stack.enter_context(closing(open_dataset(options.source)))
        indices = dataset.select(options.tasks or [], options.episodes)
        as_planner = options.model_copy(update={"policy": None, "planner": planner})
        settings = parse_agent(as_planner, robots=_embodiments(dataset))
        if settings.timing is None:
            raise InputError(f"{planner} reads the true state, which a recording does not replay.")
        played, folder = {}, None
        if options.out:
            saved = _saved_settings(settings, dataset, instruction)
            folder = stack.enter_context(claim_folder(options.out, "score", saved))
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
