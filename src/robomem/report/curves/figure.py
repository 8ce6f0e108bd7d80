"""A curve's figure, for a paper."""

from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from robomem.core.files import atomic_path
from robomem.report.curves.points import BUDGET, CAPACITY, Curve, CurvePoint
from robomem.report.tables.grid import Estimate

_UNITS = {"delay": "seconds", CAPACITY: "frames", BUDGET: "bytes"}
# Okabe and Ito's colours, which stay apart for colour-blind readers. Markers do so in print.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^DvP*Xh"
_STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # a policy's name stays text
    "text.usetex": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "svg.hashsalt": "robomem",  # so that the same points give the same file
}
_DODGE = 2.5  # typographic points between the marks of two policies at one value


def save_figure(curve: Curve, *paths: Path) -> None:
    """Each path's suffix gives its format."""
    with matplotlib.rc_context(_STYLE):
        figure = _draw(curve)
        for path in paths:
            with atomic_path(path) as scratch:
                undated = {"CreationDate" if path.suffix == ".pdf" else "Date": None}
                figure.savefig(scratch, metadata=undated, bbox_inches="tight")


def _draw(curve: Curve) -> Figure:
    measures: dict[str, Callable[[CurvePoint], Estimate | float | None]] = {
        "Task success (%)": lambda point: point.success,
        "Span (facts)": lambda point: point.span,
        "Evidence kept (%)": lambda point: point.evidence_kept,
        "Planner call (ms, mean)": lambda point: point.call_ms,
    }
    shown = {name: one for name, one in measures.items() if any(map(one, curve.points))}
    figure = Figure(figsize=(max(3.3 * len(shown), 4.5), 3.1), layout="constrained")
    panels = figure.subplots(1, len(shown), sharex=True, squeeze=False)[0]
    legend: dict[str, Any] = {}
    for axes, (label, measure) in zip(panels, shown.items(), strict=True):
        styles = zip(cycle(COLOURS), cycle(MARKERS))
        for number, (name, points) in enumerate(curve.lines.items()):
            shift = _DODGE * (number - (len(curve.lines) - 1) / 2) / max(1, len(curve.lines) / 5)
            measured = {one.value: y for one in points if (y := measure(one)) is not None}
            legend.setdefault(name, _plot(axes, measured, shift, *next(styles)))
        axes.set_ylabel(label)
        _scale(axes, curve, is_percentage="%" in label)

    chances = dict(sorted((point.value, point.chance) for point in curve.points))
    chance = panels[0].plot(list(chances), list(chances.values()), "--_", color="#777", zorder=0)
    names, lines = [*legend, "chance"], [*legend.values(), *chance]
    columns = max(1, int(figure.get_figwidth() * 13 / (max(map(len, names)) + 8)))
    figure.legend(lines, names, loc="outside upper center", ncols=columns, frameon=False)
    return figure


def _plot(
    axes: Axes, measured: dict[int, Estimate | float], shift: float, colour: str, marker: str
) -> Any:
    heights = [one.value if isinstance(one, Estimate) else one for one in measured.values()]
    figure = axes.get_figure(root=True)
    moved = matplotlib.transforms.offset_copy(axes.transData, figure, shift, units="points")
    (line,) = axes.plot(list(measured), heights, color=colour, marker=marker, markersize=4.5)
    line.set(transform=moved, clip_on=False, in_layout=False)  # an empty one lies at the origin
    for value, one in measured.items():
        if isinstance(one, Estimate):
            axes.plot([value] * 2, [one.low, one.high], color=colour, alpha=0.45, transform=moved)
    return line


def _scale(axes: Axes, curve: Curve, is_percentage: bool) -> None:
    values = sorted({point.value for point in curve.points})
    if _spans_orders_of_magnitude(values):
        axes.set_xscale("log")
    axes.set_xticks(values, [f"{value:,}" for value in values])
    axes.set_xticks([], minor=True)
    unit = _UNITS.get(curve.varied)
    axes.set_xlabel(f"{curve.varied} ({unit})" if unit else curve.varied)
    axes.margins(x=0.07)
    if len(values) == 1:  # or the axis would span only the gaps between the lines' marks
        axes.set_xlim(values[0] - 1, values[0] + 1)
    axes.set_ylim((-3, 103) if is_percentage else (0, 1.1 * axes.get_ylim()[1]))
    axes.grid(axis="y", color="#e6e6e6")
    axes.set_axisbelow(True)


def _spans_orders_of_magnitude(values: Sequence[int]) -> bool:
    return values[0] > 0 and values[-1] >= 10 * values[0]
