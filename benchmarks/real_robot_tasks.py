"""Train compact planners on the suites `memer` and `two-arm`, and redo the papers' tables.

    python benchmarks/real_robot_tasks.py train SUITE [--ship]
    python benchmarks/real_robot_tasks.py table SUITE

Both use version 0 of the tasks, and resume.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import tyro
from studies import (
    CAUSE_HEADINGS,
    TRAINED,
    Study,
    evaluated,
    failures,
    install,
    print_table,
    tsr,
    variant,
)

Suite = tyro.conf.Positional[Literal["memer", "two-arm"]]

_SHIPPED = ("no-history", "memer", "predimem")
_SCHEDULES: dict[str, Any] = {
    "base_changes": {
        "architecture": {"counts_colours": True, "phrase_length": 4},
        "encoder": {"steps": 2400},
        "planner": {"steps": 1000, "learning_rate": 2e-3},
    },
    "changes": {"planner": {"steps": 2500}},
}
# Estimated grasps hold a scoop or a duster more alike than `skills` does when it is scored.
_MEMER_DEMONSTRATIONS = {"suite": "memer-v0", "grasps": "known"}
STUDIES = {
    suite: Study(Path("datasets", suite), episodes, generation, TRAINED / suite, **_SCHEDULES)
    for suite, episodes, generation in (
        ("memer", 150, _MEMER_DEMONSTRATIONS),
        ("two-arm", 72, {"suite": "two-arm-v0"}),
    )
}
PAPER_BUDGET = replace(
    STUDIES["memer"],
    dataset=Path("datasets/memer-paper-budget"),
    episodes=50 + 15,
    generation=_MEMER_DEMONSTRATIONS | {"recoveries": 15},
    folder=TRAINED / "memer-paper-budget",
)
_MEMER_TRIALS, _TWO_ARM_TRIALS = 20, 10
_MEMER_METRICS = {
    "search": ("retrieved", "optimal_path"),
    "scoops": ("wrong_scoops",),
    "dust": ("dust_bottom", "dust_top", "replace_bottom", "replace_top"),
}


def train(suite: Suite, ship: bool = False) -> None:
    """Train the planners that are shipped for a suite.

    Args:
        ship: Replace the package's weights with them.
    """
    for name in _SHIPPED:
        folder = variant(name, STUDIES[suite])
        if ship:
            install(folder, f"{suite}/{name}")


def table(suite: Suite) -> None:
    """Score the shipped weights, and train and score the table's other rows."""
    if suite == "memer":
        _memer_table()
    else:
        _two_arm_table()


def _memer_table() -> None:
    policies: dict[str, str | Path] = {name: name for name in (*_SHIPPED, "oracle")}
    for name in ("short-history", "long-history", "short-history-text", "memer-text"):
        policies[name] = variant(name, STUDIES["memer"])
    policies["memer-paper-budget"] = variant("memer", PAPER_BUDGET)
    rows = []
    for name, policy in policies.items():
        summary = evaluated(f"memer/{name}", policy, suite="memer-v0", episodes=_MEMER_TRIALS)
        tasks = summary["by_task"]
        totals = [
            tasks[task]["metrics"][n] for task, names in _MEMER_METRICS.items() for n in names
        ]
        # Search and Dust count points, as CSR does. Scoops counts the trials with no wrong scoop.
        progress = [tasks["search"]["csr"], tasks["scoops"]["tsr"], tasks["dust"]["csr"]]
        rows.append([name, *totals, f"{sum(progress) / 3:.0f}", tsr(summary), *failures(summary)])
    metrics = [name for names in _MEMER_METRICS.values() for name in names]
    print_table(["Policy", *metrics, "Progress", "TSR", *CAUSE_HEADINGS], rows)


def _two_arm_table() -> None:
    rows = []
    for name in _SHIPPED:
        summary = evaluated(f"two-arm/{name}", name, suite="two-arm-v0", episodes=_TWO_ARM_TRIALS)
        by_task = [f"{score['tsr']:.0f}" for score in summary["by_task"].values()]
        rows.append([name, *by_task, tsr(summary), f"{summary['csr']:.0f}", *failures(summary)])
    print_table(["Policy", *summary["by_task"], "TSR", "CSR", *CAUSE_HEADINGS], rows)


if __name__ == "__main__":
    tyro.extras.subcommand_cli_from_dict({"train": train, "table": table}, description=__doc__)
