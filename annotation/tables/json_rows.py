"""JSON Lines and JSON arrays: an object is a row."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

import numpy as np
import pyarrow as pa

from annotation.tables import label_studio
from annotation.tables.blocks import (
    CELLS_IN_BLOCK,
    MAX_COLUMNS,
    MAX_UNSTREAMED_BYTES,
    Block,
    Source,
    cell_text,
    check_fits_in_memory,
    limited_lines,
)
from annotation.tables.problems import TableError


def read_json(text: IO[str], name: str) -> Source:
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
            columns = [pa.array([cell_text(row.get(key)) for _, row in chunk], pa.string()) for key in header]
            yield Block(columns, np.array([number for number, _ in chunk]))

    return Source(list(header), blocks())


def _json_values(text: IO[str], name: str) -> Iterable[tuple[int, object]]:
    start = text.read(200).lstrip()
    text.seek(0)
    if start.startswith("["):
        whole = text.read(MAX_UNSTREAMED_BYTES + 1)
        check_fits_in_memory(len(whole), name)
        return enumerate(_parse_json(whole, name, 0), 1)
    numbered = enumerate(limited_lines(text, name), 1)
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
