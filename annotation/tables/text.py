"""Bytes to text."""

import gzip
import io
import re
from functools import partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import IO, Any

import chardet

LINE_BYTES = 10_000
SAMPLE_LINES = 2_000
# What spreadsheets save. A few names hardly tell a language, so the commonest code page is favoured.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp874", "cp932", "gb18030", "cp949", "big5hkscs"]
ENCODINGS += [f"cp{page}" for page in range(1250, 1258)]
ODDS: dict[str | None, float] = {"Windows-1252": 2}


def _unpacked(path: Path, raw: IO[bytes]) -> Any:
    return gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw


def encoding_of(path: Path) -> str:
    """Only cells that are not plain ASCII say anything, and they may come late in a long log."""
    with path.open("rb") as raw:
        lines = iter(partial(_unpacked(path, raw).readline, LINE_BYTES), b"")
        telling: list[bytes] = list(islice(filterfalse(bytes.isascii, lines), SAMPLE_LINES))
    cells = re.split(rb"[,;\t\r\n]", b"".join(telling))
    sample = b" ".join(dict.fromkeys(cell for cell in cells if not cell.isascii()))
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=ENCODINGS)
    likeliest = max(guesses, key=lambda guess: guess["confidence"] * ODDS.get(guess["encoding"], 1))
    return (likeliest["encoding"] or "utf-8").lower()


def decode(path: Path, raw: IO[bytes], encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(_unpacked(path, raw), encoding, newline="")
