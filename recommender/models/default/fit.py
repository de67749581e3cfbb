"""Training: videos and viewers take turns."""

import math

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from recommender.dataset import Dataset
from recommender.models.default.design import Design, VideoDesign
from recommender.models.default.features import viewer_features
from recommender.models.default.matrices import TINY, Pattern, principal_axes, tensor
from recommender.models.default.priors import OFFSET_VARIANCE
from recommender.models.default.side import Evidence, Side

WIDTH = 32
DORMANT = 0.01
"""The root mean square below which viewers have no use for a column."""


def sureness(variance: Tensor) -> Tensor:
    """The mean of a sigmoid over a Gaussian is close to the sigmoid of the mean times this."""
    return (1 + math.pi / 8 * variance).rsqrt()


class Fit:
    def __init__(self, data: Dataset) -> None:
        records = data.records
        taking_part = (data.frequency > 0) | data.tagged
        self.rows = np.flatnonzero(taking_part)
        """The videos that training can learn from. The video side has a row for each."""
        order = csr_array(
            (np.arange(len(records)), ((np.cumsum(taking_part) - 1)[records.video], records.viewer)),
            (len(self.rows), data.viewer_count),
        )
        self.watched = tensor(records.watched[order.data])
        order.data = np.arange(len(records))
        flipped = order.T.tocsr()
        self.by_video, self.by_viewer = (
            Pattern(order.indptr, order.indices),
            Pattern(flipped.indptr, flipped.indices),
        )
        self._to_viewer_order = tensor(flipped.data, np.int64)
        self.watch_rate = (int(records.watched.sum()) + 1) / (len(records) + 2)
        self.intercept = math.log(self.watch_rate / (1 - self.watch_rate))

        self.design = VideoDesign(data, self.rows)
        # Less of a tagged video is left unexplained, so its offset has a penalty of its own.
        self.videos = Side(self.design, len(self.rows), data.tagged[self.rows].astype(np.int64), WIDTH)
        viewers = data.viewer_count
        self.viewers = Side(Design(viewer_features(data)), viewers, np.zeros(viewers, np.int64), WIDTH)

    def start(self, rng: np.random.Generator) -> None:
        """Give viewers the log's leading singular vectors, damped so that no busy row takes one over."""
        residuals = self.watched - self.watch_rate
        flipped = self.in_viewer_order(residuals)
        per_video, per_viewer = (
            (counts + counts.mean()).rsqrt()[:, None]
            for counts in (self.by_video.counts, self.by_viewer.counts)
        )
        axes = tensor(rng.standard_normal((len(per_viewer), WIDTH + 8)))
        for _ in range(8):
            videos = per_video.square() * self.by_video.times(residuals, per_viewer * axes)
            axes = torch.linalg.qr(per_viewer * self.by_viewer.times(flipped, videos))[0].contiguous()
        videos = per_video * self.by_video.times(residuals, per_viewer * axes)
        tastes = per_viewer * axes @ principal_axes(videos.T @ videos)[1][:, : WIDTH - 1]
        self.viewers.vectors[:, 1 : 1 + tastes.shape[1]] = _unit_columns(tastes) * OFFSET_VARIANCE**0.5

    def settle_variances(self) -> None:
        """Recover the videos' variances, which are not kept between rounds."""
        squares, prior = self.viewers.as_partner()[0].square(), self.videos.priors.of_offsets()
        information = self.by_video.times(self.evidence().slopes()[1], squares)
        for _ in range(2):
            self.videos.weigh(information, prior)

    def sweep(self, offsets_only: bool = False) -> None:
        evidence = self.evidence()
        logits = self.videos.step(self.viewers, evidence, offsets_only)
        evidence = Evidence(
            self.by_viewer, *map(self.in_viewer_order, (self.watched, logits, evidence.sureness))
        )
        self.viewers.step(self.videos, evidence, offsets_only)
        self._keep_dormant_columns_searching()

    def evidence(self) -> Evidence:
        partner, partner_variances = self.viewers.as_partner()
        variance = self.by_video.sampled(self.videos.variances, partner.square())
        variance += self.by_video.sampled(self.videos.vectors.square(), partner_variances)
        variance += self.viewers.variances[:, 0][self.by_video.columns]
        return Evidence(self.by_video, self.watched, self.logits(self.videos.vectors), sureness(variance))

    def logits(self, videos: Tensor) -> Tensor:
        biases = self.intercept + self.viewers.vectors[:, 0]
        return self.by_video.sampled(videos, self.viewers.as_partner()[0]) + biases[self.by_video.columns]

    def in_viewer_order(self, values: Tensor) -> Tensor:
        return values.index_select(0, self._to_viewer_order)

    def _keep_dormant_columns_searching(self) -> None:
        """A column that the records do not support decays to zero, and could never come back.

        Held just above zero and apart from the others, it acts as a power iteration, and grows as
        soon as new tags or records reveal another taste.
        """
        tastes = self.viewers.vectors[:, 1:]
        dormant = tastes.square().mean(0).sqrt() < DORMANT
        if dormant.any() and len(tastes) >= WIDTH:
            axes = torch.linalg.qr(torch.cat([tastes[:, ~dormant], tastes[:, dormant]], 1))[0]
            axes = axes[:, int((~dormant).sum()) :]
            signs = torch.where((axes * tastes[:, dormant]).sum(0) < 0, -1, 1)
            tastes[:, dormant] = _unit_columns(axes) * signs * DORMANT


def _unit_columns(matrix: Tensor) -> Tensor:
    return matrix / (matrix.square().mean(0).sqrt() + TINY)
