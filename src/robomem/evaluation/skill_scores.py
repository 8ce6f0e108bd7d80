"""An executor's success by skill, read from the subtasks that the oracle gave it."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import zip_longest

from robomem.agent.settings.policies import SKILLS
from robomem.core.subtask import REST, WAIT, Subtask
from robomem.evaluation.results import Run
from robomem.evaluation.statistics import wilson_interval


@dataclass(frozen=True)
class SkillScore:
    success: float  # a percentage
    ci: tuple[float, float]
    attempts: int


def score_skills(run: Run) -> dict[str, SkillScore]:
    """Empty unless `oracle` ran over another executor than the scripted one.

    An attempt fails if the episode is lost during it or during the `rest` that ends it, or if the
    item has to be picked up again.
    """
    policy = run.settings.policy
    if policy.name != "oracle" or policy.executor == SKILLS:
        return {}
    outcomes = defaultdict(list)
    for result in (one for one in run.results if not one.is_error):
        said = (Subtask.parse(text) for _, text in result.timeline)
        attempts = [subtask for subtask in said if subtask not in (REST, WAIT)]
        for subtask, after in zip_longest(attempts, attempts[1:]):
            was_dropped = after == Subtask("pick", subtask.holding)
            outcomes[subtask.verb].append(not was_dropped if after else result.success)
    return {verb: _score(sum(each), len(each)) for verb, each in sorted(outcomes.items())}


def _score(successes: int, attempts: int) -> SkillScore:
    low, high = wilson_interval(successes / attempts, attempts)
    return SkillScore(100 * successes / attempts, (100 * low, 100 * high), attempts)
