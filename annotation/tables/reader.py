"""A user's file, opened and recognised."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from annotation.tables.blocks import Source
from annotation.tables.cells import Cells
from annotation.tables.columns import Layout, recognise
from annotation.tables.options import Options
from annotation.tables.problems import Problems
from annotation.tables.sources import open_source

Progress = Callable[[str, float], None]
"""Told what is being done, and what share of that is done."""


def quiet(step: str, share: float) -> None:
    pass


@dataclass(frozen=True)
class InputFile:
    name: str
    """How the user knows it: its path below the folder that they gave."""
    path: Path
    alone: bool = False
    """It was named on its own, not found in a folder."""


@dataclass
class Table:
    file: InputFile
    source: Source
    layout: Layout
    raw: IO[bytes]
    decimal: str | None

    def cells(self, problems: Problems, progress: Progress = quiet) -> Iterator[Cells]:
        size = self.file.path.stat().st_size or 1
        marks: dict[int | None, str | None] = {None: self.decimal}
        for block in self.source.blocks:
            yield Cells(self.file.name, self.source, self.layout, block, problems, marks)
            progress(f"Reading {self.file.name}", self.raw.tell() / size)


@contextmanager
def open_table(file: InputFile, options: Options) -> Iterator[Table]:
    mapping = options.columns_of(file.name)
    with open_source(file.path, file.name, mapping, options.encoding) as (source, raw):
        layout = recognise(file.name, source.header, mapping, options.kinds.get(file.name))
        yield Table(file, source, layout, raw, options.decimal)
