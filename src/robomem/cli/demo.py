"""`robomem demo`."""

from itertools import count
from pathlib import Path

from robomem.cli.common import DEFAULT_WORKERS, chosen_tasks
from robomem.cli.evaluate import conclude, run_and_report
from robomem.cli.scores import print_scores
from robomem.core.extras import install_advice, missing_packages
from robomem.evaluation.evaluate import plan_run
from robomem.evaluation.results import Run
from robomem.policies.spec import policy_spec
from robomem.report.evaluation_report import write_report

_ONE_TASK_OF_EACH_CATEGORY = "2,12,7,25"
_LEARNED, _SCRIPTED = ("predimem", "no-history"), ("oracle", "blind")
_VIDEOS = 2


def main(out: Path | None = None, episodes: int = 4) -> int:
    """Score policies that remember beside policies that cannot, on a task of each category.

    `predimem` and `no-history` see only pixels. `oracle` and `blind` read the true state.

    Args:
        out: The folder for the runs. If left out, the next unused runs/demo-N.
        episodes: Episodes of each task.
    """
    numbered = (Path("runs", f"demo-{number}") for number in count(1))
    out = out or next(folder for folder in numbered if not folder.exists())
    tasks = chosen_tasks("arena", _ONE_TASK_OF_EACH_CATEGORY)
    pairs = [_SCRIPTED] if missing_packages("learn") else [_LEARNED, _SCRIPTED]
    runs: dict[str, Run] = {}
    problems = []
    for policy in (policy for pair in pairs for policy in pair):
        settings = plan_run(policy_spec(policy), tasks, episodes)
        runs[policy], _, found = run_and_report(settings, out / policy, DEFAULT_WORKERS, _VIDEOS)
        problems += found
    for pair in reversed(pairs):
        print_scores([runs[policy] for policy in pair])
    if _LEARNED not in pairs:
        print(f"The learned planners were left out. {install_advice('learn')}")
    return conclude(write_report(list(runs.values())), problems)
