"""Relevance lists derived from who watched what."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from recommender.relevance.arrays import (
    BLOCK_CELLS,
    at_most,
    column_sizes,
    columns_of,
    keep_cells,
    ones_at,
    row_sizes,
    scaled,
)
from recommender.relevance.ranking import best

LIST_LENGTH = 30
ENOUGH_VIEWERS = 10
MOST_WATCHES = 1_000


def cowatched(watches: csr_array, rng: np.random.Generator) -> csr_array:
    """For each video with enough viewers, those whose audience is most like its own, by cosine."""
    videos = watches.shape[1]
    if not watches.nnz:
        return ones_at([], [], (videos, videos))
    watches = _without_excess(watches, rng)
    audience = column_sizes(watches)
    # In a sparse log, ten viewers would leave hardly any video with a list.
    enough = min(ENOUGH_VIEWERS, np.median(audience[audience > 0]))
    watches = scaled(keep_cells(watches, None, audience >= enough), columns=np.maximum(audience, 1) ** -0.5)
    # A list that held most of a small catalogue would say nothing.
    length = min(LIST_LENGTH, max(videos // 4, 1))
    audiences = csr_array(watches.T)

    work = np.cumsum(np.minimum((audiences != 0) @ row_sizes(watches), videos), dtype=np.int64)
    cuts = np.searchsorted(work, np.arange(BLOCK_CELLS, work[-1], BLOCK_CELLS))
    queries, relevant = [], []
    for start, stop in pairwise([0, *cuts, videos]):
        shared = audiences[start:stop] @ watches
        for row in np.flatnonzero(row_sizes(shared)).tolist():
            others = columns_of(shared, row)
            cosines = shared.data[shared.indptr[row] : shared.indptr[row + 1]]
            cosines[others == start + row] = -np.inf
            relevant.append(others[best(cosines, length)])
            queries.append(start + row)
    rows = np.repeat(queries, [len(videos) for videos in relevant])
    return ones_at(rows, np.concatenate(relevant), (videos, videos))


def _without_excess(watches: csr_array, rng: np.random.Generator) -> csr_array:
    """A viewer makes pairs by the square of their watches, so one crawler could outweigh all people."""
    if row_sizes(watches).max() <= MOST_WATCHES:
        return watches
    kept = [at_most(columns_of(watches, viewer), MOST_WATCHES, rng) for viewer in range(watches.shape[0])]
    viewers = np.repeat(np.arange(len(kept)), [len(videos) for videos in kept])
    return ones_at(viewers, np.concatenate(kept), watches.shape)
