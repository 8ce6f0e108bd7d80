"""Train the six shipped planners, and score them in closed loop and offline.

    python benchmarks/planners.py train [--ship]
    python benchmarks/planners.py table [--episodes 10]

Every step is a `robomem` command, which is printed, and which resumes.
"""

import json
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tyro

from robomem.models.checkpoint import DESCRIPTION_FILE, SHIPPED, SHIPPED_FOLDER, WEIGHTS_FILE

DEMONSTRATIONS, HELD_OUT = Path("datasets/arena"), Path("datasets/held-out")
TRAINED, SCORED = Path("runs/trained"), Path("runs/scored")
CATEGORIES = ("transferring", "occlusion", "counting", "sequence")


@dataclass(frozen=True)
class Study:
    """Demonstrations, and the planners that are trained on them from one base."""

    dataset: Path
    episodes: int  # of each task
    generation: tuple[object, ...] = ()
    folder: Path = TRAINED
    base_changes: dict[str, Any] = field(default_factory=dict)
    changes: dict[str, Any] = field(default_factory=dict)  # to every other recipe


ARENA = Study(DEMONSTRATIONS, episodes=40)


def robomem(*arguments: object) -> str:
    words = [str(argument) for argument in arguments]
    print(f"robomem {shlex.join(words)}", file=sys.stderr, flush=True)
    command = [sys.executable, "-m", "robomem", *words]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def trained(name: str, recipe: str, study: Study = ARENA, **changes: Any) -> Path:
    """The checkpoint of a recipe, which is trained first if need be."""
    out = study.folder / name
    if (out / DESCRIPTION_FILE).exists():
        return out
    options = ["--recipe", recipe, "--episodes", study.episodes, "--out", out]
    if recipe == "base":
        generation = ["--episodes", study.episodes, *study.generation, "--out", study.dataset]
        robomem("generate", "--pause", 2, *generation)
    else:
        options += ["--base", trained("base", "base", study)]
    if changes := (study.base_changes if recipe == "base" else study.changes) | changes:
        study.folder.mkdir(parents=True, exist_ok=True)
        out.with_suffix(".yaml").write_text(json.dumps(changes))
        options += ["--changes", out.with_suffix(".yaml")]
    robomem("train", "planner", study.dataset, *options)
    return out


def merged(name: str, finetuned: Path, study: Study = ARENA) -> Path:
    if not (study.folder / name / DESCRIPTION_FILE).exists():
        robomem("merge", trained("base", "base", study), finetuned, "--out", study.folder / name)
    return study.folder / name


def variant(name: str, study: Study = ARENA) -> Path:
    """A recipe's name, with `-text` for text memory. MemER's weights are merged with the base."""
    recipe = name.removesuffix("-text")
    changes = {} if recipe == name else {"memory": {"text": True}}
    if recipe == "memer":
        return merged(name, trained(f"{name}-unmerged", recipe, study, **changes), study)
    return trained(name, recipe, study, **changes)


def install(checkpoint: Path, shipped_name: str, description: str = DESCRIPTION_FILE) -> None:
    (SHIPPED_FOLDER / shipped_name).mkdir(parents=True, exist_ok=True)
    for file in (description, WEIGHTS_FILE):
        shutil.copyfile(checkpoint / file, SHIPPED_FOLDER / shipped_name / file)


def evaluated(name: str, policy: str | Path, *options: object) -> dict[str, Any]:
    """The run's summary, with the causes of its failures."""
    robomem("eval", "--policy", policy, "--videos", 0, "--out", SCORED / name, *options)
    traces = (json.loads(path.read_text()) for path in (SCORED / name).glob("traces/*.json"))
    causes = Counter(trace["diagnosis"]["cause"] for trace in traces if trace["diagnosis"])
    return json.loads((SCORED / name / "summary.json").read_text()) | {"causes": causes}


def tsr(score: dict[str, Any]) -> str:
    return "{:.0f} ({:.0f}-{:.0f})".format(score["tsr"], *score["tsr_ci"])


def failures(summary: dict[str, Any]) -> list[int]:
    return [summary["causes"][cause] for cause in ("not stored", "stored but misread", "execution")]


def print_table(headings: list[str], rows: list[list[object]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print()


def train(ship: bool = False) -> None:
    """Train all six from one base.

    Args:
        ship: Replace the package's weights with them.
    """
    for name in SHIPPED:
        folder = variant(name)
        if ship:
            install(folder, f"arena/{name}")


def table(episodes: int = 10) -> None:
    """Score the shipped weights.

    Args:
        episodes: Closed-loop episodes of each task.
    """
    robomem("generate", "--pause", 2, "--episodes", 2, "--seed", 1000, "--out", HELD_OUT)
    scores, details = [], []
    for name in SHIPPED:
        summary = evaluated(name, name, "--episodes", episodes)
        by_category = [tsr(summary["by_category"][category]) for category in CATEGORIES]
        scores.append([f"`{name}`", *by_category, tsr(summary), f"{summary['csr']:.0f}"])
        offline = json.loads(robomem("score", HELD_OUT, "--policy", name, "--json"))
        figures = ("trajectory_accuracy", "boundary_accuracy", "mean_frames", "mean_call_ms")
        details.append([f"`{name}`", *(f"{offline[one]:.1f}" for one in figures)])
        details[-1] += failures(summary)
    print_table(["Policy", *map(str.title, CATEGORIES), "All", "CSR"], scores)
    offline_headings = ["Trajectory %", "Boundary %", "Frames shown", "ms a call"]
    print_table(["Policy", *offline_headings, "Not stored", "Misread", "Execution"], details)


if __name__ == "__main__":
    tyro.extras.subcommand_cli_from_dict({"train": train, "table": table}, description=__doc__)
