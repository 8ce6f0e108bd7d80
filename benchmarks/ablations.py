"""The papers' ablations, on seven tasks.

    python benchmarks/ablations.py NAME [--episodes 10]

A variant that needs other weights is first trained as benchmarks/planners.py trains the rest.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import tyro
from studies import (
    ARENA_V0,
    CAUSE_HEADINGS,
    evaluated,
    failures,
    print_table,
    trained,
    tsr,
    variant,
)

_TASKS = "2,4,7,12,20,22,25"
_CLUMSY = {"stalls": 3, "grasp_noise": (15, 20)}

Variant = tuple[str, str | Path, dict[str, Any]]  # a name, a planner, and options of `evaluate`


def predictive_head() -> Iterator[Variant]:
    yield "predimem", "predimem", {}
    yield "predimem-no-head", trained("predimem-no-head", "predimem", predictive_weight=0), {}


def keyframe_bank() -> Iterator[Variant]:
    yield "predimem", "predimem", {}
    yield "predimem-no-bank", trained("predimem-no-bank", "predimem", memory={"capacity": 0}), {}


def capacity() -> Iterator[Variant]:
    """The shipped weights under another capacity, with no new training."""
    for policy, others in (("predimem", (2, 4, 8)), ("memer", (2, 4, None))):
        yield policy, policy, {}
        for frames in others:
            name = f"{policy}-capacity-{frames or 'unlimited'}"
            yield name, policy, {"memory": {"capacity": frames}}


def merging() -> Iterator[Variant]:
    for name, policy in (
        ("memer", "memer"),
        ("memer-unmerged", trained("memer-unmerged", "memer")),
    ):
        yield name, policy, {}
        yield f"{name}-clumsy", policy, _CLUMSY
    yield "oracle-clumsy", "oracle", _CLUMSY


def text() -> Iterator[Variant]:
    for name in ("short-history", "memer"):
        yield name, name, {}
        yield f"{name}-text", variant(f"{name}-text"), {}


def main(
    ablation: tyro.conf.Positional[
        Literal["predictive-head", "keyframe-bank", "capacity", "merging", "text"]
    ],
    episodes: int = 10,
) -> None:
    rows = []
    for name, policy, options in globals()[ablation.replace("-", "_")]():
        chosen = {"suite": ARENA_V0, "tasks": _TASKS, "episodes": episodes}
        summary = evaluated(f"ablations/{name}", policy, **chosen, **options)
        rows.append([name, tsr(summary), f"{summary['csr']:.0f}", *failures(summary)])
    print_table(["Variant", "TSR", "CSR", *CAUSE_HEADINGS], rows)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
