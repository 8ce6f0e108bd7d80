"""Remake the episodes that ship with robomem, and the figures that the docs take from them.

python benchmarks/results.py play [quick | quick/oracle ...]    # `make results`; it resumes
python benchmarks/results.py keep unseen/mine runs/mine-unseen
python benchmarks/results.py figures [--check]                  # `make figures`
"""

from pathlib import Path
from typing import Any

import tyro

import robomem
from robomem.core.errors import RobomemError, unknown_choice
from robomem.jobs.pool import keeping_workers
from robomem.models.shipped import SHIPPED, SHIPPED_ADAPTERS
from robomem.results import figures as pages
from robomem.results import studies

ROOT = Path(__file__).parents[1]
_TRUE_EVIDENCE = "robomem.memory.shortcuts:TrueEvidence"
# A line for each method: what `robomem.evaluate` is given.
_PRIVILEGED: dict[str, dict[str, Any]] = {
    "oracle": {"planner": "oracle"},
    "blind": {"planner": "blind"},
    "reader-long": {"planner": "perfect-reader", "memory": "long"},
    "reader-uniform": {"planner": "perfect-reader", "memory": "uniform"},
    "reader-true-evidence": {"planner": "perfect-reader", "memory": _TRUE_EVIDENCE},
}
# `reader-true-evidence` holds eight frames, and these hold other numbers.
_RESIZED = {
    f"reader-true-evidence-{capacity}": {
        "planner": "perfect-reader",
        "memory": {"strategy": _TRUE_EVIDENCE, "capacity": capacity},
    }
    for capacity in (4, 16, 24)
}
_LEARNED = [name for name in (*SHIPPED, *SHIPPED_ADAPTERS) if name != "base"]
METHODS = _PRIVILEGED | _RESIZED | {name: {"planner": name} for name in _LEARNED}
_MAIN, _BOUNDS, _READER = ["curator", "predimem"], ["oracle", "blind"], "reader-true-evidence"
_RANKED = [*_PRIVILEGED, *_MAIN, "memer"]
_IN_BUDGET = {"suite": "endurance", "budget": 256 * 1024}
_FLOW = {"executor": "flow"}
# A line for each study: the options that its runs share, and its methods.
STUDIES: dict[str, tuple[dict[str, Any], list[str]]] = {
    "quick": ({"protocol": "quick"}, _RANKED),
    "arena": ({"protocol": "arena"}, [*_BOUNDS, "curator"]),
    "endurance": ({"protocol": "endurance"}, [*_BOUNDS, _READER, "curator"]),
    "endless": ({"protocol": "endless"}, ["blind", f"{_READER}-4", _READER, f"{_READER}-16"]),
    "house": ({"protocol": "house"}, [*_BOUNDS, f"{_READER}-24"]),
    "senses": ({"protocol": "senses"}, _BOUNDS),
    # The first seeds of two long protocols, against which the ranking of `quick` is tested.
    "arena-sample": ({"suite": "arena", "episodes": 2}, [*_PRIVILEGED, *_LEARNED]),
    "endurance-sample": ({"suite": "endurance", "episodes": 3}, _RANKED),
    "memer-tasks": ({"suite": "memer", "episodes": 6}, _MAIN),
    "two-arm": ({"suite": "two-arm", "episodes": 4}, _MAIN),
    "memer-bounds": ({"suite": "memer", "episodes": 20}, _BOUNDS),
    "two-arm-bounds": ({"suite": "two-arm", "episodes": 20}, _BOUNDS),
    "unseen": ({"suite": "arena", "split": "unseen", "episodes": 2}, _MAIN),
    "novel": ({"suite": "novel", "episodes": 2}, _MAIN),
    "budget-hour": (_IN_BUDGET | {"dials": {"delay": 3600}, "episodes": 1}, ["curator"]),
    "budget-unseen": (_IN_BUDGET | {"split": "unseen", "episodes": 2}, ["curator"]),
    "novel-cues": (_IN_BUDGET | {"suite": "novel-cues", "episodes": 3}, ["curator"]),
    "own-tasks": ({"tasks": sorted(ROOT.glob("examples/tasks/*.yaml")), "episodes": 6}, _MAIN),
    "flow": (_FLOW | {"suite": "arena", "episodes": 2}, ["oracle", "curator"]),
    "flow-unseen": (_FLOW | {"split": "unseen", "episodes": 2}, ["oracle", "curator"]),
    "flow-memer": (_FLOW | {"suite": "memer", "episodes": 8}, ["oracle"]),
    "flow-two-arm": (_FLOW | {"suite": "two-arm", "episodes": 8}, ["oracle"]),
}


def play(names: tuple[str, ...] = (), /, workers: int | None = None) -> None:
    """Score methods in runs/results, and keep their episodes. Delete a run there to play it anew.

    Args:
        names: Studies, or single runs as STUDY/METHOD. By default, all.
        workers: Processes. By default one a core.
    """
    runs = [(study, method) for study, (_, methods) in STUDIES.items() for method in methods]
    known = [*STUDIES, *map("/".join, runs)]
    for name in set(names).difference(known):
        raise unknown_choice("study or run", name, known)
    with keeping_workers():
        for study, method in runs:
            name, options = f"{study}/{method}", STUDIES[study][0] | METHODS[method]
            if not names or study in names or name in names:
                out = Path("runs/results", name)
                keep(name, robomem.evaluate(**options, workers=workers, videos=0, out=out).path)
    figures()


def keep(name: str, folder: Path, /) -> None:
    """Ship the episodes of any finished run, such as one of another benchmark.

    Args:
        name: STUDY/NAME. Further training seeds of a method are NAME+1, NAME+2 and so on.
        folder: The run.
    """
    run = robomem.load_run(folder)
    budget = run.settings.policy.budget
    for episode in run.episodes:  # one that passed its budget is a result, and not a fault
        if episode.is_error and (budget is None or episode.most_bytes_held <= budget):
            raise SystemExit(f"{folder} has an error in {episode.key}: {episode.reason}")
    print(f"Kept {run!r} as {studies.keep(run, name)}")


def figures(check: bool = False) -> None:
    """Rewrite the marked figures of the README and the docs, and count those that are typed.

    Args:
        check: Change nothing, and fail if a figure is out of date.
    """
    outdated = pages.rewrite(ROOT, check)
    for page in outdated:
        print("Out of date:" if check else "Rewrote", page.relative_to(ROOT))
    for page, count in pages.typed_intervals(ROOT):
        print(f"{page.relative_to(ROOT)} has {count} scores that no shipped episode backs.")
    if check and outdated:
        raise SystemExit(1)


if __name__ == "__main__":
    try:
        tyro.extras.subcommand_cli_from_dict({"play": play, "keep": keep, "figures": figures})
    except RobomemError as error:
        raise SystemExit(f"error: {error}") from None
