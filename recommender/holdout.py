"""Keeping test videos apart from training, and judging a model on them."""

from dataclasses import dataclass

import numpy as np

from recommender.dataset import Dataset, Floats, Mask, Records, Tagging
from recommender.metrics import Numbers
from recommender.models.base import Model
from recommender.negatives import draw_negatives, lacks_negatives

VIEWER_PRIOR_RECORDS = 5


def training_records(log: Records, is_test: Mask, seed: int) -> tuple[Records, bool]:
    """The records to learn from, and whether the unwatched ones were drawn.

    Test videos are struck out first, so that they sway neither that choice nor the draw.
    """
    records = log.select(~is_test[log.video])
    if not lacks_negatives(records):
        return records, False
    return records + draw_negatives(records, seed), True


def held_out_records(log: Records, is_test: Mask, seed: int) -> Records:
    """The test videos' share of the log, as it is once the whole of it has unwatched records."""
    if lacks_negatives(log):
        log = log + draw_negatives(log, seed + 1)
    return log.select(is_test[log.video])


@dataclass(frozen=True)
class Holdout:
    records: Records
    tagging: Tagging
    weights: Numbers | None = None

    def predict(self, model: Model, data: Dataset) -> Floats:
        return self.predict_untagged(model, data.with_tags(self.tagging))

    def predict_untagged(self, model: Model, data: Dataset) -> Floats:
        return model.predict(data, self.records.viewer, self.records.video)

    def viewer_bias(self, data: Dataset) -> Floats:
        """The floor: each viewer's share of watches in training, drawn towards everyone's."""
        known = data.records
        overall = (known.watched.sum() + 1) / (len(known) + 2)
        watches = np.bincount(known.viewer, known.watched, data.viewer_count)
        counts = np.bincount(known.viewer, minlength=data.viewer_count)
        share = (watches + VIEWER_PRIOR_RECORDS * overall) / (counts + VIEWER_PRIOR_RECORDS)
        return share[self.records.viewer].astype(np.float32)
