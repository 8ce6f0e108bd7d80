"""The points of a curve, each of which is a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from robomem.agent.settings.record import AgentRecord
from robomem.core.json_files import read_json
from robomem.evaluation.results import Run
from robomem.evaluation.summary import score
from robomem.evaluation.traces import trace_path
from robomem.report.facts import DIALS, mean_ceiling, run_names
from robomem.report.tables.grid import Column, Estimate, Grid
from robomem.report.tables.rows import Entry

CAPACITY, BUDGET = "capacity", "budget"
PAGE_FILE = "curve.html"


@dataclass(frozen=True)
class CurvePoint:
    """One policy at one value. Scores are percentages.

    Attributes:
        policy: The name of its line.
        value: Of the dial, the capacity or the budget.
        run: Its episodes, with `tsr`, `tsr_ci`, `csr` and `evidence_kept`.
        chance: The best success of any policy with no memory, averaged over the tasks.
        call_ms: The mean milliseconds of a planner's call, or None if none was timed.
    """

    policy: str
    value: int
    run: Run
    chance: float
    call_ms: float | None

    @property
    def success(self) -> Estimate:
        return Estimate(self.run.tsr, *self.run.tsr_ci)

    @property
    def span(self) -> Estimate | float | None:
        return Entry([self.run]).span()

    @property
    def evidence_kept(self) -> Estimate | None:
        scores = score(self.run.results)
        kept, interval = scores.evidence_kept, scores.evidence_kept_ci
        return None if kept is None or interval is None else Estimate(kept, *interval)


@dataclass(frozen=True)
class Curve:
    """What `robomem.curve` returns. In a notebook it shows as its figure.

    Attributes:
        path: The folder, with `curve.html`, `curve.svg`, `curve.pdf` and `curve.csv`.
        varied: The name of the dial, `"capacity"` or `"budget"`.
        points: All that the folder holds, by policy and then by value.
        problems: What went wrong, such as episodes that ended in an error.
    """

    path: Path
    varied: str
    points: list[CurvePoint]
    problems: tuple[str, ...] = ()

    @property
    def report(self) -> Path:
        """Its HTML page."""
        return self.path / PAGE_FILE

    @property
    def lines(self) -> dict[str, list[CurvePoint]]:
        """The points of each policy."""
        names = dict.fromkeys(point.policy for point in self.points)
        return {name: [one for one in self.points if one.policy == name] for name in names}

    def _repr_svg_(self) -> str:
        return self.report.with_suffix(".svg").read_text(encoding="utf-8")


def points_of(
    varied: str, lines: Sequence[Mapping[int, Run]], chances: Mapping[int, float]
) -> list[CurvePoint]:
    """`lines` has each policy's runs, and `chances` the chance rates, by value."""
    examples = [_as_line(line[min(line)], varied) for line in lines]
    return [
        CurvePoint(name, value, run, chances[value], _call_ms(run))
        for name, line in zip(run_names(examples, but=DIALS), lines, strict=True)
        for value, run in sorted(line.items())
    ]


def point_grid(curve: Curve) -> Grid:
    points = curve.points
    scores = [score(point.run.results) for point in points]
    columns = [
        Column("Policy", [point.policy for point in points]),
        Column(curve.varied, [point.value for point in points]),
        Column("Episodes", [one.episodes for one in scores]),
        Column("Errors", [one.errors or None for one in scores]),
        Column("TSR", [point.success for point in points]),
        Column("Chance", [point.chance for point in points]),
        Column("Ceiling", [mean_ceiling(point.run) for point in points]),
        Column("Span", [point.span for point in points]),
        Column("Evidence kept", [point.evidence_kept for point in points]),
        Column("Most frames shown", [one.most_frames_shown or None for one in scores]),
        Column("Most frames held", [one.most_frames_held or None for one in scores]),
        Column("Most bytes held", [one.most_bytes_held or None for one in scores]),
        Column("ms a call", [point.call_ms for point in points]),
    ]
    return Grid([one for one in columns if any(cell is not None for cell in one.cells)])


def without_varied(agent: AgentRecord, varied: str) -> AgentRecord:
    """What the agents at all points of a line have in common."""
    if varied == BUDGET:
        return agent.model_copy(update={BUDGET: None})
    return agent.without_memory_setting(varied) if varied == CAPACITY else agent


def _as_line(run: Run, varied: str) -> Run:
    """The run as its line is named, in which what varies has no place."""
    agent = without_varied(run.settings.policy, varied)
    return Run(run.path.parent, run.settings.model_copy(update={"policy": agent}), run.results)


def _call_ms(run: Run) -> float | None:
    paths = (trace_path(run, result) for result in run.results)
    # Not through `Trace`, which would list every frame of every call.
    calls = (call for path in paths if path.exists() for call in read_json(path)["calls"])
    seconds = [call["seconds"] for call in calls]
    return 1000 * fmean(seconds) if seconds else None
