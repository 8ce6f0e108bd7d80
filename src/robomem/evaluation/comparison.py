"""Two runs, compared on the episodes that both played."""

from dataclasses import dataclass

from robomem.evaluation.results import Run, RunSettings
from robomem.evaluation.statistics import mcnemar_p_value
from robomem.evaluation.summary import score


@dataclass(frozen=True)
class Comparison:
    """Two runs on the episodes that both played.

    Attributes:
        pairs: How many episodes both played. If none, the other figures say nothing.
        only_first: How many of those only the first run solved.
        only_second: How many only the second solved.
        tsr_gain: The first run's TSR less the second's on those episodes, in percentage points.
        csr_gain: The same for CSR.
        p_value: Of McNemar's exact two-sided test of success.
        cautions: A sentence for each reason why episodes were left out, or may mislead.
    """

    pairs: int
    only_first: int
    only_second: int
    tsr_gain: float
    csr_gain: float
    p_value: float
    cautions: list[str]


def compare_runs(first: Run, second: Run) -> Comparison:
    """Pair episodes by task and seed, unless the task's definition, dials or split differ."""
    ours, theirs = first.settings, second.settings
    if ours.conditions != theirs.conditions:
        splits = f"{ours.conditions} and {theirs.conditions}"
        return _unpaired(f"The runs' splits differ ({splits}), so no episode is paired.")
    changed = [
        name for name, task in ours.described.items() if theirs.described.get(name, task) != task
    ]
    cautions = [_why_left_out(name, ours, theirs) for name in changed]
    if ours.mujoco != theirs.mujoco:
        cautions.append(f"The runs used MuJoCo {ours.mujoco} and {theirs.mujoco}.")
    if ours.max_steps != theirs.max_steps:
        cautions.append("The runs have different step limits.")

    partners = {result.key: result for result in second.results if result.task not in changed}
    pairs = [(result, partners[result.key]) for result in first.results if result.key in partners]
    if not pairs:
        return _unpaired(*cautions, "The runs share no episode.")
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


def _unpaired(*cautions: str) -> Comparison:
    return Comparison(0, 0, 0, 0.0, 0.0, 1.0, list(cautions))


def _why_left_out(name: str, ours: RunSettings, theirs: RunSettings) -> str:
    one, other = ours.tasks.get(name), theirs.tasks.get(name)
    if one and other and one.dial_values != other.dial_values:
        return f"Task {name} has other dials in each run, so it is left out."
    return f"Task {name} differs between the runs, so it is left out."
