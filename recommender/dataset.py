"""What a model may know: the same structure for a live round and a simulated one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float32]
Indices = NDArray[np.integer]
Mask = NDArray[np.bool_]


def rows_of(keys: NDArray[np.int64], wanted: NDArray[np.integer]) -> NDArray[np.int64]:
    """The position of each wanted key among `keys`, or -1 where it is absent."""
    if not len(keys):
        return np.full(len(wanted), -1)
    order = np.argsort(keys, kind="stable")
    rows = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
    return np.where(keys[rows] == wanted, rows, -1)


@dataclass(frozen=True)
class Records:
    """One entry for each (viewer, video) pair, as row numbers of a `Dataset`."""

    viewer: Indices
    video: Indices
    watched: Mask

    def __len__(self) -> int:
        return len(self.watched)

    def select(self, keep: Mask | Indices) -> Self:
        return replace(self, viewer=self.viewer[keep], video=self.video[keep], watched=self.watched[keep])

    def __add__(self, other: "Records") -> "Records":
        return Records(
            np.concatenate([self.viewer, other.viewer]),
            np.concatenate([self.video, other.video]),
            np.concatenate([self.watched, other.watched]),
        )


@dataclass(frozen=True)
class Tagging:
    """Which videos have which tags, and what those tags mean."""

    video: Indices
    """A row number for each (video, tag) pair."""
    tag: NDArray[np.int64]
    """A tag key for each pair."""
    keys: NDArray[np.int64]
    vectors: Floats
    """The meaning of each of `keys`, which hold at least every key in `tag`."""


@dataclass(frozen=True)
class Dataset:
    """A catalogue and its training records.

    A view that is missing for one video is a row of zeros; one that is missing for all has no
    columns. The keys identify rows and columns between rounds, while videos, viewers and tags
    come and go, so that a model can start from the last one.
    """

    video_keys: NDArray[np.int64]
    viewer_keys: NDArray[np.int64]
    tag_keys: NDArray[np.int64]
    visual: Floats
    """videos x width, reduced once by `recommender.reduction`."""
    has_visual: Mask
    captions: Floats
    """videos x width: the meaning of title and description."""
    caption_words: csr_array
    """videos x hashed words of title and description."""
    tags: csr_array
    """videos x tags, 1 where a video has a tag. Untagged and test videos have empty rows."""
    tag_vectors: Floats
    """tags x width: each tag's meaning."""
    profiles: csr_array
    """viewers x one-hot profile fields."""
    records: Records
    """Training records only: never those of a test video."""
    negatives_drawn: bool = False
    """The log held only watches, and the unwatched records were drawn by popularity."""

    @property
    def video_count(self) -> int:
        return len(self.video_keys)

    @property
    def viewer_count(self) -> int:
        return len(self.viewer_keys)

    @property
    def tagged(self) -> Mask:
        return np.asarray(np.diff(self.tags.indptr) > 0)

    @property
    def frequency(self) -> Indices:
        return np.bincount(self.records.video, minlength=self.video_count)

    def with_tags(self, tagging: Tagging) -> Self:
        """The same, with more tags on its videos. Tags that are new become the last columns."""
        new_keys = np.setdiff1d(tagging.tag, self.tag_keys)
        keys = np.concatenate([self.tag_keys, new_keys])
        vectors = self.tag_vectors
        if len(new_keys):
            new_vectors = tagging.vectors[rows_of(tagging.keys, new_keys)]
            vectors = np.concatenate([vectors, new_vectors]) if len(vectors) else new_vectors
        known = self.tags.tocoo()
        rows = np.concatenate([known.row, tagging.video])
        columns = np.concatenate([known.col, rows_of(keys, tagging.tag)])
        tags = csr_array((np.ones(len(rows), np.float32), (rows, columns)), (self.video_count, len(keys)))
        tags.data[:] = 1
        return replace(self, tag_keys=keys, tags=tags, tag_vectors=vectors)


def no_columns(rows: int) -> csr_array:
    return csr_array((rows, 0), dtype=np.float32)
