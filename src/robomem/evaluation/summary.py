"""A run's scores, overall, by category and by task, and its comparison with another run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

from robomem import __version__
from robomem.core.files import write_json
from robomem.evaluation.results import SUMMARY_FILE, EpisodeResult, Run
from robomem.evaluation.skill_scores import score_skills
from robomem.evaluation.statistics import mcnemar_p_value, mean_over_tasks


@dataclass(frozen=True)
class Score:
    """Percentages, with 95% intervals. Errors are among the episodes, and score nothing."""

    tsr: float
    csr: float
    tsr_ci: tuple[float, float]
    csr_ci: tuple[float, float]
    episodes: int
    errors: int
    bad_replies: int
    mean_steps: float
    outcomes: dict[str, int]
    metrics: dict[str, int]  # totals over the episodes


@dataclass(frozen=True)
class Scores:
    overall: Score
    categories: dict[str, Score]
    tasks: dict[str, Score]


@dataclass(frozen=True)
class Comparison:
    """Two runs on the episodes that both played."""

    pairs: int
    only_first: int
    only_second: int
    tsr_gain: float  # of the first, in percentage points
    csr_gain: float
    p_value: float
    cautions: list[str]


def score(results: Sequence[EpisodeResult]) -> Score:
    tasks = _by_task(results).values()
    tsr, tsr_ci = mean_over_tasks([[one.success for one in task] for task in tasks])
    csr, csr_ci = mean_over_tasks(
        [[one.stages_done / one.stages_total for one in task] for task in tasks]
    )
    metrics = Counter[str]()
    for result in results:
        metrics.update(result.metrics)
    return Score(
        tsr=100 * tsr,
        csr=100 * csr,
        tsr_ci=(100 * tsr_ci[0], 100 * tsr_ci[1]),
        csr_ci=(100 * csr_ci[0], 100 * csr_ci[1]),
        episodes=len(results),
        errors=sum(result.is_error for result in results),
        bad_replies=sum(result.bad_replies for result in results),
        mean_steps=fmean(result.steps for result in results),
        outcomes=dict(Counter(result.outcome for result in results).most_common()),
        metrics=dict(metrics),
    )


def score_run(run: Run) -> Scores:
    categories = defaultdict(list)
    for result in run.results:
        categories[str(run.settings.described[result.task].category)].append(result)
    return Scores(
        overall=score(run.results),
        categories={name: score(results) for name, results in categories.items()},
        tasks={task: score(results) for task, results in _by_task(run.results).items()},
    )


def summarise(run: Run) -> dict[str, Any]:
    scores, skills, settings = score_run(run), score_skills(run), run.settings
    return {
        **asdict(scores.overall),
        "complete": not run.missing,
        "by_category": {name: asdict(part) for name, part in scores.categories.items()},
        "by_task": {task: asdict(part) for task, part in scores.tasks.items()},
        **({"by_skill": {n: asdict(s) for n, s in skills.items()}} if skills else {}),
        "settings": {
            **settings.model_dump(mode="json", include={"policy", "episodes", "seed", "max_steps"}),
            "tasks": list(settings.described),
            **({"robot": settings.robot.model_dump(exclude={"sheets"})} if settings.robot else {}),
        },
        "versions": {
            "format": settings.format,
            "tasks": {name: task.version for name, task in settings.described.items()},
            "mujoco": settings.mujoco,
            "robomem": __version__,
        },
    }


def write_summary(run: Run) -> None:
    write_json(run.path / SUMMARY_FILE, summarise(run))


def compare(first: Run, second: Run) -> Comparison:
    """Pair episodes by task and seed. Tasks that the runs define differently are left out."""
    ours, theirs = first.settings, second.settings
    changed = [
        name for name, task in ours.described.items() if theirs.described.get(name, task) != task
    ]
    cautions = [f"Task {name} differs between the runs, so it is left out." for name in changed]
    if ours.mujoco != theirs.mujoco:
        cautions.append(f"The runs used MuJoCo {ours.mujoco} and {theirs.mujoco}.")
    if ours.max_steps != theirs.max_steps:
        cautions.append("The runs have different step limits.")

    partners = {result.key: result for result in second.results if result.task not in changed}
    pairs = [(result, partners[result.key]) for result in first.results if result.key in partners]
    if not pairs:
        return Comparison(0, 0, 0, 0.0, 0.0, 1.0, [*cautions, "The runs share no episode."])
    if errors := sum(one.is_error or other.is_error for one, other in pairs):
        cautions.append(f"{errors} of the pairs hold an error, which counts as not solved.")
    first_score, second_score = (score(side) for side in zip(*pairs, strict=True))
    only_first = sum(one.success and not other.success for one, other in pairs)
    only_second = sum(other.success and not one.success for one, other in pairs)
    return Comparison(
        pairs=len(pairs),
        only_first=only_first,
        only_second=only_second,
        tsr_gain=first_score.tsr - second_score.tsr,
        csr_gain=first_score.csr - second_score.csr,
        p_value=mcnemar_p_value(only_first, only_second),
        cautions=cautions,
    )


def _by_task(results: Sequence[EpisodeResult]) -> dict[str, list[EpisodeResult]]:
    tasks = defaultdict(list)
    for result in results:
        tasks[result.task].append(result)
    return tasks
