"""Bytes to text."""

import gzip
import io
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

SAMPLE_BYTES = 1 << 20


def _unpacked(path: Path, raw: IO[bytes]) -> io.BufferedIOBase | IO[bytes]:
    return gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw


def encoding_of(path: Path) -> str:
    with path.open("rb") as raw:
        stream = _unpacked(path, raw)
        sample = stream.read(SAMPLE_BYTES)
        # Only a stretch that is not plain ASCII says anything, and it may come late in a long log.
        while sample.isascii() and (more := stream.read(SAMPLE_BYTES)):
            sample = more
        if b"\0" not in sample:
            sample += stream.readline(SAMPLE_BYTES)
    best = from_bytes(sample, preemptive_behaviour=False).best()
    return "utf-8-sig" if best is None or best.encoding in ("ascii", "utf_8") else best.encoding


def decode(path: Path, raw: IO[bytes], encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(_unpacked(path, raw), encoding, newline="")  # type: ignore[type-var]
