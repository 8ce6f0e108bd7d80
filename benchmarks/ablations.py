"""The papers' ablations, on seven tasks.

    python benchmarks/ablations.py NAME [--episodes 10]

A variant that needs other weights is first trained as benchmarks/planners.py trains the rest.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import tyro
import yaml
from planners import TRAINED, evaluated, failures, print_table, trained, tsr, variant

from robomem.tasks.catalog import select_tasks

_TASKS = "2,4,7,12,20,22,25"
_CLUMSY = ("--stalls", 3, "--grasp-noise", 15, 20)

Variant = tuple[Any, ...]  # a name, a policy, and any options of `robomem eval`


def predictive_head() -> Iterator[Variant]:
    yield "predimem", "predimem"
    yield "predimem-no-head", trained("predimem-no-head", "predimem", predictive_weight=0)


def keyframe_bank() -> Iterator[Variant]:
    yield "predimem", "predimem"
    yield "predimem-no-bank", trained("predimem-no-bank", "predimem", memory={"capacity": 0})


def capacity() -> Iterator[Variant]:
    """The shipped weights under another capacity, with no new training."""
    for policy, others in (("predimem", (2, 4, 8)), ("memer", (2, 4, None))):
        yield policy, policy
        for frames in others:
            name = f"{policy}-capacity-{frames or 'unlimited'}"
            yield name, policy, "--memory", json.dumps({"capacity": frames})


def merging() -> Iterator[Variant]:
    for name, policy in (
        ("memer", "memer"),
        ("memer-unmerged", trained("memer-unmerged", "memer")),
    ):
        yield name, policy
        yield f"{name}-clumsy", policy, *_CLUMSY
    yield "oracle-clumsy", "oracle", *_CLUMSY


def text() -> Iterator[Variant]:
    for name in ("short-history", "memer"):
        yield name, name
        yield f"{name}-text", variant(f"{name}-text")


def paraphrases() -> Iterator[Variant]:
    wordings = yaml.safe_load(Path(__file__).with_name("paraphrases.yaml").read_text())
    files = []
    for task in select_tasks(names=_TASKS.split(",")):
        files.append(TRAINED / "paraphrased" / f"{task.id}.yaml")
        files[-1].parent.mkdir(parents=True, exist_ok=True)
        reworded = task.model_dump(mode="json") | {"instructions": wordings[task.id]}
        files[-1].write_text(yaml.safe_dump(reworded, sort_keys=False))
    for policy in ("memer", "predimem"):
        yield policy, policy
        yield f"{policy}-paraphrased", policy, "--tasks", ",".join(map(str, files))


def main(
    ablation: tyro.conf.Positional[
        Literal["predictive-head", "keyframe-bank", "capacity", "merging", "text", "paraphrases"]
    ],
    episodes: int = 10,
) -> None:
    rows = []
    for name, policy, *options in globals()[ablation.replace("-", "_")]():
        tasks = [] if "--tasks" in options else ["--tasks", _TASKS]
        summary = evaluated(f"ablations/{name}", policy, "--episodes", episodes, *tasks, *options)
        rows.append([name, tsr(summary), f"{summary['csr']:.0f}", *failures(summary)])
    print_table(["Variant", "TSR", "CSR", "Not stored", "Misread", "Execution"], rows)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
