"""The figures in Markdown pages, which are written from the shipped episodes.

A page marks where each goes, and what is between the marks is rewritten:

    <!-- figure: table quick -->...<!-- end -->           a study's table
    <!-- figure: table quick task -->...<!-- end -->      with a column for each task, or category
    <!-- figure: tsr quick/oracle -->...<!-- end -->      tsr, csr or span, with its interval
    <!-- figure: tsr quick/oracle 12 -->...<!-- end -->   on one task or category
    <!-- figure: episodes quick/oracle -->...<!-- end --> a count: episodes, or the most bytes held
    <!-- figure: gain quick/oracle blind -->...<!-- end -->   in points of TSR, with its interval
    <!-- figure: gains quick/oracle blind -->...<!-- end -->  under each training seed
    <!-- figure: protocols -->...<!-- end -->             the table of protocols
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import fmean

from robomem.core.errors import InputError, unknown_choice
from robomem.core.files import write_text
from robomem.evaluation.protocols import PROTOCOLS
from robomem.evaluation.statistics import mean_interval
from robomem.report.tables.baselines import methods_grid
from robomem.report.tables.formats import as_markdown, plain
from robomem.report.tables.grid import Column, Estimate, Grid, in_bytes
from robomem.report.tables.rows import Entry
from robomem.results.studies import SHIPPED, load_study, study_names

_MARK = re.compile(r"<!--\s*figure:")
_REGION = re.compile(r"<!-- figure: ([^>]*?) -->(?:(?!<!--).)*<!-- end -->", re.DOTALL)
_CODE = r"(?ms:^```.*?^```)|`<!--[^`\n]*`"  # in which a page shows how to write a mark
_INTERVAL = re.compile(r"\d\**%? \(\d+(?:\.\d)?[-\N{EN DASH}]\d+(?:\.\d)?\)")


def pages_of(root: Path) -> list[Path]:
    return [root / "README.md", *sorted((root / "docs").glob("*.md"))]


def rewrite(root: Path, is_check: bool = False, folder: Path = SHIPPED) -> list[Path]:
    """Bring a repository's pages up to date, and return those that were not."""
    outdated = []
    for page in pages_of(root):
        text = page.read_text(encoding="utf-8")
        try:
            fresh = with_figures(text, folder)
        except InputError as error:
            raise InputError(f"{page}: {error}") from None
        if fresh != text:
            outdated.append(page)
            if not is_check:
                write_text(page, fresh)
    return outdated


def with_figures(text: str, folder: Path = SHIPPED) -> str:
    @cache
    def study(name: str) -> dict[str, Entry]:
        if rows := load_study(name, folder):
            return rows
        raise unknown_choice("study", name, study_names(folder))

    def entry(name: str, method: str) -> Entry:
        if method not in study(name):
            raise unknown_choice(f"run of the study {name}:", method, study(name))
        return study(name)[method]

    def figure(words: list[str]) -> str:
        match words:
            case ["protocols"]:
                return f"\n\n{as_markdown(_protocols(folder))}\n"
            case ["table", name]:
                return f"\n\n{as_markdown(methods_grid(study(name), 'overall'))}\n"
            case ["table", name, "task" | "category" as by]:
                return f"\n\n{as_markdown(methods_grid(study(name), by))}\n"
            case ["tsr" | "csr" | "span" | "episodes" | "bytes" as kind, row, *part]:
                name, _, method = row.partition("/")
                return _number(entry(name, method), kind, " ".join(part))
            case ["gain" | "gains" as kind, row, other]:
                name, _, method = row.partition("/")
                return _gain(entry(name, method), entry(name, other), kind)
        raise InputError(f"There is no figure {' '.join(words)!r}. See {__name__}.")

    def filled(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        return f"<!-- figure: {found[1]} -->{figure(found[1].split())}<!-- end -->"

    if _MARK.search(_outside_regions(text)):
        raise InputError("A figure needs both marks, as in <!-- figure: protocols --><!-- end -->.")
    return re.sub(f"{_CODE}|{_REGION.pattern}", filled, text, flags=re.DOTALL)


def typed_intervals(root: Path) -> Iterator[tuple[Path, int]]:
    """The pages that have scores which no shipped episode backs, and how many."""
    for page in pages_of(root):
        if count := len(_INTERVAL.findall(_outside_regions(page.read_text(encoding="utf-8")))):
            yield page, count


def _outside_regions(text: str) -> str:
    return re.sub(f"{_CODE}|{_REGION.pattern}", "", text, flags=re.DOTALL)


def _number(entry: Entry, kind: str, part: str) -> str:
    if part:
        entry = entry.part(part)
    if kind == "episodes":
        return f"{len(entry.runs[0].results):,}"
    if kind == "bytes":
        return f"{entry.most_bytes_held:,}"
    if (score := entry.span() if kind == "span" else entry.estimate(kind)) is None:
        raise InputError(f"{entry.runs[0].path} has no {kind}.")
    if kind == "span" or not isinstance(score, Estimate):
        return plain(score)
    return f"{score.value:.0f} ({score.low:.0f}-{score.high:.0f})"


def _gain(first: Entry, second: Entry, kind: str) -> str:
    """The interval is Student's, over episodes, each averaged over the training seeds."""
    ours, theirs = (
        [{one.key: 100.0 * one.success for one in run.results} for run in entry.runs]
        for entry in (first, second)
    )
    if len(ours) != len(theirs) or ours[0].keys() != theirs[0].keys():
        raise InputError(f"{first.runs[0].path} and {second.runs[0].path} cannot be paired.")
    gains = [[a[key] - b[key] for key in ours[0]] for a, b in zip(ours, theirs, strict=True)]
    if kind == "gains":
        return ", ".join(f"{fmean(own):+.0f}" for own in gains)
    episodes = [fmean(one) for one in zip(*gains, strict=True)]
    low, high = mean_interval(episodes, least=-100) or (-100, 100)
    return f"{fmean(episodes):+.1f} ({low:+.1f} to {high:+.1f})"


def _protocols(folder: Path) -> Grid:
    protocols = PROTOCOLS.values()
    return Grid(
        [
            Column("Protocol", [one.id for one in protocols]),
            Column("Tasks", [one.summary for one in protocols]),
            Column("Episodes", [f"{len(one.task_dials)} x {one.episodes}" for one in protocols]),
            Column("Budget", [in_bytes(one.budget) if one.budget else "None" for one in protocols]),
            Column("Baselines", [len(load_study(one.name, folder)) for one in protocols]),
        ]
    )
