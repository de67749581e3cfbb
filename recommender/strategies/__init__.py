"""What each video's tags are worth. Dividing by cost is left to `recommender.selection`."""

from collections.abc import Callable

import numpy as np

from recommender.dataset import Dataset, Floats
from recommender.models.base import Assessment

Strategy = Callable[[Dataset, Assessment, np.random.Generator], Floats]


def random(data: Dataset, assessment: Assessment, rng: np.random.Generator) -> Floats:
    return rng.random(data.video_count, np.float32)


def frequency(data: Dataset, assessment: Assessment, rng: np.random.Generator) -> Floats:
    return data.frequency.astype(np.float32)


def uncertainty(data: Dataset, assessment: Assessment, rng: np.random.Generator) -> Floats:
    return np.nan_to_num(assessment.uncertainty)


def mval(data: Dataset, assessment: Assessment, rng: np.random.Generator) -> Floats:
    """Equation (5) before the division by cost."""
    return (np.nan_to_num(assessment.inconsistency) * data.frequency).astype(np.float32)


STRATEGIES: dict[str, Strategy] = {
    "mval": mval,
    "frequency": frequency,
    "uncertainty": uncertainty,
    "random": random,
}
