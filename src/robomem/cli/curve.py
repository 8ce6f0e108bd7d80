"""`robomem curve`."""

from pathlib import Path
from typing import Annotated

import tyro
from tyro.conf import UseAppendAction

from robomem.api.curve import curve
from robomem.cli.common import (
    conclude,
    memory_option,
)
from robomem.cli.evaluation_options import DEFAULT_OPTIONS, Shared
from robomem.cli.scores import print_curve
from robomem.core.errors import InputError

Several = Annotated[UseAppendAction[tuple[str, ...]], tyro.conf.arg(help_behavior_hint="")]


def main(
    *,
    vary: Annotated[str, tyro.conf.arg(metavar="NAME=VALUES")],
    out: Path,
    policy: Several = (),
    planner: Several = (),
    memory: Several = (),
    videos: int = 0,
    evaluation: Shared = DEFAULT_OPTIONS,
) -> int:
    """Plot success against a dial, or against a memory's capacity. Each point is a run.

    The same command resumes. With other values, policies or memories, it adds them to the plot.

    Args:
        vary: A dial or capacity, with its values, such as delay=15,60,240.
        out: The folder for the runs, the page and the figures.
        policy: A policy or built-in planner. Repeat it, or use commas, for a line each.
        planner: A planner. Repeat it, or use commas, for a line each.
        memory: A memory for every planner. Repeat it, or use commas, for a line each.
        videos: How many episodes to film at each point.
    """
    result = curve(
        _parse_vary(vary),
        policy=_names(policy),
        planner=_names(planner),
        memory=[memory_option(one) for one in _names(memory)],
        out=out,
        videos=videos,
        **evaluation.arguments(),
    )
    print_curve(result)
    return conclude(result.report, result.problems)


def _parse_vary(text: str) -> dict[str, list[int]]:
    name, _, listed = text.partition("=")
    values = [value.strip() for value in listed.split(",")]
    if not name.strip() or not all(value.isdecimal() and len(value) < 10 for value in values):
        raise InputError(f"--vary takes one name and whole numbers, as in delay=15,60, not {text}.")
    return {name.strip().lower(): [int(value) for value in values]}


def _names(options: tuple[str, ...]) -> list[str]:
    """Commas part names, but not the fields of a JSON object."""
    parts = ([one] if one.lstrip().startswith("{") else one.split(",") for one in options)
    return [name.strip() for names in parts for name in names]
