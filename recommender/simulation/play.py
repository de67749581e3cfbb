"""The loop of Algorithm 1, with an oracle in place of the annotators."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from recommender.dataset import Dataset, Floats, Indices, Tagging
from recommender.holdout import Holdout
from recommender.metrics import Numbers, Quality, measure
from recommender.round import Method, Outcome, run_round
from recommender.selection import affordable, rank


@dataclass(frozen=True)
class Experiment:
    data: Dataset
    """Training records, and none of the tags that `reveal` gives."""
    reveal: Callable[[Indices], Tagging]
    """The only way to a video's tags, so that they do not exist for the learner until it is picked."""
    holdout: Holdout
    initial: Indices
    pool: Indices
    costs: Numbers


@dataclass(frozen=True)
class Plan:
    method: Method = field(default_factory=Method)
    rounds: int = 8
    batch: int = 100
    per_cost: bool = True
    """Rank by utility / cost. Otherwise costs are only counted."""
    budget: float = math.inf
    seed: int = 0


@dataclass(frozen=True)
class Step:
    round: int
    tagged: int
    cost: float
    """Paid so far. The initial tags are free."""
    picks: Indices
    quality: Quality
    predictions: Floats
    outcome: Outcome


def seed_of_run(seed: int, split: int, repeat: int) -> int:
    return int(np.random.SeedSequence([seed, split, repeat]).generate_state(1)[0])


def play(experiment: Experiment, plan: Plan) -> Iterator[Step]:
    """Round 0 on the initial tags, then a round for each batch, until the pool or the budget is empty."""
    data, pool, holdout = experiment.data, experiment.pool, experiment.holdout
    picks, tagged, cost, model = experiment.initial, 0, 0.0, None
    for number in range(plan.rounds + 1):
        data = data.with_tags(experiment.reveal(picks))
        tagged += len(picks)
        outcome = run_round(data, plan.method, plan.seed, number, model)
        model = outcome.model
        predictions = holdout.predict(model, data)
        quality = measure(holdout.records, predictions, holdout.weights)
        yield Step(number, tagged, cost, picks if number else picks[:0], quality, predictions, outcome)

        scores = outcome.utilities / experiment.costs if plan.per_cost else outcome.utilities
        ranking = rank(scores, pool, np.random.default_rng([plan.seed, number, 2]))
        picks = affordable(ranking, experiment.costs, plan.batch, plan.budget - cost)
        if not len(picks):
            return
        cost += float(experiment.costs[picks].sum())
        pool = np.setdiff1d(pool, picks)
