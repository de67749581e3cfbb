"""A round's predictions on the frozen evaluation records. Reading them needs no torch."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotation.learning.stored import read_arrays
from annotation.models.rounds import Round
from recommender.dataset import Floats, Mask


@dataclass(frozen=True)
class Predictions:
    """One entry for each record. Viewers are left out, so that erasing one leaves no trace here."""

    video: NDArray[np.int64]
    """Primary keys."""
    watched: Mask
    weight: Floats
    lines: dict[str, Floats]
    """Scores by line: `main`, `tags_hidden`, `viewer_bias` and, a little after the round, `no_tags`."""


def read_predictions(finished: Round) -> Predictions | None:
    if not finished.predictions_file:
        return None
    arrays = read_arrays(finished.predictions_file)
    if finished.no_tags_file:
        arrays |= read_arrays(finished.no_tags_file)
    return Predictions(arrays.pop("video"), arrays.pop("watched"), arrays.pop("weight"), arrays)
