"""Delimited text and workbooks: rows of cells, among which the header and the data must be found."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook

from annotation.tables.blocks import (
    CELLS_IN_BLOCK,
    MAX_COLUMNS,
    Block,
    Source,
    cell_text,
    check_fits_in_memory,
    limited_lines,
)
from annotation.tables.columns import header_score, plain
from annotation.tables.problems import TableError

HEADER_SEARCH_ROWS = 30
MAX_CELL_CHARACTERS = 1_000_000
TOTAL_LABELS = {"total", "totals", "grandtotal", "sum"}
Row = Sequence[str]


csv.field_size_limit(MAX_CELL_CHARACTERS)


def read_workbook(path: Path, name: str, mapping: Mapping[str, str]) -> Source:
    check_fits_in_memory(path.stat().st_size * 5, name)
    book = CalamineWorkbook.from_path(path)

    def rows(sheet: str) -> Iterator[Row]:
        return (
            [cell_text(cell) for cell in row]
            for row in book.get_sheet_by_name(sheet, load_merged_cells=False).iter_rows()
        )

    def score(sheet: str) -> int:
        return max((header_score(row, mapping) for row in islice(rows(sheet), HEADER_SEARCH_ROWS)), default=0)

    scores = {sheet: score(sheet) for sheet in book.sheet_names}
    if len(tables := [sheet for sheet, points in scores.items() if points > 1]) > 1:
        raise TableError(
            f"{name}: the sheets {', '.join(tables)} each hold a table. Save each as its own file."
        )
    return _grid(rows(max(scores, key=scores.__getitem__)), name, mapping)


def read_delimited(text: IO[str], name: str, mapping: Mapping[str, str]) -> Source:
    lines = limited_lines(text, name)
    head = list(islice(lines, HEADER_SEARCH_ROWS))

    def fit(separator: str) -> tuple[int, int]:
        cut = [line[:MAX_CELL_CHARACTERS].replace('"', "").split(separator) for line in head]
        split = Counter(len(row) for row in cut if len(row) > 1)
        return max((header_score(row, mapping) for row in cut), default=0), max(split.values(), default=0)

    separator = max(",;\t|", key=fit)

    def rows() -> Iterator[Row]:
        reader = csv.reader(chain(head, lines), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            # Unlike lists, tuples of text are not scanned again and again by the garbage collector.
            yield from map(tuple, reader)
        except csv.Error as error:
            raise TableError(
                f"{name}, line {reader.line_num}: {error}. "
                "Look for a quotation mark that is not closed or not doubled."
            ) from error

    source = _grid(rows(), name, mapping)
    source.separator = separator
    return source


def _grid(rows: Iterator[Row], name: str, mapping: Mapping[str, str]) -> Source:
    """Find the header below any title rows: the row with most known names, or else the first full one."""
    head = list(islice(rows, HEADER_SEARCH_ROWS))
    if not any(cell.strip() for row in head for cell in row):
        return Source([], iter(()))
    at = max(
        range(len(head)),
        key=lambda at: (header_score(head[at], mapping), sum(bool(cell.strip()) for cell in head[at])),
    )
    header = head[at]
    if len(header) > MAX_COLUMNS:
        raise TableError(f"{name}: more than {MAX_COLUMNS:,} columns.")
    notes: list[str] = []
    return Source(
        list(header), _blocks(chain(head[at + 1 :], rows), header, at + 2, name, notes), notes=notes
    )


def _blocks(rows: Iterator[Row], header: Row, first: int, name: str, notes: list[str]) -> Iterator[Block]:
    width = len(header)
    size = max(CELLS_IN_BLOCK // width, 1)
    following = list(islice(rows, size))
    while chunk := following:
        following = list(islice(rows, size))
        odd = [at for at, row in enumerate(chunk) if len(row) != width or not row[0].strip() or row == header]
        dropped = {at for at in odd if not _is_data(chunk[at], header, f"{name}, row {first + at}")}
        last = next((at for at in reversed(range(len(chunk))) if at not in dropped), None)
        if not following and last is not None and _is_total(chunk[last]):
            dropped.add(last)
            notes.append(f"row {first + last} was taken for a total")
        numbers = np.delete(np.arange(first, first + len(chunk)), list(dropped))
        first += len(chunk)
        if dropped:
            chunk = [row for at, row in enumerate(chunk) if at not in dropped]
        if chunk:
            columns = [pa.array(list(map(itemgetter(at), chunk)), pa.string()) for at in range(width)]
            yield Block(columns, numbers)


def _is_data(row: Row, header: Row, place: str) -> bool:
    """Blank rows, comments and a header repeated by joining files are not data; a ragged row is a fault."""
    filled = [at for at, cell in enumerate(row) if cell.strip()]
    if not filled or row == header or (len(row) != len(header) and row[0].startswith("#")):
        return False
    if len(row) < len(header) or filled[-1] >= len(header):
        raise TableError(
            f"{place}: {len(row)} cells, but the header has {len(header)}. "
            "A cell that holds the separator needs quotation marks."
        )
    return True


def _is_total(row: Row) -> bool:
    label, *figures = [cell.strip() for cell in row if cell.strip()]
    return plain(label) in TOTAL_LABELS and label[0].isupper() and not re.search(r"[^\W\d]", "".join(figures))
