"""What more tagged videos should add to the AUC, and whether they have stopped adding anything.

Learning curves follow a power law, AUC = a - b * (tagged + head start) ** -exponent, which becomes a
logarithm as the exponent nears 0. A few points cannot settle the head start or the exponent, so the
forecast averages over them, each weighted by how well it explains the paired changes so far.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from scipy.special import boxcox, softmax

from recommender.bootstrap import LEVEL, Estimate
from recommender.metrics import Numbers

FEWEST_POINTS = 4
MOST_POINTS = 10
FLAT_ROUNDS = 3
# Small batches are each too small to show a gain, so a plateau must span this share of the tagged videos.
PLATEAU_SHARE = 0.1
# On few evaluation videos even good gains are unclear, so a plateau must also rise by less than this.
PLATEAU_RISE = 0.002

EXPONENTS = np.linspace(0, 1, 5)
# As multiples of the videos tagged so far. The largest make the curve all but straight.
HEAD_STARTS = np.geomspace(1 / 30, 3, 9)
# Training has noise of its own, which no resampling of videos shows: in multiples of the sampling variance.
JITTERS = np.array([0.1, 0.3, 1, 3, 10])
SAMPLES = 4000


@dataclass(frozen=True)
class Point:
    tagged: int
    auc: Estimate


@dataclass(frozen=True)
class Gains:
    """Over the last point, for each number of further videos."""

    low: Numbers
    expected: Numbers
    high: Numbers


def rising(points: Sequence[Point]) -> list[Point]:
    """The points with ever more tagged videos that lead to the last: retraining alone is not a step."""
    kept: list[Point] = []
    for point in reversed(points):
        if not kept or point.tagged < kept[-1].tagged:
            kept.append(point)
    return kept[::-1]


def forecast(points: Sequence[Point], further: Numbers) -> Gains | None:
    """None while the points are too few. `further` rises from 0."""
    if len(points := _spread(rising(points))) < FEWEST_POINTS:
        return None
    now = points[-1].tagged
    past, future = np.array([point.tagged for point in points]) / now, 1 + further / now
    steps = [after.auc - before.auc for before, after in pairwise(points)]
    changes = np.array([step.value for step in steps])
    sampling = np.cov([step.draws for step in steps]) + 1e-10 * np.eye(len(steps))

    fits = [
        _fit(changes, sampling, past, future, *shape) for shape in product(EXPONENTS, HEAD_STARTS, JITTERS)
    ]
    evidence, means, variances = (np.array(column) for column in zip(*fits, strict=True))
    rng = np.random.default_rng(0)
    picked = rng.choice(len(fits), SAMPLES, p=softmax(evidence))
    futures = means[picked] + np.sqrt(variances[picked]) * rng.standard_normal((SAMPLES, 1))
    last = points[-1].auc.value
    quantiles = np.quantile(futures, [(1 - LEVEL) / 2, 0.5, (1 + LEVEL) / 2], axis=0)
    return Gains(*np.clip(quantiles, -last, 1 - last))


def flat_rounds(points: Sequence[Point]) -> int:
    """How many of the last steps in a row brought no clear gain."""
    steps = [after.auc - before.auc for before, after in pairwise(rising(points))]
    return next((count for count, step in enumerate(reversed(steps)) if step.is_clear_gain()), len(steps))


def has_plateaued(points: Sequence[Point]) -> bool:
    """The last rounds are flat one by one, and add up to next to nothing."""
    points = rising(points)
    if flat_rounds(points) < FLAT_ROUNDS:
        return False
    last = points[-1]
    earlier = [point for point in points[:-FLAT_ROUNDS] if point.tagged <= (1 - PLATEAU_SHARE) * last.tagged]
    return bool(earlier) and last.auc.value - earlier[-1].auc.value < PLATEAU_RISE


def _spread(points: list[Point]) -> list[Point]:
    """Evenly spaced points. Of a long curve the first tenth is left out: it says little about the end."""
    if len(points) <= MOST_POINTS:
        return points
    tagged = np.array([point.tagged for point in points])
    wanted = np.linspace(max(tagged[0], tagged[-1] / 10), tagged[-1], MOST_POINTS)
    rows = set(np.searchsorted(tagged, wanted).tolist())
    if len(rows) < FEWEST_POINTS:
        return points[-MOST_POINTS:]
    return [points[row] for row in sorted(rows)]


def _fit(
    changes: Numbers,
    sampling: Numbers,
    past: Numbers,
    future: Numbers,
    exponent: float,
    head_start: float,
    jitter: float,
) -> tuple[float, Numbers, Numbers]:
    """For one shape of curve: its log evidence, and the mean and variance of each future gain."""
    curve = boxcox(past + head_start, -exponent)
    span = curve[-1] - curve[0]
    rises, ahead = np.diff(curve) / span, (boxcox(future + head_start, -exponent) - curve[-1]) / span
    noise = sampling + jitter * np.diag(np.diag(sampling))

    # Generalised least squares for the one free factor, which is then integrated out under a flat prior.
    weighted = np.linalg.solve(noise, rises)
    precision = weighted @ rises
    height = weighted @ changes / precision
    misfit = changes - height * rises
    evidence = (
        -(misfit @ np.linalg.solve(noise, misfit) + np.linalg.slogdet(noise)[1] + np.log(precision)) / 2
    )

    # The measured AUC also wanders about the curve, and goes on at the pace of the later steps.
    later = slice(len(changes) // 2, None)
    pace = np.diag(noise)[later].sum() / np.diff(np.log(past + head_start))[later].sum()
    wander = pace * np.log((future + head_start) / (1 + head_start))
    return float(evidence), height * ahead, ahead**2 / precision + wander
