"""How good predictions are. A figure that the records cannot define is None."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.dataset import Indices, Mask, Records

Numbers = NDArray[np.floating]


@dataclass(frozen=True)
class Quality:
    auc: float | None
    viewer_auc: float | None
    log_loss: float | None


def measure(records: Records, scores: Numbers, weights: Numbers | None = None) -> Quality:
    return Quality(
        auc(records.watched, scores, weights),
        viewer_auc(records.viewer, records.watched, scores, weights),
        log_loss(records.watched, scores, weights),
    )


def auc(watched: Mask, scores: Numbers, weights: Numbers | None = None) -> float | None:
    """The weighted chance that a watched record outscores an unwatched one; ties count half."""
    return viewer_auc(np.zeros(len(watched), np.int64), watched, scores, weights)


def viewer_auc(
    viewers: Indices, watched: Mask, scores: Numbers, weights: Numbers | None = None
) -> float | None:
    """The mean of each viewer's own AUC, over the viewers who have records of both kinds."""
    if not len(watched):
        return None
    order = np.lexsort((scores, viewers))
    viewers, watched, scores = viewers[order], watched[order], scores[order]
    weight = np.ones(len(order)) if weights is None else weights[order].astype(np.float64)

    new_viewer = np.r_[True, viewers[1:] != viewers[:-1]]
    ties = np.flatnonzero(new_viewer | np.r_[True, scores[1:] != scores[:-1]])
    positive, negative = np.add.reduceat(weight * watched, ties), np.add.reduceat(weight * ~watched, ties)
    owner = np.cumsum(new_viewer[ties]) - 1
    before = np.cumsum(negative) - negative
    below = before - before[new_viewer[ties]][owner]

    won = np.bincount(owner, positive * (below + negative / 2))
    pairs = np.bincount(owner, positive) * np.bincount(owner, negative)
    return float(np.mean(won[pairs > 0] / pairs[pairs > 0])) if pairs.any() else None


def log_loss(watched: Mask, scores: Numbers, weights: Numbers | None = None) -> float | None:
    if not len(watched):
        return None
    chance = np.clip(scores.astype(np.float64), 1e-7, 1 - 1e-7)
    return float(-np.average(np.log(np.where(watched, chance, 1 - chance)), weights=weights))
