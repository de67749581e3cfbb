"""Equation (4): how often the classifier is wrong about a video when it sees no tags."""

import numpy as np
import torch
from torch import Tensor

from recommender.dataset import Dataset, Floats
from recommender.metrics import Numbers
from recommender.models.base import Assessment
from recommender.models.default.fit import Fit
from recommender.models.default.matrices import array

LONGEST_PRIOR = 100
"""The most records that the mean share may count for, beside a video's own."""


def assess(fit: Fit, data: Dataset) -> Assessment:
    margins = _left_out_logits(fit) - fit.intercept
    # The cut is at the overall watch rate, and a record of the rarer kind counts for more.
    weights = torch.where(fit.watched > 0, 1 - fit.watch_rate, fit.watch_rate)
    wrong = (margins > 0) != (fit.watched > 0)
    balance = 4 * fit.watch_rate * (1 - fit.watch_rate)
    return Assessment(
        inconsistency=_without_luck(_by_video(fit, data, wrong, weights), balance * data.frequency),
        uncertainty=_by_video(fit, data, 2 * torch.sigmoid(-margins.abs()), torch.ones_like(weights)),
        v2t_error=fit.design.mapping.error,
    )


def _without_luck(shares: Floats, records: Numbers) -> Floats:
    """Draw each share towards the mean, by as much of their spread as chance alone would give.

    Otherwise a sparse log has its tags bought for the videos whose few records happened to be odd, and
    the classifier takes that for a trait of tagged videos.
    """
    own, counts = shares[records > 0], records[records > 0]
    mean = np.average(own, weights=counts)
    chance = mean * (1 - mean)
    real = np.average(np.square(own - mean) - chance / counts, weights=counts)
    prior = chance / real if real * LONGEST_PRIOR > chance else LONGEST_PRIOR
    return np.asarray((shares * records + mean * prior) / (records + prior), np.float32)


def _left_out_logits(fit: Fit) -> Tensor:
    """Each record's logit, to first order, had its video been neither tagged nor trained on."""
    contents = fit.design.times_without_tags(fit.videos.weights).sub_(fit.videos.left_out_shift())
    logits, gradients = fit.logits(contents), fit.evidence().slopes()[0]
    contents.mul_(fit.videos.vectors)[:, 0] = 1
    return logits - gradients * fit.by_video.sampled(contents, fit.viewers.variances)


def _by_video(fit: Fit, data: Dataset, values: Tensor, weights: Tensor) -> Floats:
    ones = weights.new_ones(data.viewer_count, 1)
    means = np.full(data.video_count, np.nan, np.float32)
    means[fit.rows] = array(fit.by_video.times(values * weights, ones) / fit.by_video.times(weights, ones))[
        :, 0
    ]
    return means
