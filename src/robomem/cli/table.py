"""`robomem table`."""

from pathlib import Path
from typing import Annotated

import tyro

from robomem.api.results import table
from robomem.report.tables.formats import TableFormat
from robomem.report.tables.scores import Breakdown


def main(
    runs: Annotated[list[Path], tyro.conf.arg(metavar="RUN...")],
    /,
    format: TableFormat = "markdown",
    by: Breakdown = "category",
) -> None:
    """Print a table of scores. Runs that differ only in their training seed share a row.

    Args:
        runs: Folders written by `robomem eval` or `robomem run`.
        format: latex needs the package booktabs.
        by: What gets a column of its own.
    """
    print(table(runs, format, by), end="")
