"""Judging a method on videos that it has never seen."""

from dataclasses import dataclass

import numpy as np

from recommender.dataset import Indices, Mask
from recommender.relevance import method_class
from recommender.relevance.arrays import columns_of
from recommender.relevance.base import Task
from recommender.relevance.ranking import rank
from recommender.relevance.scoring import RECALL_AT, score

TEST_SHARE = 0.3


@dataclass(frozen=True)
class Trial:
    predictions: list[Indices]
    figures: dict[str, float]
    """Over the queries that have a list; empty if none has."""


def run_trial(name: str, task: Task, hidden: Mask, queries: Indices, seed: int) -> Trial:
    """Train without the hidden videos' lists, mentions and watches; then rank all videos for each query."""
    method = method_class(name).fit(task.hiding(hidden), np.random.default_rng(seed))
    predictions = rank(method, queries, len(task.content), max(RECALL_AT))
    relevant = (columns_of(task.lists, query).tolist() for query in queries)
    return Trial(predictions, score(zip(relevant, (found.tolist() for found in predictions), strict=True)))
