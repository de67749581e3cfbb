"""What every model offers to rounds, strategies and serving."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from recommender.dataset import Dataset, Floats, Indices


@dataclass(frozen=True)
class Assessment:
    """How the classifier does on each video's training records, from the mapped visual view."""

    inconsistency: Floats
    """Equation (4) for each video; NaN with no records."""
    uncertainty: Floats
    """Mean uncertainty over each video's records, from 0 to 1; NaN with no records."""
    v2t_error: float | None
    """Reconstruction error on tagged videos, relative to predicting their mean text view."""


class Model(Protocol):
    name: ClassVar[str]

    @classmethod
    def train(
        cls,
        data: Dataset,
        rng: np.random.Generator,
        options: Mapping[str, Any],
        previous: Self | None = None,
    ) -> Self:
        """Fit the V2T mapping and the classifier together, starting from `previous` if given."""

    def predict(self, data: Dataset, viewers: Indices, videos: Indices) -> Floats:
        """The chance of a watch for each pair, from the video's content alone.

        `data` is the training dataset, except that `tags` may differ: test videos are given
        theirs, or have them hidden. Tags that training never saw may be new last columns.
        """

    def assess(self, data: Dataset) -> Assessment: ...

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Everything that `from_arrays` needs, as numeric arrays."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self: ...
