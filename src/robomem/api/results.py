"""`robomem.table` and `robomem.compare`"""

import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import get_args

from robomem.core.errors import InputError, unknown_choice
from robomem.evaluation.comparison import Comparison, compare_runs
from robomem.evaluation.results import Run, load_scored_run
from robomem.report.tables.formats import WRITERS, TableFormat
from robomem.report.tables.scores import Breakdown, score_grid

RunOrFolder = Run | str | PathLike[str]


def table(
    runs: RunOrFolder | Sequence[RunOrFolder],
    format: TableFormat = "markdown",
    by: Breakdown = "category",
) -> str:
    """Make a table of scores, in percent, with 95% intervals.

    Each run is a row. Runs that differ only in their planner's training seed share one, with their
    mean and standard deviation. Runs with another memory, executor, delay, dial or any other
    setting never do.

    Example:
        >>> print(robomem.table(["runs/mine", "runs/uniform"], format="latex"))

    Args:
        runs: Runs, or the folders that hold them. An unfinished one gives a warning.
        format: `"markdown"`, `"csv"` or `"latex"`, which needs the package booktabs.
        by: What gets a column of its own: each `"category"`, `"task"` or `"split"`; or, with
            `"overall"`, nothing.

    Returns:
        The table's text.
    """
    if format not in WRITERS:
        raise unknown_choice("format", format, WRITERS)
    if by not in get_args(Breakdown):
        raise unknown_choice("breakdown", by, get_args(Breakdown))
    opened = open_runs([runs] if isinstance(runs, Run | str | PathLike) else runs)
    for run in opened:
        if missing := len(run.missing):
            warnings.warn(f"{run.path} is unfinished: {missing} episodes to go.", stacklevel=2)
    return WRITERS[format](score_grid(opened, by))


def compare(first: RunOrFolder, second: RunOrFolder) -> Comparison:
    """Compare two runs episode by episode, with McNemar's exact two-sided test of success.

    Episodes are paired by task and seed. Those with other dials, splits or task definitions are
    never paired, and `cautions` says so. It also names whatever else could explain a difference,
    such as the executor, the parts that read the true state, or the planner's delay.

    Args:
        first: A run, or the folder that holds it.
        second: The run to compare it with.

    Returns:
        The counts, the gains of `first` in percentage points, and the p-value.
    """
    return compare_runs(_opened(first), _opened(second))


def open_runs(runs: Sequence[RunOrFolder]) -> list[Run]:
    opened = [_opened(run) for run in runs]
    if not opened:
        raise InputError("Name at least one folder that `robomem eval` wrote.")
    folders = [run.path.resolve() for run in opened]
    for folder in folders:
        if folders.count(folder) > 1:
            raise InputError(f"The run {folder} is named twice.")
    return opened


def _opened(run: RunOrFolder) -> Run:
    if isinstance(run, Run) and run.results:
        return run
    return load_scored_run(run.path if isinstance(run, Run) else Path(run).expanduser())
