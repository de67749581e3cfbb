"""Relevance lists in the CBVRP challenge's format: a video's id, then those relevant to it, best first."""

import csv
import zlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from annotation.tables import formulas
from annotation.tables.columns import plain
from annotation.tables.problems import TableError
from annotation.tables.text import decode, encoding_of

SEPARATORS = ",;\t|"
SAMPLE_LINES = 30
HEADINGS = {"videoid", "queryid"}


def read_relevance(path: Path) -> dict[str, list[str]]:
    lists: dict[str, list[str]] = {}
    for number, (query, *relevant) in read_rows(path):
        relevant = list(filter(None, relevant))
        if not query:
            raise TableError(f"{path.name}, row {number}: the first cell must hold a video's id.")
        # A lone cell is a title, a note or an empty list.
        if relevant and lists.setdefault(query, relevant) != relevant:
            raise TableError(f"{path.name}, row {number}: the video “{query}” already has another list.")
    return lists


def read_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The numbered rows that hold ids. They may differ in length, and need no header."""
    try:
        with path.open("rb") as raw:
            text = decode(path, raw, encoding_of(path))
            head = list(islice(text, SAMPLE_LINES))
            separator = max(SEPARATORS, key="".join("".join(head).split('"')[::2]).count)
            rows = csv.reader(chain(head, text), delimiter=separator, skipinitialspace=True, strict=True)
            for row in rows:
                cells = [cell.strip() for cell in row]
                if any(cells) and not (rows.line_num == 1 and plain(cells[0]) in HEADINGS):
                    yield rows.line_num, _restored(cells)
    except (OSError, EOFError, zlib.error, UnicodeError, csv.Error) as error:
        raise TableError(f"{path.name}: the file cannot be read: {error}") from error


def write_relevance(path: Path, lists: Mapping[str, Iterable[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        plainly, quoted = (
            csv.writer(file, lineterminator="\n", quoting=how) for how in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
        )
        for query, ids in lists.items():
            row = formulas.protect(pa.array([query, *ids])).to_pylist()
            # Bare, another separator inside an id could be taken for the file's own.
            (quoted if set(SEPARATORS) & set("".join(row)) else plainly).writerow(row)


def _restored(cells: list[str]) -> list[str]:
    return formulas.restore(pa.array(cells)).to_pylist() if "'" in "".join(cells) else cells
