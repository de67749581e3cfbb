"""IceBreaker 3.2: a random forest on seven distances between two videos' features."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from recommender.dataset import Floats, Indices
from recommender.relevance.arrays import at_most, blocks, unit
from recommender.relevance.base import Task
from recommender.relevance.cosine import Cosine
from recommender.relevance.pairs import irrelevant_to
from recommender.relevance.ranking import rank

TREES = 50
SMALLEST_LEAF = 20
MOST_PAIRS = 50_000
TREE_SAMPLE = 10_000
SHORTLIST = 500


def distances(first: Floats, second: Floats) -> Floats:
    """For paired rows: Euclidean, city block, Chebyshev, correlation, squared, Bray-Curtis and cosine."""
    gap = np.abs(first - second)
    squared, city_block = np.vecdot(gap, gap), gap.sum(axis=1)
    centred = [unit(rows - rows.mean(axis=1, keepdims=True)) for rows in (first, second)]
    return np.column_stack(
        [
            np.sqrt(squared),
            city_block,
            gap.max(axis=1, initial=0),
            1 - np.vecdot(*centred),
            squared,
            city_block / np.maximum(np.abs(first + second).sum(axis=1), 1e-12),
            1 - np.vecdot(unit(first), unit(second)),
        ]
    )


@dataclass(frozen=True)
class Forest:
    """It is too slow for all pairs, so it re-ranks the videos that are nearest by cosine."""

    features: Floats
    shortlister: Cosine
    forest: RandomForestRegressor

    @classmethod
    def fit(cls, task: Task, rng: np.random.Generator) -> Self:
        features, pairs = task.content.visual, task.lists.tocoo()
        chosen = at_most(np.arange(pairs.nnz), MOST_PAIRS, rng)
        queries = np.tile(pairs.row[chosen], 2)
        others = np.concatenate([pairs.col[chosen], irrelevant_to(pairs.row[chosen], task, rng)])
        inputs = [
            distances(features[queries[block]], features[others[block]])
            for block in blocks(len(queries), 16 * features.shape[1])
        ]
        forest = RandomForestRegressor(
            TREES,
            min_samples_leaf=SMALLEST_LEAF,
            max_samples=min(TREE_SAMPLE, len(queries)),
            random_state=int(rng.integers(2**31)),
        )
        forest.fit(np.concatenate(inputs), np.repeat([0, 1], len(chosen)))
        return cls(features, Cosine.fit(task, rng), forest)

    def scores(self, queries: Indices) -> Floats:
        shortlists = np.array(rank(self.shortlister, queries, len(self.features), SHORTLIST))
        inputs = [
            distances(self.features[query : query + 1], self.features[shortlist])
            for query, shortlist in zip(queries, shortlists, strict=True)
        ]
        closeness = 1 - self.forest.predict(np.concatenate(inputs))
        scores = np.full((len(queries), len(self.features)), -np.inf, np.float32)
        np.put_along_axis(scores, shortlists, closeness.reshape(shortlists.shape), axis=1)
        return scores
