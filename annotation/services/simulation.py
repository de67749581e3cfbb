"""A simulation from its input files to its output files. It needs no database."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from annotation.errors import Invalid
from annotation.learning import simulation
from annotation.learning.simulation import Progress, Row, Settings
from annotation.tables.folder import read_folder
from annotation.tables.writers import csv_stream

Columns = Mapping[str, Sequence[Any]]


def simulate(
    source: Path, settings: Settings, out: Path, features: Path | None, on_round: Callable[[Progress], None]
) -> dict[str, list[Row]]:
    """Writes curve.csv, picks.csv, predictions.csv and curve.png. Returns each line's points."""
    if not source.exists():
        raise Invalid(f"There is no folder or file {source}.")
    if source.is_dir():
        runs = simulation.recommendation_runs(read_folder(source, features), settings)
    else:
        runs = simulation.classification_runs(source, settings)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Invalid(f"The folder {out} cannot be made: {error.strerror}.") from error

    lines: dict[str, list[Row]] = {}
    curve: list[tuple[Columns, Row]] = []
    picks: list[tuple[Columns, Row]] = []
    predictions: dict[tuple[Any, ...], tuple[Columns, Row]] = {}
    for progress in runs:
        lines.setdefault(progress.line, []).append(progress.point)
        curve.append(({name: [value] for name, value in progress.point.items()}, progress.run))
        picks.append((progress.picks, progress.run))
        predictions[tuple(progress.run.values())] = (progress.predictions, progress.run)
        on_round(progress)

    several = len(predictions) > 1
    _write(out / "curve.csv", curve, name_runs=True)
    _write(out / "picks.csv", picks, name_runs=several)
    _write(out / "predictions.csv", list(predictions.values()), name_runs=several)
    simulation.plot(lines, settings.cost, out / "curve.png")
    return lines


def _write(path: Path, parts: list[tuple[Columns, Row]], *, name_runs: bool) -> None:
    table: dict[str, list[Any]] = {}
    for columns, run in parts:
        length = len(next(iter(columns.values())))
        labels = {name: [value] * length for name, value in run.items() if name_runs}
        for name, values in {**columns, **labels}.items():
            table.setdefault(name, []).extend(values)
    with path.open("wb") as file:
        file.writelines(csv_stream(pa.table(table).schema, zip(*table.values(), strict=True)))
