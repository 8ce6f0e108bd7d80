"""`robomem report`."""

from pathlib import Path
from typing import Annotated

import tyro

from robomem.api.results import open_runs
from robomem.cli.scores import print_scores
from robomem.evaluation.summary import write_summary
from robomem.report.evaluation_report import write_report
from robomem.tasks.trust import trust_script


def main(
    folders: Annotated[list[Path], tyro.conf.arg(metavar="DIR...")],
    /,
    script: tyro.conf.UseAppendAction[list[str]] = [],  # noqa: B006
) -> None:
    """Write a run's report.html, or for several runs a comparison.html in the first folder.

    Args:
        folders: Folders written by `robomem eval`, finished or not.
        script: Your copy of a script that a task names. Only the pictures of splits need it.
    """
    for name in script:
        trust_script(name)
    runs = open_runs(folders)
    if len(runs) == 1:
        write_summary(runs[0])
    report = write_report(runs)
    print_scores(runs)
    print(f"Report: {report.resolve()}")
