"""Bands, paired changes and the forecast, from the predictions that rounds have stored."""

from collections.abc import Sequence

import numpy as np
from django.db.models import Sum

from annotation.learning.predictions import read_predictions
from annotation.learning.stored import read_arrays
from annotation.models.analysis import RoundAnalysis
from annotation.models.catalogue import Video
from annotation.models.rounds import Round
from recommender import saved
from recommender.bootstrap import FEWEST_VIDEOS, Estimate, estimate_auc
from recommender.forecast import (
    FEWEST_POINTS,
    FLAT_ROUNDS,
    Point,
    flat_rounds,
    forecast,
    has_plateaued,
    rising,
)

__all__ = ["FEWEST_POINTS", "FEWEST_VIDEOS", "FLAT_ROUNDS", "flat_rounds", "has_plateaued", "rising"]

FORECAST_ROWS = 60


def analyse(finished: Round) -> RoundAnalysis:
    """Unsaved. The round before must have been analysed already."""
    analysis = RoundAnalysis(round=finished, coverage=_coverage(finished))
    if (predictions := read_predictions(finished)) is None:
        return analysis
    lines = {
        name: estimate_auc(predictions.video, predictions.watched, scores, predictions.weight)
        for name, scores in predictions.lines.items()
        if name in ("main", "no_tags")
    }
    if (main := lines["main"]) is None:
        return analysis
    analysis.draws = saved.dump_arrays({"auc": main.draws.astype(np.float32)})
    analysis.auc_low, analysis.auc_high = main.interval()
    if no_tags := lines.get("no_tags"):
        analysis.gain_low, analysis.gain_high = (main - no_tags).interval()
    earlier = RoundAnalysis.objects.filter(
        round__evaluation_set=finished.evaluation_set_id, round__number__lt=finished.number
    )
    if previous := earlier.exclude(draws=None).select_related("round").order_by("round__number").last():
        change = main - point_of(previous).auc
        analysis.change, (analysis.change_low, analysis.change_high) = change.value, change.interval()
    return analysis


def point_of(analysis: RoundAnalysis) -> Point:
    assert analysis.draws is not None and analysis.round.auc is not None
    draws = saved.parse_arrays(bytes(analysis.draws))["auc"]
    return Point(analysis.round.tagged, Estimate(analysis.round.auc, draws))


def forecast_rows(
    points: Sequence[Point], prices: Sequence[float], useful: int, queries_per_video: float
) -> list[list[float]]:
    """The rows of `Outlook.forecast`. `prices` are those of the videos left, in the queue's order.

    After the first `useful` of them none has records, so their tags add nothing.
    """
    if not prices:
        return []
    further = np.unique(np.r_[0, np.geomspace(1, len(prices), FORECAST_ROWS).round()])
    if (gains := forecast(points, np.minimum(further, useful))) is None:
        return []
    cost = np.r_[0, np.cumsum(prices)][further.astype(int)]
    columns = further * queries_per_video, cost * queries_per_video, gains.low, gains.expected, gains.high
    return np.column_stack(columns).round(6).tolist()


def _coverage(finished: Round) -> float | None:
    """The share of the training records that are on videos whose tags the round learned from."""
    if not finished.scores_file:
        return None
    scores = read_arrays(finished.scores_file)
    learned = set(scores["video"][scores["tagged"]].tolist())
    training = Video.objects.filter(campaign=finished.campaign_id, held_out=False)
    tagged = training.filter(state=Video.State.TAGGED).values_list("pk", "frequency")
    total = training.aggregate(records=Sum("frequency"))["records"]
    return sum(records for key, records in tagged if key in learned) / total if total else None
