"""A table before it is written in any format."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Estimate:
    """A percentage with its 95% interval and, over several training seeds, their spread."""

    value: float
    low: float
    high: float
    spread: float | None = None  # the sample standard deviation

    def __str__(self) -> str:
        spread = "" if self.spread is None else f" ± {self.spread:.1f}"
        return f"{self.value:.1f}{spread} ({self.low:.1f}\N{EN DASH}{self.high:.1f})"


Cell = str | int | float | Estimate | None  # None where there is nothing to say


@dataclass(frozen=True)
class Column:
    heading: str
    cells: list[Cell]

    @property
    def is_text(self) -> bool:
        return any(isinstance(cell, str) for cell in self.cells)


@dataclass(frozen=True)
class Grid:
    columns: list[Column]
    notes: list[str] = field(default_factory=list)
