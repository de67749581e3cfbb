"""Equation (4): how often the classifier is wrong about a video when it sees no tags."""

import numpy as np
import torch
from torch import Tensor

from recommender.dataset import Dataset, Floats
from recommender.models.base import Assessment
from recommender.models.default.fit import Fit
from recommender.models.default.matrices import array


def assess(fit: Fit, data: Dataset) -> Assessment:
    margins = _left_out_logits(fit) - fit.intercept
    # The cut is at the overall watch rate, and a record of the rarer kind counts for more.
    weights = torch.where(fit.watched > 0, 1 - fit.watch_rate, fit.watch_rate)
    wrong = (margins > 0) != (fit.watched > 0)
    return Assessment(
        inconsistency=_by_video(fit, data, wrong, weights),
        uncertainty=_by_video(fit, data, 2 * torch.sigmoid(-margins.abs()), torch.ones_like(weights)),
        v2t_error=fit.design.mapping.error,
    )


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
