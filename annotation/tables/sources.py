"""One reader for every table format: a header, then blocks of columns with their row numbers."""

import csv
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from annotation.tables import label_studio
from annotation.tables.columns import header_score, plain
from annotation.tables.problems import TableError
from annotation.tables.text import decode, encoding_of

FORMATS = (
    dict.fromkeys((".csv", ".tsv", ".tab"), "delimited")
    | dict.fromkeys((".jsonl", ".ndjson", ".json"), "json")
    | dict.fromkeys((".xlsx", ".xls", ".ods"), "workbook")
    | dict.fromkeys((".parquet", ".pq"), "parquet")
)
CELLS_IN_BLOCK = 200_000
HEADER_SEARCH_ROWS = 30
MAX_CELL_CHARACTERS = 1_000_000
MAX_LINE_CHARACTERS = 10_000_000
MAX_COLUMNS = 20_000
MAX_UNSTREAMED_BYTES = 500_000_000
TOTAL_LABELS = {"total", "totals", "grandtotal", "sum"}

csv.field_size_limit(MAX_CELL_CHARACTERS)

Row = Sequence[str]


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


def format_of(name: str) -> str | None:
    path = Path(name.lower())
    if path.suffix == ".gz":
        inner = FORMATS.get(Path(path.stem).suffix)
        return inner if inner in ("delimited", "json") else None
    return FORMATS.get(path.suffix)


@contextmanager
def open_source(
    path: Path, name: str, mapping: Mapping[str, str], encoding: str | None
) -> Iterator[tuple[Source, IO[bytes]]]:
    """The table in a file, and the open file, whose position tells how far the reading has come."""
    try:
        with path.open("rb") as raw:
            form = format_of(path.name)
            if form == "parquet":
                yield _parquet(raw), raw
            elif form == "workbook":
                yield _workbook(path, name, mapping), raw
            else:
                encoding = encoding or encoding_of(path)
                text = decode(path, raw, encoding)
                source = _json(text, name) if form == "json" else _delimited(text, name, mapping)
                source.encoding = "" if encoding.startswith("utf") else encoding
                yield source, raw
    except UnicodeError as error:
        raise TableError(
            f"{name}: not {encoding} text ({error}). Name its encoding in the preview or with --encoding."
        ) from error
    except (OSError, EOFError, zlib.error, pa.ArrowException, CalamineError) as error:
        raise TableError(f"{name}: the file cannot be read: {error}") from error


def _parquet(raw: IO[bytes]) -> Source:
    file = pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False)
    schema = file.schema_arrow
    # A list column may be a feature vector of thousands of numbers.
    width = sum(256 if pa.types.is_nested(column.type) else 1 for column in schema)

    def blocks() -> Iterator[Block]:
        done = 0
        for batch in file.iter_batches(max(1024, CELLS_IN_BLOCK // max(width, 1)), use_threads=False):
            yield Block(batch.columns, np.arange(done + 1, done + 1 + len(batch)))
            done += len(batch)

    return Source(list(schema.names), blocks())


def _workbook(path: Path, name: str, mapping: Mapping[str, str]) -> Source:
    _check_fits_in_memory(path.stat().st_size * 5, name)
    book = CalamineWorkbook.from_path(path)

    def rows(sheet: str) -> Iterator[Row]:
        return (
            [_cell_text(cell) for cell in row]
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


def _cell_text(cell: object) -> str:
    if isinstance(cell, timedelta):
        return f"0:00:{cell.total_seconds()}"
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False)
    if isinstance(cell, bool):
        return str(cell).lower()
    return "" if cell is None else str(cell)


def _lines(text: IO[str], name: str) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS), ""), 1):
        if len(line) == MAX_LINE_CHARACTERS:
            raise TableError(f"{name}, row {number}: longer than {MAX_LINE_CHARACTERS:,} characters.")
        yield line


def _delimited(text: IO[str], name: str, mapping: Mapping[str, str]) -> Source:
    lines = _lines(text, name)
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


def _json(text: IO[str], name: str) -> Source:
    def objects() -> Iterator[tuple[int, dict[str, Any]]]:
        text.seek(0)
        for number, value in _json_values(text, name):
            if isinstance(value, dict):
                yield number, label_studio.flatten(value) if label_studio.is_task(value) else value
            else:
                raise TableError(f"{name}, row {number}: each row must be a JSON object.")

    # Keys may first appear on any line, so the header takes a pass of its own.
    header: dict[str, Any] = {}
    for _, value in objects():
        header.update(value)
        if len(header) > MAX_COLUMNS:
            raise TableError(f"{name}: more than {MAX_COLUMNS:,} different keys.")
    width = sum(len(value) + 1 if isinstance(value, list) else 1 for value in header.values())

    def blocks() -> Iterator[Block]:
        rows = objects()
        while chunk := list(islice(rows, CELLS_IN_BLOCK // max(width, 1) + 1)):
            columns = [
                pa.array([_cell_text(row.get(key)) for _, row in chunk], pa.string()) for key in header
            ]
            yield Block(columns, np.array([number for number, _ in chunk]))

    return Source(list(header), blocks())


def _json_values(text: IO[str], name: str) -> Iterable[tuple[int, object]]:
    start = text.read(200).lstrip()
    text.seek(0)
    if start.startswith("["):
        whole = text.read(MAX_UNSTREAMED_BYTES + 1)
        _check_fits_in_memory(len(whole), name)
        return enumerate(_parse_json(whole, name, 0), 1)
    numbered = enumerate(_lines(text, name), 1)
    return ((number, _parse_json(line, name, number - 1)) for number, line in numbered if line.strip())


def _parse_json(text: str, name: str, lines_before: int) -> Any:
    try:
        return json.loads(text.rstrip())
    except json.JSONDecodeError as error:
        raise TableError(
            f"{name}, line {lines_before + error.lineno}: not JSON Lines or a JSON array ({error.msg})."
        ) from error
    except (RecursionError, ValueError) as error:
        raise TableError(
            f"{name}, line {lines_before + 1}: a value is nested too deeply or too long."
        ) from error


def _check_fits_in_memory(size: int, name: str) -> None:
    if size > MAX_UNSTREAMED_BYTES:
        raise TableError(
            f"{name}: too large for a format that cannot stream. Save it as CSV, JSON Lines or Parquet."
        )
