"""Opening a table of any format."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError

from annotation.tables.blocks import CELLS_IN_BLOCK, Block, Source
from annotation.tables.grids import read_delimited, read_workbook
from annotation.tables.json_rows import read_json
from annotation.tables.problems import TableError
from annotation.tables.text import decode, encoding_of

FORMATS = (
    dict.fromkeys((".csv", ".tsv", ".tab"), "delimited")
    | dict.fromkeys((".jsonl", ".ndjson", ".json"), "json")
    | dict.fromkeys((".xlsx", ".xls", ".ods"), "workbook")
    | dict.fromkeys((".parquet", ".pq"), "parquet")
)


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
                yield read_workbook(path, name, mapping), raw
            else:
                encoding = encoding or encoding_of(path)
                text = decode(path, raw, encoding)
                source = read_json(text, name) if form == "json" else read_delimited(text, name, mapping)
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
