"""`robomem demo`."""

from itertools import count
from pathlib import Path

from robomem.cli.common import DEFAULT_WORKERS, chosen_tasks
from robomem.cli.evaluate import conclude, run_and_report
from robomem.cli.scores import print_scores
from robomem.evaluation.evaluate import plan_run
from robomem.policies.spec import policy_spec
from robomem.report.evaluation_report import write_report

_ONE_TASK_OF_EACH_CATEGORY = "2,12,7,25"
_VIDEOS = 4


def main(out: Path | None = None, episodes: int = 5) -> int:
    """Score `oracle`, which remembers, and `blind`, which guesses, on a task of each category.

    Args:
        out: The folder for both runs. If left out, the next unused runs/demo-N.
        episodes: Episodes of each task.
    """
    numbered = (Path("runs", f"demo-{number}") for number in count(1))
    out = out or next(folder for folder in numbered if not folder.exists())
    tasks = chosen_tasks("arena", _ONE_TASK_OF_EACH_CATEGORY)
    runs, problems = [], []
    for policy in ("oracle", "blind"):
        settings = plan_run(policy_spec(policy), tasks, episodes)
        run, _, run_problems = run_and_report(settings, out / policy, DEFAULT_WORKERS, _VIDEOS)
        runs.append(run)
        problems += run_problems
    print_scores(runs)
    return conclude(write_report(runs), problems)
