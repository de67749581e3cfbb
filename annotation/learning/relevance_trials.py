"""Relevance methods tried on a folder, without a database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from annotation.errors import Invalid
from annotation.models.tags import tag_key
from recommender import fields
from recommender.dataset import Mask, Records, no_columns
from recommender.relevance import METHODS, NEEDS_NO_FEATURES
from recommender.relevance.arrays import ones_at
from recommender.relevance.base import Content, Task, watches_of
from recommender.relevance.cowatching import cowatched
from recommender.relevance.protocol import TEST_SHARE, run_trial
from recommender.relevance.scoring import score

__all__ = ["METHODS", "VIEWS", "Bench", "score"]

VIEWS = ("visual", "tags", "all")
Lists = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Bench:
    video_ids: list[str]
    task: Task

    @classmethod
    def of_folder(cls, folder: Any, views: str, *, with_records: bool = True) -> Self:
        """`folder` is an `annotation.tables.folder.Folder`. Without lists, they come from co-watching."""
        count = len(folder.video_ids)
        captions = [fields.caption(*texts) for texts in zip(folder.titles, folder.descriptions, strict=True)]
        content = Content(
            folder.features,
            no_columns(count)
            if views == "visual"
            else _bag([list(map(tag_key, tags)) for tags in folder.tags]),
            fields.caption_words(captions) if views == "all" else no_columns(count),
        )
        watches = watches_of(Records(*folder.records), len(folder.viewer_ids), count)
        if folder.relevance:
            lists = _matrix(folder.relevance, folder.video_ids)
        else:
            lists = cowatched(watches, np.random.default_rng(0))
        return cls(
            folder.video_ids,
            Task(content, lists, np.ones(count, bool), watches if with_records else watches[:0]),
        )

    @classmethod
    def of_challenge(cls, challenge: Any) -> Self:
        """`challenge` is an `annotation.tables.challenge.Challenge`."""
        ids = challenge.video_ids
        content = Content(challenge.features, no_columns(len(ids)), no_columns(len(ids)))
        task = Task(
            content,
            _matrix(challenge.relevance, ids),
            np.ones(len(ids), bool),
            ones_at([], [], (0, len(ids))),
        )
        return cls(ids, replace(task, frames=challenge.frames))

    def drawn_test_videos(self, split: int) -> Mask:
        return np.random.default_rng(split).random(len(self.video_ids)) < TEST_SHARE

    def run(self, method: str, is_test: Mask, seed: int) -> tuple[dict[str, list[str]], dict[str, float]]:
        """The predicted list of each test video, and the figures over those that have a true one."""
        if not self.task.hiding(is_test).lists.nnz:
            raise Invalid(
                "There is no relevance list to learn from outside the test videos. "
                "Give relevance.csv, or records in which viewers watched several videos."
            )
        if not is_test.any():
            raise Invalid("This split has no test videos.")
        if not self.task.content.visual.shape[1] and method not in NEEDS_NO_FEATURES:
            raise Invalid(f"The method {method} needs visual features, and the folder has none.")
        queries, ids = np.flatnonzero(is_test), np.array(self.video_ids, object)
        trial = run_trial(method, self.task, is_test, queries, seed)
        predicted = zip(ids[queries], trial.predictions, strict=True)
        return {query: ids[rows].tolist() for query, rows in predicted}, trial.figures


def _bag(names: Sequence[Sequence[str]]) -> csr_array:
    numbers: dict[str, int] = {}
    columns = [numbers.setdefault(name, len(numbers)) for own in names for name in own]
    return ones_at(
        np.repeat(np.arange(len(names)), list(map(len, names))), columns, (len(names), len(numbers))
    )


def _matrix(lists: Lists, video_ids: list[str]) -> csr_array:
    row_of = {video: row for row, video in enumerate(video_ids)}
    pairs = [
        (row_of[query], row_of[video]) for query, own in lists.items() for video in own if video != query
    ]
    queries, relevant = np.array(pairs, np.int64).reshape(-1, 2).T
    return ones_at(queries, relevant, (len(row_of), len(row_of)))
