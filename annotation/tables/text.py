"""Bytes to text."""

import gzip
import io
import re
from pathlib import Path
from typing import IO

import chardet

BLOCK_BYTES = 1 << 20
SAMPLE_BYTES = 100_000
WESTERN = "windows-1252"
OTHER_LATIN = ("windows-1250", "windows-1254", "windows-1257")
# Western text has its accents and signs singly or in pairs, and no use for the other bytes above ASCII.
NOT_WESTERN = re.compile(
    rb"[\x80-\xff]{3}|[^\x01-\x80\x85\x91-\x97\x99\xa0\xa1\xa3\xa9-\xab\xae\xb0\xb4\xb7\xba\xbb\xbf-\xff]"
)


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
    guess = (chardet.detect(sample, prefer_superset=True)["encoding"] or "utf-8").lower()
    return guess if guess.startswith("utf") or NOT_WESTERN.search(sample) else _latin_code_page(sample)


def _latin_code_page(sample: bytes) -> str:
    """A few accents among ids hardly tell a language, so the commonest code page is favoured."""
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=[WESTERN, *OTHER_LATIN])
    odds = {str(guess["encoding"]).lower(): guess["confidence"] for guess in guesses}
    odds[WESTERN] = 2 * odds.get(WESTERN, 0)
    return max((WESTERN, *OTHER_LATIN), key=lambda encoding: odds.get(encoding, 0))


def decode(path: Path, raw: IO[bytes], encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(_unpacked(path, raw), encoding, newline="")  # type: ignore[arg-type]
