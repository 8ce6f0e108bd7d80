"""Progress on standard error: a bar on a terminal, occasional lines in a log."""

import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

Item = TypeVar("Item")

_SECONDS_BETWEEN_LINES = 15.0


def track(items: Iterable[Item], label: str, total: int, done: int = 0) -> Iterator[Item]:
    """Pass `items` through while counting from `done`, an earlier run's share, up to `total`."""
    if done >= total:
        yield from items
        return
    console = Console(stderr=True, markup=False, highlight=False)
    show = _as_bar if console.is_interactive else _as_lines
    yield from show(items, label, total, done, console)


def _as_bar(
    items: Iterable[Item], label: str, total: int, done: int, console: Console
) -> Iterator[Item]:
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
    )
    with Progress(*columns, console=console, speed_estimate_period=600) as progress:
        bar = progress.add_task(label, total=total, completed=done)
        for item in items:
            yield item
            progress.advance(bar)


def _as_lines(
    items: Iterable[Item], label: str, total: int, done: int, console: Console
) -> Iterator[Item]:
    console.out(f"{label}: {done}/{total}")
    start = first = last_line = time.monotonic()
    for count, item in enumerate(items, done + 1):
        yield item
        now, later = time.monotonic(), count - done - 1
        if count == total:
            console.out(f"{label}: {count}/{total} in {timedelta(seconds=round(now - start))}")
        elif not later:
            first = now  # this item paid for starting up, so it says little about the others
        elif now - last_line >= _SECONDS_BETWEEN_LINES:
            left = timedelta(seconds=round((now - first) / later * (total - count)))
            console.out(f"{label}: {count}/{total}, about {left} left")
            last_line = now
