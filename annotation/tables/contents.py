"""Everything that a set of files holds, checked, with ids turned into row numbers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from annotation.tables.problems import Problems
from annotation.tables.reader import InputFile
from annotation.tables.survey import Finding

SPLIT_PARTS = ("pool", "initial", "test")
VIDEO_FIELDS = pa.schema(
    {
        "video": pa.int32(),
        "title": pa.large_string(),
        "description": pa.large_string(),
        "duration": pa.float64(),
        "cost": pa.float64(),
        "source": pa.large_string(),
    }
)


class Index:
    """Numbers ids in the order in which they are first met."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self.numbers = {name: number for number, name in enumerate(known)}
        self.known = len(self.numbers)

    def __len__(self) -> int:
        return len(self.numbers)

    def names(self) -> list[str]:
        return list(self.numbers)

    def add(self, name: str) -> int:
        return self.numbers.setdefault(name, len(self.numbers))

    def encode(self, ids: pa.Array, add: bool = True) -> np.ndarray:
        """The number of each id; -1 for one that is unknown and is not to be added."""
        encoded, numbers = ids.dictionary_encode(), self.numbers
        names = encoded.dictionary.to_pylist()
        if add:
            found = [numbers.setdefault(name, len(numbers)) for name in names]
        else:
            found = [numbers.get(name, -1) for name in names]
        return np.asarray(np.array(found, np.int32)[encoded.indices.to_numpy()])


class Pairs:
    """A set of pairs of row numbers, each with a flag that is set if any of its repeats had it.

    A pair takes eight bytes, and repeats are merged as they come, so a log can be far longer than memory.
    """

    def __init__(self) -> None:
        self._parts = [np.empty(0, np.int64)]
        self._unmerged = 0

    def add(self, first: np.ndarray, second: np.ndarray, flag: np.ndarray | bool = True) -> None:
        self._parts.append(first.astype(np.int64) << 32 | second.astype(np.int64) << 1 | flag)
        self._unmerged += len(first)
        if self._unmerged > max(len(self._parts[0]), 4_000_000):
            self._merged()

    def _merged(self) -> np.ndarray:
        if self._unmerged:
            packed = np.concatenate(self._parts)
            packed.sort()
            self._parts, self._unmerged = [packed[np.append(np.diff(packed >> 1) != 0, True)]], 0
        return self._parts[0]

    def __len__(self) -> int:
        return len(self._merged())

    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The pairs in order, and their flags."""
        packed = self._merged()
        return (packed >> 32).astype(np.int32), (packed >> 1 & 0x7FFFFFFF).astype(np.int32), packed & 1 == 1


class FeatureRows(NamedTuple):
    file: InputFile
    videos: np.ndarray
    """The video of each row of the file; -1 for a row that is skipped."""
    width: int


@dataclass
class Contents:
    video_ids: Index = field(default_factory=Index)
    viewer_ids: Index = field(default_factory=Index)
    tag_names: Index = field(default_factory=Index)
    videos: pa.Table = field(default_factory=VIDEO_FIELDS.empty_table)
    """One row for each video that the files describe; null where they say nothing."""
    records: Pairs = field(default_factory=Pairs)
    """Viewer, video, watched."""
    tags: Pairs = field(default_factory=Pairs)
    """Video, tag."""
    hints: Pairs = field(default_factory=Pairs)
    profiles: dict[int, dict[str, str]] = field(default_factory=dict)
    features: FeatureRows | None = None
    splits: dict[int, list[tuple[np.ndarray, np.ndarray]]] = field(default_factory=dict)
    """By number: blocks of videos, each with its place in `SPLIT_PARTS`."""
    relevance: dict[str, list[str]] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    problems: Problems = field(default_factory=Problems)
    unknown_rows: int = 0
    """Rows about unknown videos, left out on request."""
