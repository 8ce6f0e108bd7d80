"""`robomem report`."""

from pathlib import Path
from typing import Annotated

import tyro

from robomem.cli.scores import print_scores
from robomem.core.errors import InputError
from robomem.evaluation.results import load_scored_run
from robomem.evaluation.summary import write_summary
from robomem.report.evaluation_report import write_report


def main(folders: Annotated[list[Path], tyro.conf.arg(metavar="DIR...")], /) -> None:
    """Write a run's report.html, or for several runs a comparison.html in the first folder.

    Args:
        folders: Folders written by `robomem eval`, finished or not.
    """
    if not folders:
        raise InputError("Name at least one folder that `robomem eval` wrote.")
    runs = [load_scored_run(folder) for folder in folders]
    if len(runs) == 1:
        write_summary(runs[0])
    report = write_report(runs)
    print_scores(runs)
    print(f"Report: {report.resolve()}")
