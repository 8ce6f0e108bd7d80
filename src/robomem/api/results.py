"""`robomem.table` and `robomem.compare`"""

import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainValidator

from robomem.core.errors import InputError
from robomem.core.options import Flag, Options, keywords
from robomem.evaluation.comparison import Comparison, compare_runs
from robomem.evaluation.results import Run, load_scored_run
from robomem.report.tables.formats import WRITERS, TableFormat
from robomem.report.tables.scores import Breakdown, score_grid

RunOrFolder = Run | str | PathLike[str]


def _as_list(runs: Any) -> list[RunOrFolder]:
    return [runs] if isinstance(runs, str | PathLike) else list(runs)


class TableOptions(Options):
    runs: Annotated[list[Path], PlainValidator(_as_list), Flag("RUN...", is_positional=True)]
    """The folders of runs, or in Python the runs themselves. An unfinished one gives a warning."""
    format: TableFormat = "markdown"
    """`markdown`, `csv` or `latex`, which needs the package booktabs."""
    by: Breakdown = "category"
    """What gets a column of its own: each `category`, `task` or `split`; or, with `overall`,
    nothing."""


@keywords("runs", "format", "by")
def table(options: TableOptions) -> str:
    """Make a table of scores, in percent, with 95% intervals.

    Each run is a row. Runs that differ only in their planner's training seed share one, with their
    mean and standard deviation. Runs with another memory, executor, delay, dial or any other
    setting never do.

    Example:
        >>> print(robomem.table(["runs/mine", "runs/uniform"], format="latex"))

    Returns:
        The table's text.
    """
    opened = open_runs(options.runs)
    for run in opened:
        if missing := len(run.missing):
            warnings.warn(f"{run.path} is unfinished: {missing} episodes to go.", stacklevel=3)
    return WRITERS[options.format](score_grid(opened, options.by))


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
