"""`robomem annotate`"""

from rich.table import Table

from robomem.api.dataset_options import SourceOptions, warn_of_idle_rules
from robomem.cli.common import new_table, print_table
from robomem.core.options import UserPath
from robomem.data.keyframes import KeyframeRule, PhysicalRule, SubtaskRule
from robomem.generation.annotate import RuleScore, annotate


class AnnotateOptions(PhysicalRule, SourceOptions):
    out: UserPath | None = None
    """A new JSON Lines file for each episode's keyframes, segments and memory decisions."""
    rules: UserPath | None = None
    """A MemER rule file. By default, the one for robomem's own labels."""


def main(options: AnnotateOptions) -> None:
    """Find keyframes with RoboMemArena's and MemER's rules. The dataset is not changed."""
    dataset, indices = options.open()
    both: dict[str, KeyframeRule] = {
        "physical": PhysicalRule(**options.of(PhysicalRule)),
        "subtask": SubtaskRule.read(options.rules),
    }
    warn_of_idle_rules(options.rules, dataset, indices)
    scores = annotate(dataset, indices, both, options.out, options.skip_bad)
    print_table(_table(scores))
    for name, score in scores.items():
        if score.skipped:
            print(f"{name}: skipped {score.skipped} episodes. {score.why_skipped}")
    if options.out:
        print(f"Wrote {options.out}")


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
