"""Bytes to text."""

import gzip
import io
from collections.abc import Iterator
from functools import partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import IO, Any

import chardet

LINE_BYTES = 100_000
SAMPLE_LINES = 500


def _unpacked(path: Path, raw: IO[bytes]) -> Any:
    return gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw


def encoding_of(path: Path) -> str:
    """From the lines that are not plain ASCII, which may come late in a long log."""
    with path.open("rb") as raw:
        lines: Iterator[Any] = iter(partial(_unpacked(path, raw).readline, LINE_BYTES), b"")
        sample = b"".join(islice(filterfalse(bytes.isascii, lines), SAMPLE_LINES))
    guess = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    return (guess["encoding"] or "utf-8").lower()


def decode(path: Path, raw: IO[bytes], encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(_unpacked(path, raw), encoding, newline="")
