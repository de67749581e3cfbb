"""A vector for each video's audience, from its watches and from its content."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack

from recommender.dataset import Floats, Indices
from recommender.relevance.arrays import (
    blocks,
    column_sizes,
    leading_axes,
    row_sizes,
    scaled,
    unit,
    unit_rows,
)
from recommender.relevance.base import Content
from recommender.relevance.kernel import Examples

RANK = 64
DAMPING = 0.25
VISUAL_COLUMNS = 64
NOISY_WATCHES = 5


@dataclass(frozen=True)
class Audiences:
    """The watches, factorised as they are. No negatives are drawn, so popularity stays in."""

    means: Floats
    """videos x RANK: the mean place of each video's viewers; zero with none."""
    counts: Indices
    reach: Floats
    """The viewers of each video, counting one who watches everything for less."""
    usual_reach: float
    """Assumed for a video with no watches, which would otherwise never be shown and so never get any."""
    strengths: Floats
    """Of each axis, relative to the first."""

    @classmethod
    def fit(cls, watches: csr_array, content: Content, diet_weight: float, rng: np.random.Generator) -> Self:
        counts = column_sizes(watches)
        weighted = scaled(watches, rows=(1 + row_sizes(watches)) ** -0.5)
        damped = scaled(weighted, columns=(1 + counts) ** -DAMPING)
        # In a sparse log few viewers share a video, but many share the kind of video that they watch.
        sparseness = diet_weight * NOISY_WATCHES * np.count_nonzero(counts) / max(watches.nnz, 1)
        viewers = csr_array(hstack([damped, min(sparseness, 2) * _diets(damped, content)], dtype=np.float32))
        values, axes = leading_axes(viewers, RANK, rng)
        places = viewers @ (axes / np.maximum(values, 1e-12))
        reach = weighted.sum(axis=0).astype(np.float32)
        means = weighted.T @ places * np.float32(len(places) ** 0.5)
        means /= np.maximum(reach, 1e-12)[:, None]
        typical = np.float32(weighted.data.mean() if watches.nnz else 1)
        reach /= typical
        return cls(means, counts, reach, float(np.median(reach)), (values / max(values[0], 1e-12)) ** 2)

    def take(self, rows: Indices) -> Self:
        return replace(self, means=self.means[rows], counts=self.counts[rows], reach=self.reach[rows])

    def examples(self, content: Content, rng: np.random.Generator) -> Examples:
        rows = np.flatnonzero(self.counts)
        weights = (2 * self.counts[rows] / (self.counts[rows] + NOISY_WATCHES)).astype(np.float32)
        return Examples(rows, self.means[rows], weights).best_first(content, rng)


def _diets(watches: csr_array, content: Content) -> csr_array:
    """viewers x content columns: the sum of what each has watched."""
    visual = np.zeros((watches.shape[0], min(VISUAL_COLUMNS, content.visual.shape[1])), np.float32)
    by_video = watches.tocsc()
    for block in blocks(len(content), VISUAL_COLUMNS):
        visual += by_video[:, block] @ unit(content.visual[block, :VISUAL_COLUMNS])
    return csr_array(hstack([csr_array(visual), watches @ unit_rows(content.tags)]))
