"""Scores from the serving model, asked for and given by primary key."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from annotation.learning.serving_model import KeyedIndex
from annotation.learning.snapshot import Keys
from recommender import fields
from recommender.dataset import Indices, Mask
from recommender.relevance.search import Found

History = tuple[Collection[int], Mapping[str, Any]]
"""The videos that a viewer has watched, and their profile."""
Ranking = list[tuple[int, float]]
"""Keys and scores, best first."""


def _rows(keys: Keys, wanted: Collection[int]) -> Indices:
    """Of those that are among the rising `keys`."""
    asked = np.fromiter(wanted, np.int64, len(wanted))
    rows = np.searchsorted(keys, asked)
    inside = rows < len(keys)
    return rows[inside][keys[rows[inside]] == asked[inside]]


def _keyed(keys: Keys, found: list[Found]) -> list[Ranking]:
    return [
        list(zip(keys[rows].tolist(), scores.astype(float).round(6).tolist(), strict=True))
        for rows, scores in found
    ]


@dataclass(frozen=True)
class Scorer:
    """`among` is a mask over the model's videos or viewers."""

    keyed: KeyedIndex

    def described(self, videos: Collection[int]) -> list[int]:
        """Those that the model knows something of. Only they may be asked about."""
        rows = _rows(self.keyed.video_keys, videos)
        return self.keyed.video_keys[rows[~np.isin(rows, self.keyed.index.blank)]].tolist()

    def unwatched(self) -> Mask:
        """The videos that nobody had watched at training."""
        return self.keyed.index.unwatched

    def these_videos(self, keys: Collection[int]) -> Mask:
        return np.isin(self.keyed.video_keys, list(keys))

    def these_viewers(self, keys: Collection[int]) -> Mask:
        return np.isin(self.keyed.viewer_keys, list(keys))

    def similar(self, videos: Sequence[int], count: int, among: Mask | None = None) -> list[Ranking]:
        keys = self.keyed.video_keys
        return _keyed(keys, self.keyed.index.similar(_rows(keys, videos), count, among))

    def likely_viewers(
        self, audiences: Mapping[int, Collection[int]], count: int, among: Mask | None = None
    ) -> list[Ranking]:
        """For each video, leaving out the viewers that it has."""
        keys, videos = self.keyed.viewer_keys, _rows(self.keyed.video_keys, audiences)
        had = [_rows(keys, viewers) for viewers in audiences.values()]
        return _keyed(keys, self.keyed.index.likely_viewers(videos, had, count, among))

    def for_viewers(
        self, histories: Sequence[History], count: int, among: Mask | None = None
    ) -> list[Ranking]:
        keys, index = self.keyed.video_keys, self.keyed.index
        watched = [np.sort(_rows(keys, videos)) for videos, _ in histories]
        profiles = [self._profile_columns(profile) for _, profile in histories]
        vectors = np.stack(list(map(index.tastes.viewer, watched, profiles)))
        return _keyed(keys, index.for_viewers(vectors, watched, count, among))

    def _profile_columns(self, profile: Mapping[str, Any]) -> list[int]:
        known = self.keyed.index.tastes.knows_profiles
        return fields.profile_columns(profile, self.keyed.noted["bands"]) if known else []
