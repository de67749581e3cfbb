"""Everything that answers a request, by row number, with NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recommender.dataset import Floats, Indices, Mask
from recommender.relevance import default, tastes
from recommender.relevance.arrays import blocks, column_sizes, row_sizes
from recommender.relevance.audiences import RANK
from recommender.relevance.base import Content, Embedded, Task
from recommender.relevance.kernel import ContentMap
from recommender.relevance.search import Found, Search


@dataclass(frozen=True)
class Index:
    relevance: Embedded
    embedder: default.Embedder
    tastes: tastes.Tastes
    audience_map: ContentMap
    viewers: Floats
    """viewers x RANK: each one's taste at training, longer the more they watch."""
    known: Mask
    """Videos with watches or lists, which their content alone would describe less well."""
    blank: Indices
    """Videos of which nothing at all is known. They are in no answer."""

    @classmethod
    def train(cls, task: Task, profiles: csr_array, rng: np.random.Generator) -> tuple[Self, dict[str, Any]]:
        """Also returns the figures of `tastes.Trained`."""
        trained = tastes.train(task.content, task.watches, profiles, rng)
        viewers = trained.tastes.viewers(task.watches, profiles)[:, :RANK]
        viewers *= 1 + row_sizes(task.watches)[:, None]
        embedder, relevance = default.train(task, rng)
        blank = np.flatnonzero(~task.known & _says_nothing(task.content))
        index = cls(relevance, embedder, trained.tastes, trained.audience_map, viewers, task.known, blank)
        return index, trained.figures

    def with_videos(self, rows: Indices, content: Content) -> Self:
        """Describe videos from their content, with no training. Rows past the last are added."""
        count = max(len(self.known), int(rows.max()) + 1)

        def put(old: NDArray[Any], new: Any) -> NDArray[Any]:
            merged = np.concatenate([old, np.zeros((count - len(old), *old.shape[1:]), old.dtype)])
            merged[rows] = new
            return merged

        embedded = self.embedder.embed(content)
        videos, history_weight = self.tastes.unwatched_videos(self.audience_map.predict(content))
        return replace(
            self,
            relevance=Embedded(
                put(self.relevance.as_query, embedded.as_query),
                put(self.relevance.as_candidate, embedded.as_candidate),
            ),
            tastes=replace(
                self.tastes,
                videos=put(self.tastes.videos, videos),
                history_weights=put(self.tastes.history_weights, history_weight),
            ),
            known=put(self.known, False),
            blank=np.union1d(np.setdiff1d(self.blank, rows), rows[_says_nothing(content)]),
        )

    @cached_property
    def unwatched(self) -> Mask:
        return np.asarray(self.tastes.videos[:, RANK] <= 1)

    def similar(self, videos: Indices, count: int, among: Mask | None = None) -> list[Found]:
        return self._similar.top(self.relevance.as_query[videos], count, list(videos[:, None]), among)

    def for_viewers(
        self, vectors: Floats, watched: Sequence[Indices], count: int, among: Mask | None = None
    ) -> list[Found]:
        """From vectors of `tastes`."""
        return self._videos.top(vectors, count, watched, among)

    def likely_viewers(
        self, videos: Indices, audiences: Sequence[Indices], count: int, among: Mask | None = None
    ) -> list[Found]:
        return self._viewers.top(self.tastes.videos[videos, :RANK], count, audiences, among)

    @cached_property
    def _similar(self) -> Search:
        return Search(self.relevance.as_candidate, self.relevance.as_query, self.blank)

    @cached_property
    def _videos(self) -> Search:
        return Search(self.tastes.videos, np.ones((1, RANK + 1), np.float32), self.blank)

    @cached_property
    def _viewers(self) -> Search:
        return Search(self.viewers, self.tastes.videos[:, :RANK])


def seen_in(lists: csr_array, watches: csr_array) -> Mask:
    return np.asarray(row_sizes(lists) + column_sizes(lists) + column_sizes(watches) > 0)


def _says_nothing(content: Content) -> Mask:
    visual = np.concatenate([content.visual[block].any(axis=1) for block in blocks(*content.visual.shape)])
    return np.asarray(~visual & (row_sizes(content.tags) + row_sizes(content.words) == 0))
