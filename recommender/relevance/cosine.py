"""Baseline: the cosine of the features as they are."""

from typing import Self

import numpy as np

from recommender.relevance.arrays import unit
from recommender.relevance.base import Embedded, Task


class Cosine(Embedded):
    @classmethod
    def fit(cls, task: Task, rng: np.random.Generator) -> Self:
        vectors = unit(task.content.visual)
        return cls(vectors, vectors)
