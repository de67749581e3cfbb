"""The default model, as rounds see it."""

import weakref
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from recommender.dataset import Dataset, Floats, Indices
from recommender.models.base import Assessment
from recommender.models.default.affinity import learn_affinity
from recommender.models.default.assessment import assess
from recommender.models.default.fit import WIDTH, Fit, sureness
from recommender.models.default.matrices import array, tensor
from recommender.models.default.state import CHUNK, State

FEWEST_COLD_SWEEPS, MOST_COLD_SWEEPS = 10, 30
RECORDS_PER_SWEEP = 200
WARM_SWEEPS = 5
FOLDING_SWEEPS = 3


class DefaultModel:
    name: ClassVar[str] = "default"

    def __init__(self, state: State) -> None:
        self._state = state
        self._assessed: tuple[weakref.ref[Dataset], Assessment] | None = None

    @classmethod
    def train(
        cls, data: Dataset, rng: np.random.Generator, options: Mapping[str, Any], previous: Self | None = None
    ) -> Self:
        if options:
            raise ValueError(f"The default model picks its own settings, and has no option {min(options)!r}.")
        if not _has_both_kinds(data):
            return cls(State.untrained())
        if previous is not None and previous._is_a_good_start_for(data):
            fit, sweeps = previous._state.resume(data), WARM_SWEEPS
        else:
            fit, sweeps = Fit(data), _cold_sweeps(data)
            fit.start(rng)
        for _ in range(sweeps):
            fit.sweep()
        model = cls(State.of(fit, learn_affinity(fit, rng), data))
        # A round assesses the data that it trained on, and the fit is too large to keep until then.
        model._assessed = weakref.ref(data), assess(fit, data)
        return model

    def predict(self, data: Dataset, viewers: Indices, videos: Indices) -> Floats:
        state = self._state
        rows, places = np.unique(videos, return_inverse=True)
        contents, tagged = state.contents(data, rows), data.tagged[videos].astype(np.int64)
        tastes, taste_variances = state.viewers(data), state.viewer_variances(data)
        biases = state.intercept + tastes[:, 0]
        video_biases = contents[:, 0].copy()
        tastes[:, 0] = contents[:, 0] = 1
        logits = biases[viewers] + video_biases[places] - 1
        variances = (np.square(tastes[:, :WIDTH]) @ state.arrays["video.spread"].T)[viewers, tagged]
        for start in range(0, len(videos), CHUNK):
            part = slice(start, start + CHUNK)
            seen = contents[places[part]]
            logits[part] += np.einsum("rk,rk->r", tastes[viewers[part]], seen)
            variances[part] += np.einsum(
                "rk,rk,rk->r", taste_variances[viewers[part]], seen[:, :WIDTH], seen[:, :WIDTH]
            )
        return expit(logits * array(sureness(tensor(variances)))).astype(np.float32)

    def assess(self, data: Dataset) -> Assessment:
        if self._assessed is not None and self._assessed[0]() is data:
            return self._assessed[1]
        if self._trained and _has_both_kinds(data):
            return assess(self._folded(data), data)
        chance = np.where(data.frequency > 0, 0.5, np.nan).astype(np.float32)
        return Assessment(inconsistency=chance, uncertainty=2 * chance, v2t_error=None)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {name: np.ascontiguousarray(values) for name, values in self._state.arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        return cls(State(arrays))

    @property
    def _trained(self) -> bool:
        return self._state.width >= WIDTH

    def _is_a_good_start_for(self, data: Dataset) -> bool:
        """A few sweeps would not catch up with a much changed log, or with over twice the tags."""
        records, tagged = (int(self._state.arrays.get(name, [0])[0]) for name in ("records", "tagged"))
        return 2 / 3 < records / len(data.records) < 3 / 2 and data.tagged.sum() <= 2 * tagged

    def _folded(self, data: Dataset) -> Fit:
        fit = self._state.resume(data)
        for _ in range(FOLDING_SWEEPS):
            fit.sweep(offsets_only=True)
        return fit


def _has_both_kinds(data: Dataset) -> bool:
    return bool(data.records.watched.any() and not data.records.watched.all())


def _cold_sweeps(data: Dataset) -> int:
    """A small log supports few tastes, which take few sweeps to tell apart."""
    return min(max(len(data.records) // RECORDS_PER_SWEEP, FEWEST_COLD_SWEEPS), MOST_COLD_SWEEPS)
