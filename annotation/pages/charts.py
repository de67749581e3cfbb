"""A chart as data. `parts/chart.html` shows it, with its table and downloads, and keeps it up to date."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Axis:
    label: str
    """With its unit."""
    places: int = 0
    from_zero: bool = False
    names: Sequence[str] = ()
    """For categories: the value 0 stands for the first."""


@dataclass(frozen=True)
class Series:
    label: str
    points: Sequence[Sequence[float | None]]
    """(x, y), or (x, y, low, high) for a band. A y of None breaks the line."""
    kind: Literal["line", "dashed", "dotted", "dots", "bars"] = "line"
    colour: int = 1
    """From 1 to 6, or 0 for grey."""
    meaning: str = ""


@dataclass(frozen=True)
class Chart:
    id: str
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    note: str = ""
    empty: str = "Nothing to show yet."
    marks: Sequence[tuple[float, str]] = ()
    """Events along the x axis."""
    levels: Sequence[tuple[float, str]] = ()
    """Values on the y axis, such as a target."""
    tall: bool = False

    def data(self) -> dict[str, Any]:
        drawn = [
            vars(series) for series in self.series if any(point[1] is not None for point in series.points)
        ]
        return vars(self) | {"x": vars(self.x), "y": vars(self.y), "series": drawn}
