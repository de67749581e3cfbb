"""Learning curves with error bands."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

Row = Mapping[str, Any]


def plot_curves(
    lines: Mapping[str, Sequence[Row]], measure: str, axes: Mapping[str, str], path: Path
) -> None:
    """A panel for each column in `axes`, which also gives the labels, `measure`'s included.

    A line is the mean of its rows in each round, within one standard error.
    """
    columns = [column for column in axes if column != measure]
    figure = Figure(figsize=(6 * len(columns), 4.4), layout="constrained")
    panels = figure.subplots(1, len(columns), sharey=True, squeeze=False)[0]
    for panel, column in zip(panels, columns, strict=True):
        for name, rows in lines.items():
            rounds: dict[int, list[tuple[float, float]]] = {}
            for row in rows:
                if row[measure] is not None:
                    rounds.setdefault(row["round"], []).append((row[column], row[measure]))
            x, y = np.array([np.mean(points, axis=0) for points in rounds.values()]).reshape(-1, 2).T
            error = np.array([standard_error([value for _, value in points]) for points in rounds.values()])
            (line,) = panel.plot(x, y, marker="o", markersize=3, label=name)
            panel.fill_between(x, y - error, y + error, color=line.get_color(), alpha=0.15, linewidth=0)
        panel.set_xlabel(axes[column])
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel(axes[measure])
    panels[-1].legend(frameon=False, fontsize="small")
    figure.suptitle("Mean of the runs, within one standard error", fontsize="medium")
    figure.savefig(path, dpi=130)


def standard_error(values: Sequence[float]) -> float:
    return float(np.std(values, ddof=1) / np.sqrt(len(values))) if len(values) > 1 else 0.0
