"""`robomem report`."""

from pathlib import Path
from typing import Annotated

import tyro

from robomem.api.results import open_runs
from robomem.cli.scores import print_scores
from robomem.evaluation.summary import write_summary
from robomem.report.evaluation_report import write_report


def main(folders: Annotated[list[Path], tyro.conf.arg(metavar="DIR...")], /) -> None:
    """Write a run's report.html, or for several runs a comparison.html in the first folder.

    Args:
        folders: Folders written by `robomem eval`, finished or not.
    """
    runs = open_runs(folders)
    if len(runs) == 1:
        write_summary(runs[0])
    report = write_report(runs)
    print_scores(runs)
    print(f"Report: {report.resolve()}")
