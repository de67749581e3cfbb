"""What the serving model learns from: all videos, the evaluation ones too, and only real watches."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from annotation.learning.array_cache import digest
from annotation.learning.snapshot import Keys, Snapshot
from annotation.learning.views import View, VisualVectors, current_reduction, reduced_view
from annotation.models.relevance import RelevanceList
from recommender.dataset import rows_of
from recommender.relevance.arrays import ones_at, row_sizes, scaled
from recommender.relevance.base import Content, Task, watches_of
from recommender.relevance.cowatching import cowatched
from recommender.relevance.index import seen_in

SEED = 0


def tag_matrix(pairs: Keys, video_keys: Keys, tag_keys: Keys) -> csr_array:
    """From (video, tag) key pairs, leaving out tags that are not among `tag_keys`."""
    rows, columns = rows_of(video_keys, pairs[:, 0]), rows_of(tag_keys, pairs[:, 1])
    return ones_at(rows[columns >= 0], columns[columns >= 0], (len(video_keys), len(tag_keys)))


@dataclass(frozen=True)
class ServingInputs:
    snapshot: Snapshot

    @property
    def tags_digest(self) -> str:
        return digest(self.snapshot.tags)

    @cached_property
    def tag_keys(self) -> Keys:
        return np.unique(self.snapshot.tags[:, 1])

    @cached_property
    def visual(self) -> View:
        campaign, keys = self.snapshot.campaign, self.snapshot.video_keys
        vectors = VisualVectors(self.snapshot.features)
        return reduced_view(campaign, current_reduction(campaign, "visual", keys, vectors), keys, vectors)

    @cached_property
    def imported_lists(self) -> csr_array:
        keys = self.snapshot.video_keys
        lists = dict(
            RelevanceList.objects.filter(video__campaign=self.snapshot.campaign).values_list(
                "video", "relevant"
            )
        )
        queries = rows_of(keys, np.repeat(np.array(list(lists), np.int64), list(map(len, lists.values()))))
        relevant = rows_of(keys, np.array([key for own in lists.values() for key in own], np.int64))
        keep = (queries >= 0) & (relevant >= 0) & (queries != relevant)
        return ones_at(queries[keep], relevant[keep], (len(keys), len(keys)))

    @cached_property
    def task(self) -> Task:
        snapshot = self.snapshot
        tags = tag_matrix(snapshot.tags, snapshot.video_keys, self.tag_keys)
        watches = watches_of(snapshot.log, len(snapshot.viewer_keys), len(snapshot.video_keys))
        derived = cowatched(watches, np.random.default_rng(SEED))
        lists = self.imported_lists + scaled(derived, rows=row_sizes(self.imported_lists) == 0)
        content = Content(self.visual.values, tags, snapshot.caption_words)
        return Task(content, lists, seen_in(lists, watches), watches)
