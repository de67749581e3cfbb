"""Bytes to text."""

import gzip
import io
from pathlib import Path
from typing import IO

import chardet

BLOCK_BYTES = 1 << 20
SAMPLE_BYTES = 100_000


def _unpacked(path: Path, raw: IO[bytes]) -> io.BufferedIOBase | IO[bytes]:
    return gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw


def encoding_of(path: Path) -> str:
    with path.open("rb") as raw:
        stream = _unpacked(path, raw)
        sample = stream.read(100)
        if b"\0" not in sample:
            sample += stream.readline(BLOCK_BYTES)
            # Only lines that are not plain ASCII say anything, and they may come late in a long log.
            while len(sample) < SAMPLE_BYTES and (block := stream.read(BLOCK_BYTES)):
                block += stream.readline(BLOCK_BYTES)
                if not block.isascii():
                    sample += b"".join(line for line in block.splitlines(True) if not line.isascii())
    if sample.isascii() and b"\0" not in sample:
        return "utf-8"
    return (chardet.detect(sample, prefer_superset=True)["encoding"] or "utf-8").lower()


def decode(path: Path, raw: IO[bytes], encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(_unpacked(path, raw), encoding, newline="")  # type: ignore[arg-type]
