"""What the benchmarks that train and score planners share. Every step resumes."""

import json
import shutil
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import robomem
from robomem.evaluation.diagnosis import CAUSES
from robomem.models.checkpoint import DESCRIPTION_FILE, SHIPPED_FOLDER, WEIGHTS_FILE

TRAINED, SCORED = Path("runs/trained"), Path("runs/scored")
CATEGORIES = ("transferring", "occlusion", "counting", "sequence")
CAUSE_HEADINGS = [cause.capitalize() for cause in CAUSES]
# The compact planners and `flow` were trained and scored on version 0 of the tasks.
ARENA_V0 = "arena-v0"
_MERGE_ALPHA = 0.8


@dataclass(frozen=True)
class Study:
    """Demonstrations, and the planners that are trained on them from one base."""

    dataset: Path
    episodes: int  # of each task
    generation: dict[str, Any]  # arguments of `robomem.generate`
    folder: Path = TRAINED
    base_changes: dict[str, Any] = field(default_factory=dict)
    changes: dict[str, Any] = field(default_factory=dict)  # to every other recipe


ARENA = Study(Path("datasets/arena"), episodes=40, generation={"suite": ARENA_V0})


def trained(name: str, recipe: str, study: Study = ARENA, **changes: Any) -> Path:
    """The checkpoint of a recipe, which is trained first if need be."""
    out = study.folder / name
    if (out / DESCRIPTION_FILE).exists():
        return out
    if recipe == "base":
        robomem.generate(out=study.dataset, episodes=study.episodes, pause=2, **study.generation)
    return robomem.train_planner(
        study.dataset,
        recipe=recipe,
        base=None if recipe == "base" else trained("base", "base", study),
        episodes=study.episodes,
        changes=(study.base_changes if recipe == "base" else study.changes) | changes,
        out=out,
    )


def variant(name: str, study: Study = ARENA) -> Path:
    """A recipe's name, with `-text` for text memory. MemER's weights are merged with the base."""
    from robomem.training.merge import merge  # which needs torch, unlike scoring the oracle

    recipe, out = name.removesuffix("-text"), study.folder / name
    changes = {} if recipe == name else {"memory": {"text": True}}
    if recipe != "memer":
        return trained(name, recipe, study, **changes)
    if not (out / DESCRIPTION_FILE).exists():
        unmerged = trained(f"{name}-unmerged", recipe, study, **changes)
        merge(str(trained("base", "base", study)), unmerged, _MERGE_ALPHA, out)
    return out


def install(checkpoint: Path, shipped_name: str, description: str = DESCRIPTION_FILE) -> None:
    (SHIPPED_FOLDER / shipped_name).mkdir(parents=True, exist_ok=True)
    for file in (description, WEIGHTS_FILE):
        shutil.copyfile(checkpoint / file, SHIPPED_FOLDER / shipped_name / file)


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
