"""Baseline: the videos that are most often relevant, whatever the query."""

from typing import Self

import numpy as np

from recommender.relevance.arrays import column_sizes
from recommender.relevance.base import Embedded, Task


class Popularity(Embedded):
    @classmethod
    def fit(cls, task: Task, rng: np.random.Generator) -> Self:
        counts = column_sizes(task.lists).astype(np.float32)[:, None]
        return cls(np.ones_like(counts), counts)
