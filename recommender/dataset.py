"""What a model may know: the same structure for a live round and a simulated one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float32]
Indices = NDArray[np.integer]
Mask = NDArray[np.bool_]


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
