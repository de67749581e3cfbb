"""Strategies played again on a campaign's tagged videos, and judged on its evaluation set."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annotation.errors import Conflict
from annotation.learning.inputs import Inputs
from annotation.learning.training import method_of
from recommender.dataset import Indices, Tagging
from recommender.simulation import Experiment, Plan, play


@dataclass(frozen=True)
class ReplayPoint:
    strategy: str
    round: int
    rounds: int
    tagged: int
    cost: float
    auc: float | None


def replay(
    campaign_id: int,
    strategies: Sequence[str],
    rounds: int,
    *,
    among: Collection[int] | None = None,
    seed: int = 0,
) -> Iterator[ReplayPoint]:
    """From no tags to all of them in `rounds` equal batches. `among` narrows the videos, by primary key."""
    inputs = Inputs.for_active_model(campaign_id)
    campaign, video_keys = inputs.snapshot.campaign, inputs.snapshot.video_keys
    if inputs.holdout is None:
        raise Conflict(
            "Strategies can be compared once the evaluation videos are tagged.", code="no_evaluation"
        )
    pairs = inputs.training_tags
    known = inputs.tagging(pairs if among is None else pairs[np.isin(pairs[:, 0], list(among))])
    if not len(pool := np.unique(known.video)):
        raise Conflict("There are no tagged videos to compare strategies on.", code="no_tags")

    def reveal(videos: Indices) -> Tagging:
        picked = np.isin(known.video, videos)
        return Tagging(known.video[picked], known.tag[picked], known.keys, known.vectors)

    prices = dict(campaign.videos.values_list("pk", "price"))
    costs = np.array([float(prices.get(key, 1)) for key in video_keys.tolist()])
    experiment = Experiment(inputs.untagged_data, reveal, inputs.holdout, pool[:0], pool, costs)
    batch = -(-len(pool) // rounds)
    rounds = -(-len(pool) // batch)
    for strategy in strategies:
        plan = Plan(method_of(campaign, strategy), rounds, batch, campaign.cost_aware, seed=seed)
        for step in play(experiment, plan):
            yield ReplayPoint(strategy, step.round, rounds, step.tagged, step.cost, step.quality.auc)
