"""A vocabulary file: plain text with a tag a line, or a table with a tag a row."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from annotation.tables.columns import plain
from annotation.tables.problems import TableError, quoted
from annotation.tables.sources import FORMATS, format_of, open_source
from annotation.tables.text import decode, encoding_of

MAX_ENTRIES = 100_000
TAG_COLUMNS = ("tag", "tags", "tagname", "label", "labels", "keyword", "keywords", "term", "name")
ALIAS_COLUMNS = ("aliases", "alias", "synonyms", "synonym")
YES = {"1", "true", "yes", "y", "x", "blocked"}
NO = {"", "0", "false", "no", "n"}


@dataclass(frozen=True)
class Entry:
    name: str
    aliases: tuple[str, ...] = ()
    blocked: bool = False


def read_vocabulary(path: Path, name: str) -> list[Entry]:
    if path.suffix.lower() != ".txt" and format_of(path.name) is None:
        raise TableError(f"{name}: a vocabulary is a .txt file or a table ({', '.join(FORMATS)}).")
    rows = _table(path, name) if format_of(path.name) else _lines(path, name)
    entries = list(islice((entry for entry in rows if entry.name.strip()), MAX_ENTRIES + 1))
    if len(entries) > MAX_ENTRIES:
        raise TableError(f"{name}: more than {MAX_ENTRIES:,} tags.")
    if not entries:
        raise TableError(f"{name}: there are no tags in it.")
    if any("\0" in text for entry in entries for text in (entry.name, *entry.aliases)):
        raise TableError(f"{name}: it holds null characters, so it is not text.")
    return entries


def _lines(path: Path, name: str) -> Iterator[Entry]:
    try:
        with path.open("rb") as raw:
            yield from map(Entry, decode(path, raw, encoding_of(path)))
    except UnicodeError as error:
        raise TableError(f"{name}: not text ({error}).") from error


def _table(path: Path, name: str) -> Iterator[Entry]:
    # The reader finds a header by its id column, which here is the tag.
    with open_source(path, name, dict.fromkeys(TAG_COLUMNS, "video_id"), None) as (source, _):
        header = [plain(column) for column in source.header]

        def place(names: tuple[str, ...]) -> int | None:
            return next((header.index(column) for column in names if column in header), None)

        places = [place(TAG_COLUMNS), place(ALIAS_COLUMNS), place(("blocked",))]
        if places[0] is None and len(header) > 1:
            raise TableError(f"{name}: no column is called tag. It has: {quoted(', '.join(source.header))}.")
        if places[0] is None:
            # A single column needs no heading.
            places = [0, None, None]
            yield from map(Entry, source.header)
        for block in source.blocks:
            blank = [None] * len(block.numbers)
            columns = [blank if at is None else block.columns[at].to_pylist() for at in places]
            for number, tag, aliases, blocked in zip(block.numbers, *columns, strict=True):
                yield Entry(_text(tag), _aliases(aliases), _is_yes(blocked, f"{name}, row {number}"))


def _text(cell: object) -> str:
    return "" if cell is None else str(cell)


def _aliases(cell: object) -> tuple[str, ...]:
    with suppress(ValueError, RecursionError):
        cell = json.loads(cell) if isinstance(cell, str) and cell.startswith("[") else cell
    return tuple(map(_text, cell) if isinstance(cell, list) else re.split(r"[|;,\n]", _text(cell)))


def _is_yes(cell: object, place: str) -> bool:
    if (word := _text(cell).strip().casefold()) not in YES | NO:
        raise TableError(f"{place}, column blocked: {quoted(cell)} is neither yes nor no.")
    return word in YES
