"""Methods trained on video-level and on frame-level features, joined by their ranks."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from recommender.dataset import Floats, Indices
from recommender.relevance import method_class
from recommender.relevance.base import Method, Task
from recommender.relevance.ranking import best

DEPTH = 1_000
RANK_OFFSET = 60


@dataclass(frozen=True)
class Ensemble:
    """Reciprocal rank fusion, since the members' scores are on unrelated scales."""

    on_video: ClassVar[tuple[str, ...]]
    on_pooled_frames: ClassVar[tuple[str, ...]]

    members: list[Method]

    @classmethod
    def fit(cls, task: Task, rng: np.random.Generator) -> Self:
        pooled = task.with_visual(task.pooled_frames)
        members = [method_class(name).fit(task, rng) for name in cls.on_video]
        return cls(members + [method_class(name).fit(pooled, rng) for name in cls.on_pooled_frames])

    def scores(self, queries: Indices) -> Floats:
        return np.sum([_votes(member.scores(queries)) for member in self.members], axis=0)


def _votes(scores: Floats) -> Floats:
    votes = np.zeros_like(scores)
    for row, values in enumerate(scores):
        ranked = best(values, DEPTH)
        votes[row, ranked] = 1 / (RANK_OFFSET + np.arange(len(ranked)))
    return votes


class ForestEnsemble(Ensemble):
    on_video = on_pooled_frames = ("forest",)


class DeepLDAEnsemble(Ensemble):
    on_video = on_pooled_frames = ("deep-lda",)


class NetworkEnsemble(Ensemble):
    on_video = ("two-branch-cosine", "two-branch-poisson")
    on_pooled_frames = ("deep-lda",)
