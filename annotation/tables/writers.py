"""Rows out, as a stream of bytes in CSV, JSON Lines or Parquet."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from annotation.tables import formulas

ROWS_IN_BLOCK = 20_000

Rows = Iterable[Sequence[Any]]


def _blocks(rows: Rows) -> Iterator[list[Sequence[Any]]]:
    rows = iter(rows)
    while block := list(islice(rows, ROWS_IN_BLOCK)):
        yield block


def _arrow(schema: pa.Schema, block: list[Sequence[Any]]) -> pa.Table:
    return pa.table([list(column) for column in zip(*block, strict=True)], schema=schema)


def _for_spreadsheet(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_list(column.type):
        return pa.array(
            [json.dumps(cell, ensure_ascii=False) if cell else None for cell in column.to_pylist()]
        )
    return formulas.protect(column) if pa.types.is_string(column.type) else column


def csv_stream(schema: pa.Schema, rows: Rows) -> Iterator[bytes]:
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(formulas.protect(pa.array(schema.names)).to_pylist())
    yield header.getvalue().encode()
    for block in _blocks(rows):
        sink = io.BytesIO()
        table = pa.table([_for_spreadsheet(column) for column in _arrow(schema, block)], schema.names)
        pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(include_header=False))
        yield sink.getvalue()


def _json(value: object) -> str:
    """Money is written as text, so that no reader rounds it."""
    return json.dumps(
        value,
        ensure_ascii=False,
        default=lambda odd: odd.isoformat() if isinstance(odd, datetime) else str(odd),
    )


def jsonl_stream(schema: pa.Schema, rows: Rows) -> Iterator[bytes]:
    names = schema.names
    for block in _blocks(rows):
        yield "".join(_json(dict(zip(names, row, strict=True))) + "\n" for row in block).encode()


def json_array_stream(values: Iterable[object]) -> Iterator[bytes]:
    yield b"["
    for number, value in enumerate(values):
        yield f"{',' if number else ''}\n{_json(value)}".encode()
    yield b"\n]\n"


def parquet_stream(schema: pa.Schema, rows: Rows) -> Iterator[bytes]:
    sink = io.BytesIO()

    def written() -> bytes:
        # The writer counts its own position, so what has been sent can be forgotten.
        chunk = sink.getvalue()
        sink.seek(0)
        sink.truncate()
        return chunk

    with pq.ParquetWriter(sink, schema) as writer:
        for block in _blocks(rows):
            writer.write_table(_arrow(schema, block))
            yield written()
    yield written()


FORMATS: dict[str, tuple[Callable[[pa.Schema, Rows], Iterator[bytes]], str]] = {
    "csv": (csv_stream, "text/csv; charset=utf-8"),
    "jsonl": (jsonl_stream, "application/x-ndjson"),
    "parquet": (parquet_stream, "application/vnd.apache.parquet"),
}
