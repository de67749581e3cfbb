"""Each viewer's own liking for the main directions of content.

A shared taste is learned only once the log is dense enough to reveal it. Below that, it still helps to
know that a viewer watched videos which resemble this one. So the vectors get further columns, in which a
video's value is fixed by its content and only the viewer's is learned, from what the shared tastes missed.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from recommender.models.default.fit import Fit
from recommender.models.default.matrices import TINY, principal_axes, tensor

DIRECTIONS = 64
ROUNDING = 1e-6
"""Where content does not vary, what rounding leaves of it must not be scaled up."""
PRIORS = np.geomspace(0.01, 10, 16).tolist()


@dataclass(frozen=True)
class Affinity:
    weights: Tensor
    """More columns for the video side's weights."""
    viewers: Tensor
    prior: float


def learn_affinity(fit: Fit, rng: np.random.Generator) -> Affinity:
    shares = (fit.by_video.counts / len(fit.watched))[:, None]
    weights, videos = _directions(fit, shares, rng)
    gradients, curvatures = fit.evidence().slopes()
    unused = _share_unused(fit, shares, videos)
    # Each video's own vector has already absorbed a part of each of its records.
    absorbed = curvatures * fit.by_video.sampled(fit.videos.variances, fit.viewers.as_partner()[0].square())
    # The expected and the observed information err on opposite sides where watches are rare.
    curvatures = (curvatures / (1 + absorbed) + gradients.square()) / 2
    pull = fit.by_viewer.times(fit.in_viewer_order(gradients), videos)
    information = fit.by_viewer.times(fit.in_viewer_order(curvatures), videos.square_()) * unused
    squares = pull.square()

    def likelihood(prior: float) -> float:
        return float((squares / (1 / prior + information) - torch.log1p(prior * information)).sum())

    prior = max(PRIORS, key=likelihood)
    return Affinity(weights, pull / (1 / prior + information), prior)


def _share_unused(fit: Fit, shares: Tensor, videos: Tensor) -> Tensor:
    """viewers x directions: how much of each direction the viewer's shared tastes have left to explain."""
    tastes = fit.videos.vectors[:, 1:]
    overlap = ((shares * tastes).T @ videos).square()
    overlap /= (shares.T @ tastes.square()).T * (shares.T @ videos.square()) + TINY
    side = fit.viewers
    determined = 1 - side.variances / (side.priors.of_offsets() + side.content_variances)
    return (1 - determined[:, 1:].clamp(min=0) @ overlap).clamp(min=0.05)


def _directions(fit: Fit, shares: Tensor, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Roughly the principal components of content, over the records.

    Returns their weights, and their values for each video: centred, and of mean squared length 1.
    """
    design, priors = fit.design, fit.videos.priors
    usage = fit.viewers.vectors[:, 1:].square().mean(0)
    proven = priors.of_weights()[:, 1:] @ (usage / (usage.sum() + TINY))
    # A view that predicts the shared tastes counts for more, but those say only so much about the rest.
    scale = (proven * priors.start_of_weights()).pow(0.25)[:, None]
    for view, part in design.split(scale):
        if view.name in ("constant", "tagged"):
            part.zero_()

    videos = design.times(scale * tensor(rng.standard_normal((len(scale), DIRECTIONS))))
    videos.sub_(shares.T @ videos).mul_(shares)
    weights = scale * torch.linalg.qr(scale * design.transposed_times(videos))[0]
    videos = design.times(weights)
    mean = shares.T @ videos
    videos -= mean
    weights[:1] = -mean  # the constant is the first view
    strengths, rotation = principal_axes(videos.T @ (shares * videos))
    rotation /= (strengths.sum() + ROUNDING).sqrt()
    return weights @ rotation, videos @ rotation
