"""Scores from the serving model, asked for and given by primary key."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from annotation.learning.serving_model import KeyedIndex
from annotation.learning.snapshot import Keys
from recommender import fields
from recommender.dataset import Floats, Indices, Mask
from recommender.relevance.arrays import blocks
from recommender.relevance.ranking import best

History = tuple[Collection[int], Mapping[str, Any]]
"""The videos that a viewer has watched, and their profile."""


def _rows(keys: Keys, wanted: Collection[int]) -> Indices:
    """Of those that are among the rising `keys`."""
    asked = np.fromiter(wanted, np.int64, len(wanted))
    rows = np.searchsorted(keys, asked)
    inside = rows < len(keys)
    return rows[inside][keys[rows[inside]] == asked[inside]]


@dataclass(frozen=True)
class Ranking:
    keys: Keys
    scores: Floats

    def leave_out(self, keys: Collection[int]) -> "Ranking":
        self.scores[_rows(self.keys, keys)] = -np.inf
        return self

    def rows_among(self, keys: Collection[int]) -> Mask:
        return np.isin(self.keys, list(keys))

    def keep_only(self, rows: Mask) -> "Ranking":
        self.scores[~rows] = -np.inf
        return self

    def top(self, count: int) -> list[tuple[int, float]]:
        rows = best(self.scores, count)
        return list(
            zip(self.keys[rows].tolist(), self.scores[rows].astype(float).round(6).tolist(), strict=True)
        )


@dataclass(frozen=True)
class Scorer:
    keyed: KeyedIndex

    def describes(self, video: int) -> bool:
        rows = _rows(self.keyed.video_keys, [video])
        return bool(len(rows)) and rows[0] not in self.keyed.index.blank

    def unwatched(self) -> Mask:
        """Of the rows of a ranking of videos: those that nobody had watched at training."""
        return ~self.keyed.index.watched

    def similar(self, videos: Sequence[int]) -> Iterator[Ranking]:
        """Here and below, the model must describe each of the videos."""
        keys, rows = self.keyed.video_keys, _rows(self.keyed.video_keys, videos)
        for block in blocks(len(rows), len(keys)):
            yield from (Ranking(keys, scores) for scores in self.keyed.index.similar(rows[block]))

    def likely_viewers(self, videos: Sequence[int]) -> Iterator[Ranking]:
        keys, rows = self.keyed.viewer_keys, _rows(self.keyed.video_keys, videos)
        for block in blocks(len(rows), len(keys)):
            yield from (Ranking(keys, scores) for scores in self.keyed.index.likely_viewers(rows[block]))

    def for_viewers(self, histories: Sequence[History]) -> Iterator[Ranking]:
        keys = self.keyed.video_keys
        for block in blocks(len(histories), len(keys)):
            vectors = np.stack([self._viewer(*history) for history in histories[block]])
            for (watched, _), scores in zip(
                histories[block], self.keyed.index.for_viewers(vectors), strict=True
            ):
                yield Ranking(keys, scores).leave_out(watched)

    def _viewer(self, watched: Collection[int], profile: Mapping[str, Any]) -> Floats:
        tastes = self.keyed.index.tastes
        columns = fields.profile_columns(profile, self.keyed.noted["bands"]) if tastes.knows_profiles else []
        return tastes.viewer(np.sort(_rows(self.keyed.video_keys, watched)), columns)
