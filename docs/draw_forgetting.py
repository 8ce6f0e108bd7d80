"""Draw the README's curve from the table in docs/memories.md: `python docs/draw_forgetting.py`."""

import re
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from robomem.report.curves.figure import COLOURS, MARKERS

DOCS = Path(__file__).parent
CHANCE, LONGEST_TRAINED = 12, 240
DODGE = 1.025  # between two planners' marks at one delay, as a ratio


def scores() -> dict[str, dict[int, tuple[int, ...]]]:
    """Each planner's TSR and its interval, by delay."""
    section = (DOCS / "memories.md").read_text().partition("### Over the delay")[2]
    rows = [
        line.split("|")[1:-1] for line in re.findall(r"(?:^\|.*\n)+", section, re.M)[0].splitlines()
    ]
    delays = [int(re.sub(r"\D", "", cell)) for cell in rows[0][1:]]
    return {
        name.strip(" `"): {
            delay: tuple(map(int, re.findall(r"\d+", cell)[:3]))
            for delay, cell in zip(delays, cells, strict=True)
            if cell.strip()
        }
        for name, *cells in rows[2:]
    }


def draw(lines: dict[str, dict[int, tuple[int, ...]]]) -> Figure:
    figure = Figure(figsize=(7.5, 3.4), layout="constrained")
    axes = figure.subplots()
    for number, (name, points) in enumerate(lines.items()):
        at = [delay * DODGE ** (number - len(lines) // 2) for delay in points]
        tsr, low, high = zip(*points.values(), strict=True)
        axes.plot(at, tsr, "-" + MARKERS[number], color=COLOURS[number], label=name)
        axes.vlines(at, low, high, color=COLOURS[number], alpha=0.35)
    axes.axhline(CHANCE, color="#777", linestyle="--", zorder=0, label="chance")
    delays = sorted({delay for points in lines.values() for delay in points})
    axes.set(xscale="log", xlabel="Seconds from the last cue to the question", ylim=(-3, 103))
    axes.set(ylabel="Task success on endurance (%)", xlim=(delays[0] / 1.3, delays[-1] * 1.3))
    axes.axvspan(
        LONGEST_TRAINED,
        delays[-1] * 1.3,
        color="#f3f3f3",
        zorder=-1,
        label="longer than\nin training",
    )
    axes.set_xticks(delays, [f"{delay:,}" for delay in delays])
    axes.set_xticks([], minor=True)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False)
    return figure


if __name__ == "__main__":
    with matplotlib.rc_context({"font.size": 9, "svg.hashsalt": "robomem"}):
        draw(scores()).savefig(DOCS / "images/forgetting.svg", metadata={"Date": None})
