"""What several commands share."""

import sys
from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table


def new_table(*headings: str, numbers: tuple[str, ...] = ()) -> Table:
    """A table of text columns followed by right-aligned ones."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for heading in numbers:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def print_table(table: Table) -> None:
    """Brackets and colons in cells stay as they are. In a log, a row stays on one line."""
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    console.print(table)


def conclude(report: Path, problems: Sequence[str]) -> int:
    """Print where the report is and what went wrong, and return the exit code."""
    print(f"Report: {report.resolve()}", flush=True)
    for problem in problems:
        print(f"error: {problem}", file=sys.stderr)
    return 1 if problems else 0
