"""What every format is read into: a header, then blocks of columns with their row numbers."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from typing import IO

import numpy as np
import pyarrow as pa

from annotation.tables.problems import TableError

CELLS_IN_BLOCK = 200_000
MAX_LINE_CHARACTERS = 10_000_000
MAX_COLUMNS = 20_000
MAX_UNSTREAMED_BYTES = 500_000_000


@dataclass
class Block:
    columns: list[pa.Array]
    numbers: np.ndarray
    """Each row's number as a spreadsheet or an editor shows it."""


@dataclass
class Source:
    header: list[str]
    blocks: Iterator[Block]
    separator: str = ""
    encoding: str = ""
    """Only when it is not Unicode, and so is a guess."""
    notes: list[str] = field(default_factory=list)
    """What was left out on the way."""

    def __post_init__(self) -> None:
        self.header = [
            name.replace("\0", "").encode(errors="replace").decode().strip() for name in self.header
        ]


def cell_text(cell: object) -> str:
    if isinstance(cell, timedelta):
        return f"0:00:{cell.total_seconds()}"
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False)
    if isinstance(cell, bool):
        return str(cell).lower()
    return "" if cell is None else str(cell)


def limited_lines(text: IO[str], name: str) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS), ""), 1):
        if len(line) == MAX_LINE_CHARACTERS:
            raise TableError(f"{name}, row {number}: longer than {MAX_LINE_CHARACTERS:,} characters.")
        yield line


def check_fits_in_memory(size: int, name: str) -> None:
    if size > MAX_UNSTREAMED_BYTES:
        raise TableError(
            f"{name}: too large for a format that cannot stream. Save it as CSV, JSON Lines or Parquet."
        )
