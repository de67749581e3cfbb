"""From scores to ranked lists."""

import numpy as np

from recommender.dataset import Floats, Indices
from recommender.relevance.arrays import blocks
from recommender.relevance.base import Embedded, Method
from recommender.relevance.search import Search

SAMPLE_STEP = 32


def best(scores: Floats, count: int) -> Indices:
    """Where the `count` highest finite scores are, best first; of equal ones, the earlier."""
    # The count-th best of a sample is a floor for the count-th best of all, and far cheaper to find.
    sample = scores[::SAMPLE_STEP] if len(scores) > 4 * SAMPLE_STEP * count else scores
    floor = np.partition(sample, -count)[-count] if len(sample) > count else -np.inf
    above = np.flatnonzero(scores > floor)
    ranked = above[np.argsort(-scores[above], kind="stable")[:count]]
    if len(ranked) == count or floor == -np.inf:
        return ranked
    return np.concatenate([ranked, np.flatnonzero(scores == floor)[: count - len(ranked)]])


def rank(method: Method | Embedded, queries: Indices, video_count: int, count: int) -> list[Indices]:
    """For each query, the most relevant of the other videos."""
    if isinstance(method, Embedded):
        search, vectors = Search(method.as_candidate, method.as_query), method.as_query[queries]
        return [rows for rows, _ in search.top(vectors, count, list(queries[:, None]))]
    ranked = []
    for block in blocks(len(queries), video_count):
        scores = method.scores(queries[block])
        scores[np.arange(len(scores)), queries[block]] = -np.inf
        ranked += [best(row, count) for row in scores]
    return ranked
