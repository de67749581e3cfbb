"""Drawing videos that are not relevant to a query."""

import numpy as np

from recommender.dataset import Indices
from recommender.relevance.base import Task

REDRAWS = 20


def irrelevant_to(queries: Indices, task: Task, rng: np.random.Generator) -> Indices:
    """For each query, a known video outside its list. Where a list holds nearly all, one may be inside."""
    known = np.flatnonzero(task.known)
    drawn = rng.choice(known, len(queries))
    for _ in range(REDRAWS):
        wrong = (drawn == queries) | (task.lists[queries, drawn] > 0)
        if not wrong.any():
            break
        drawn[wrong] = rng.choice(known, wrong.sum())
    return drawn
