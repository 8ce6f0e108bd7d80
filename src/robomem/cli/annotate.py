"""`robomem annotate`"""

from rich.table import Table

from robomem.api.annotating import AnnotateOptions, annotate
from robomem.cli.common import new_table, print_table
from robomem.generation.annotate import RuleScore


def main(options: AnnotateOptions) -> None:
    """Find keyframes with RoboMemArena's and MemER's rules. The dataset is not changed."""
    scores = annotate(options)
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
