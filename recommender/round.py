"""One round of active learning. A campaign and a simulation both call `run_round`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from recommender.dataset import Dataset, Floats
from recommender.models import model_class
from recommender.models.base import Assessment, Model
from recommender.strategies import STRATEGIES


class Diverged(ArithmeticError):
    pass


@dataclass(frozen=True)
class Method:
    model: str = "default"
    strategy: str = "mval"
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    model: Model
    assessment: Assessment
    utilities: Floats
    """What each video's tags are worth, before the division by cost."""


def run_round(
    data: Dataset, method: Method, seed: int, number: int, previous: Model | None = None
) -> Outcome:
    """Train, starting from `previous` if it is of the same kind, then value every video."""
    return value_videos(train(data, method, seed, number, previous), data, method.strategy, seed, number)


def train(data: Dataset, method: Method, seed: int, number: int, previous: Model | None = None) -> Model:
    start = previous if previous is not None and previous.name == method.model else None
    return model_class(method.model).train(
        data, np.random.default_rng([seed, number, 0]), method.options, start
    )


def value_videos(model: Model, data: Dataset, strategy: str, seed: int, number: int) -> Outcome:
    assessment = model.assess(data)
    if not np.isfinite(assessment.uncertainty[data.frequency > 0]).all():
        raise Diverged("Training diverged: the model's predictions are not numbers. Lower the learning rate.")
    assessment = _neutral_without_features(assessment, data)
    utilities = STRATEGIES[strategy](data, assessment, np.random.default_rng([seed, number, 1]))
    return Outcome(model, assessment, utilities)


def _neutral_without_features(assessment: Assessment, data: Dataset) -> Assessment:
    """A video whose features are not ready would look hard for that reason alone: it gets the mean."""
    recorded = data.frequency > 0
    ready, waiting = recorded & data.has_visual, recorded & ~data.has_visual
    if not (ready.any() and waiting.any()):
        return assessment
    untagged = ready & ~data.tagged
    peers = untagged if untagged.any() else ready
    return replace(
        assessment,
        inconsistency=np.where(waiting, assessment.inconsistency[peers].mean(), assessment.inconsistency),
        uncertainty=np.where(waiting, assessment.uncertainty[peers].mean(), assessment.uncertainty),
    )
