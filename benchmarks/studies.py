"""What the benchmarks that train and score planners share. Every step resumes."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import robomem
from robomem.evaluation.diagnosis import CAUSES

SCORED = Path("runs/scored")
CATEGORIES = ("transferring", "occlusion", "counting", "sequence")
CAUSE_HEADINGS = [cause.capitalize() for cause in CAUSES]


def planner_and_memory(name: str) -> dict[str, Any]:
    """`base:uniform` is the planner `base` with the memory `uniform`."""
    planner, _, memory = name.partition(":")
    return {"planner": planner, "memory": memory or None}


def evaluated(name: str, planner: str | Path, **options: Any) -> dict[str, Any]:
    """A run's summary, with the causes of its failures. `options` go to `robomem.evaluate`."""
    run = robomem.evaluate(planner=planner, videos=0, out=SCORED / name, **options)
    if run.problems:
        raise SystemExit("\n".join(run.problems))
    traces = (json.loads(path.read_text()) for path in run.path.glob("traces/*.json"))
    causes = Counter(trace["diagnosis"]["cause"] for trace in traces if trace["diagnosis"])
    return json.loads((run.path / "summary.json").read_text()) | {"causes": causes}


def tsr(score: dict[str, Any]) -> str:
    return "{:.0f} ({:.0f}-{:.0f})".format(score["tsr"], *score["tsr_ci"])


def failures(summary: dict[str, Any]) -> list[int]:
    """Under `CAUSE_HEADINGS`."""
    return [summary["causes"][cause] for cause in CAUSES]


def print_table(headings: list[str], rows: list[list[object]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print()
