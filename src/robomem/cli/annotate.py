"""`robomem annotate`"""

from pathlib import Path
from typing import Annotated

import tyro
from rich.table import Table

from robomem.cli.common import new_table, print_table
from robomem.cli.dataset_options import (
    ALL_EPISODES,
    NO_PHYSICAL_OPTIONS,
    PhysicalOptions,
    SourceOptions,
    warn_of_idle_rules,
)
from robomem.data.keyframes import KeyframeRule, SubtaskRule
from robomem.generation.annotate import RuleScore, annotate


def main(
    source: tyro.conf.Positional[Path],
    *,
    out: Path | None = None,
    rules: Path | None = None,
    reading: Annotated[SourceOptions, tyro.conf.OmitArgPrefixes] = ALL_EPISODES,
    physical: Annotated[PhysicalOptions, tyro.conf.OmitArgPrefixes] = NO_PHYSICAL_OPTIONS,
) -> None:
    """Find keyframes with RoboMemArena's and MemER's rules. The dataset is not changed.

    Args:
        source: A robomem store, a LeRobot dataset, or a folder of RoboMemArena HDF5 files.
        out: A new JSON Lines file for each episode's keyframes, segments and memory decisions.
        rules: A MemER rule file. By default, the one for robomem's own labels.
    """
    dataset, indices = reading.open(source)
    both: dict[str, KeyframeRule] = {
        "physical": physical.rule(),
        "subtask": SubtaskRule.read(rules),
    }
    warn_of_idle_rules(rules, dataset, indices)
    scores = annotate(dataset, indices, both, out, reading.skip_bad)
    print_table(_table(scores))
    for name, score in scores.items():
        if score.skipped:
            print(f"{name}: skipped {score.skipped} episodes. {score.why_skipped}")
    if out:
        print(f"Wrote {out}")


def _table(scores: dict[str, RuleScore]) -> Table:
    headings = ("Episodes", "Keyframes per episode", "Decisions with evidence kept")
    table = new_table("Rule", numbers=headings)
    for name, score in scores.items():
        if score.episodes:
            kept, total = score.decisions_kept, score.decisions
            share = f"{kept / total:.1%} ({kept} of {total})" if total else "none recorded"
            table.add_row(
                name, str(score.episodes), f"{score.keyframes / score.episodes:.1f}", share
            )
    return table
