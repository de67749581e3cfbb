"""Turning utilities into an order, and an order into a batch that a budget can pay for."""

import math

import numpy as np

from recommender.dataset import Indices
from recommender.metrics import Numbers


def rank(scores: Numbers, candidates: Indices, rng: np.random.Generator) -> Indices:
    """The candidates from best to worst, with ties broken by lot."""
    shuffled = rng.permutation(candidates)
    return shuffled[np.argsort(-scores[shuffled], kind="stable")]


def affordable(ranking: Indices, costs: Numbers, count: int, budget: float = math.inf) -> Indices:
    """Up to `count` videos from the top. One that costs more than is left gives way to the next."""
    picks: list[int] = []
    for video in ranking:
        if len(picks) == count:
            break
        if costs[video] <= budget:
            picks.append(video)
            budget -= costs[video]
    return np.array(picks, np.int64)
