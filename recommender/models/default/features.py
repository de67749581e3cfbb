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
    least_energy: float = 0
    """Penalties take a row's mean squared length to be at least this."""


Features = dict[str, Feature]


def video_features(data: Dataset, rows: Indices) -> Features:
    """What a video has before anyone tags it."""
    return {
        "constant": numbered(np.ones((len(rows), 1), np.float32)),
        "tagged": numbered(_picked(data, rows)[:, None]),
        "visual": numbered(data.visual[rows]),
        "captions": numbered(data.captions[rows]),
        "words": numbered(_by_count(data.caption_words[rows], 0.5)),
    }


def text_features(data: Dataset, rows: Indices) -> Features:
    """The text view of tagged videos: which tags, what they mean, and how many."""
    tags = data.tags[rows]
    counts = np.log(np.diff(tags.indptr), dtype=np.float32)[:, None]
    # The first picks may be much alike, and weights scaled to their spread would be wild for other videos.
    return {
        "tags": Feature(_by_count(tags, 0.5), data.tag_keys),
        "meaning": numbered(_by_count(tags, 1) @ data.tag_vectors, least_energy=0.1),
        "count": numbered(counts, least_energy=1),
    }


def viewer_features(data: Dataset) -> Features:
    return {
        "constant": numbered(np.ones((data.viewer_count, 1), np.float32)),
        "profiles": numbered(data.profiles),
    }


def numbered(matrix: Floats | csr_array, least_energy: float = 0) -> Feature:
    return Feature(matrix, np.arange(matrix.shape[1]), least_energy)


def _picked(data: Dataset, rows: Indices) -> Floats:
    """Tagged videos were picked for their records, so they may differ from the rest on average.

    A new video has no records, and was neither picked nor passed over. It resembles the picked ones by their
    share of the records, or by more if it has tags, whose effect is measured from the picked ones' mean.
    """
    tagged, frequency = data.tagged, data.frequency
    share = frequency[tagged].sum() / max(len(data.records), 1)
    expected = np.where(tagged[rows], share**0.5, share)
    return np.where(frequency[rows] > 0, tagged[rows], expected).astype(np.float32)


def _by_count(bag: csr_array, power: float) -> csr_array:
    counts = np.diff(bag.indptr)
    values = bag.data / np.repeat(counts, counts) ** power
    return csr_array((values.astype(np.float32), bag.indices, bag.indptr), bag.shape)
