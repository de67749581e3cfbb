"""What is known of videos and of viewers, as named matrices."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recommender.dataset import Dataset, Floats, Indices


@dataclass(frozen=True)
class Feature:
    matrix: Floats | csr_array
    keys: NDArray[np.int64]
    """What each column stands for, from one round to the next."""


Features = dict[str, Feature]


def video_features(data: Dataset, rows: Indices) -> Features:
    """What a video has before anyone tags it."""
    return {
        "constant": numbered(np.ones((len(rows), 1), np.float32)),
        # Tagged videos are no random sample, so they may differ from the rest on average.
        "tagged": numbered(data.tagged[rows, None].astype(np.float32)),
        "visual": numbered(data.visual[rows]),
        "captions": numbered(data.captions[rows]),
        "words": numbered(_by_count(data.caption_words[rows], 0.5)),
    }


def text_features(data: Dataset, rows: Indices) -> Features:
    """The text view of tagged videos: which tags, what they mean, and how many."""
    tags = data.tags[rows]
    return {
        "tags": Feature(_by_count(tags, 0.5), data.tag_keys),
        "meaning": numbered(_by_count(tags, 1) @ data.tag_vectors),
        "count": numbered(np.log(np.diff(tags.indptr), dtype=np.float32)[:, None]),
    }


def viewer_features(data: Dataset) -> Features:
    return {
        "constant": numbered(np.ones((data.viewer_count, 1), np.float32)),
        "profiles": numbered(data.profiles),
    }


def numbered(matrix: Floats | csr_array) -> Feature:
    return Feature(matrix, np.arange(matrix.shape[1]))


def _by_count(bag: csr_array, power: float) -> csr_array:
    counts = np.diff(bag.indptr)
    values = bag.data / np.repeat(counts, counts) ** power
    return csr_array((values.astype(np.float32), bag.indices, bag.indptr), bag.shape)
