"""How far an AUC, or the change between two, depends on which videos happened to be held out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.dataset import Indices, Mask
from recommender.metrics import Numbers

DRAWS = 400
LEVEL = 0.9
FEWEST_VIDEOS = 5
# A gain below this does not show in an AUC given to three places.
NEGLIGIBLE = 0.0005


@dataclass(frozen=True)
class Estimate:
    """A figure, and its value under each reweighting of the videos. Subtracting two pairs their draws."""

    value: float
    draws: Numbers

    def __sub__(self, other: Self) -> Self:
        return type(self)(self.value - other.value, self.draws - other.draws)

    def interval(self) -> tuple[float, float]:
        low, high = np.quantile(self.draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
        return min(float(low), self.value), max(float(high), self.value)

    def is_clear_gain(self) -> bool:
        return self.value >= NEGLIGIBLE and self.interval()[0] > 0


def estimate_auc(video: Indices, watched: Mask, scores: Numbers, weights: Numbers) -> Estimate | None:
    """The weighted AUC under a Bayesian bootstrap over videos, or None if there are too few to resample.

    A video's weights follow from its key alone, so estimates made at different times are paired,
    even if records have gone in between.
    """
    keys, video = np.unique(video, return_inverse=True)
    if len(keys) < FEWEST_VIDEOS or watched.all() or not watched.any():
        return None
    order = np.argsort(scores)
    hits, misses = order[watched[order]], order[~watched[order]]
    below, not_above = (np.searchsorted(scores[misses], scores[hits], side) for side in ("left", "right"))
    hit_videos, miss_videos = video[hits], video[misses]
    hit_weights, miss_weights = weights[hits], weights[misses]
    passed = np.zeros(len(misses) + 1)

    def auc(emphasis: Numbers) -> float:
        np.cumsum(emphasis[miss_videos] * miss_weights, out=passed[1:])
        hit = emphasis[hit_videos] * hit_weights
        return float((hit * (passed[below] + passed[not_above])).sum() / (2 * hit.sum() * passed[-1]))

    emphases = np.column_stack([np.random.default_rng(key).exponential(size=DRAWS) for key in keys.tolist()])
    return Estimate(auc(np.ones(len(keys))), np.array([auc(emphasis) for emphasis in emphases]))
