"""`robomem demo`."""

from pathlib import Path

from robomem.api.curve import curve
from robomem.api.evaluation import evaluate
from robomem.api.options import next_unused_folder
from robomem.cli.common import conclude
from robomem.cli.scores import print_curve, print_scores
from robomem.core.extras import install_advice, missing_packages
from robomem.report.evaluation_report import write_report

_ONE_TASK_OF_EACH_CATEGORY = "2,12,7,25"
_LEARNED, _SCRIPTED = ("predimem", "no-history"), ("oracle", "blind")
_VIDEOS = 2
_DELAYS = (20, 60, 240)
_MEMORIES = [f"robomem.memory.shortcuts:{name}" for name in ("FirstEvents", "TrueEvidence")]


def main(out: Path | None = None, episodes: int = 4) -> int:
    """Score policies that remember beside policies that cannot, on a task of each category.

    `predimem` and `no-history` see only pixels. `oracle` and `blind` read the true state.
    Last comes a small forgetting curve: eight frames of the first events, or of the right ones.

    Args:
        out: The folder for the runs. If left out, the next unused runs/demo-N.
        episodes: Episodes of each task.
    """
    out = out or next_unused_folder("demo")
    pairs = [_SCRIPTED] if missing_packages("learn") else [_LEARNED, _SCRIPTED]
    runs = {
        name: evaluate(
            name,
            tasks=_ONE_TASK_OF_EACH_CATEGORY,
            episodes=episodes,
            videos=_VIDEOS,
            out=out / name,
        )
        for pair in pairs
        for name in pair
    }
    forgetting = curve(
        {"delay": _DELAYS},
        planner="perfect-reader",
        memory=_MEMORIES,
        tasks="where",
        episodes=episodes,
        out=out / "curve",
    )
    for pair in reversed(pairs):
        print_scores([runs[name] for name in pair])
    problems = [problem for run in runs.values() for problem in run.problems]
    print_curve(forgetting)
    problems += forgetting.problems
    if _LEARNED not in pairs:
        print(f"The learned planners were left out. {install_advice('learn')}")
    return conclude(write_report(list(runs.values())), problems)
