"""What a relevance method is given, and what it offers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np
from scipy.sparse import csr_array

from recommender.dataset import Floats, Indices, Mask, Records
from recommender.relevance.arrays import keep_cells, ones_at, row_sizes


@dataclass(frozen=True)
class Content:
    """What is known of videos that nobody has watched. A missing view is a row of zeros."""

    visual: Floats
    tags: csr_array
    words: csr_array
    """Of the title and description."""

    def __len__(self) -> int:
        return len(self.visual)

    def take(self, rows: Indices | slice) -> "Content":
        return Content(np.asarray(self.visual[rows], np.float32), self.tags[rows], self.words[rows])


@dataclass(frozen=True)
class Task:
    """A catalogue, and all that a method may learn from."""

    content: Content
    lists: csr_array
    """videos x videos, sparse: 1 where the column is relevant to the row."""
    known: Mask
    """The videos seen in training. The others are new: they are in no list and have no watches."""
    watches: csr_array
    """viewers x videos; it has no rows where there is no log."""
    frames: Sequence[Floats] | None = None
    """For each video, frames x width, in order. Without them a video is a sequence of one frame."""

    @property
    def queries(self) -> Indices:
        return np.flatnonzero(row_sizes(self.lists))

    def hiding(self, hidden: Mask) -> Self:
        """The same task, with some videos made new."""
        known = self.known & ~hidden
        lists, watches = keep_cells(self.lists, known, known), keep_cells(self.watches, None, known)
        return replace(self, known=known, lists=lists, watches=watches)

    def frames_of(self, video: int) -> Floats:
        frames = self.content.visual[video : video + 1] if self.frames is None else self.frames[video]
        return np.asarray(frames, np.float32)

    @cached_property
    def pooled_frames(self) -> Floats:
        if self.frames is None:
            return self.content.visual
        return np.stack([self.frames_of(video).mean(axis=0) for video in range(len(self.content))])

    def with_visual(self, visual: Floats) -> Self:
        return replace(self, content=replace(self.content, visual=visual))


class Method(Protocol):
    @classmethod
    def fit(cls, task: Task, rng: np.random.Generator) -> Self:
        """Learn from a task that has at least one list."""

    def scores(self, queries: Indices) -> Floats:
        """queries x videos, higher for more relevant; -inf for a video that the method cannot return."""


@dataclass(frozen=True)
class Embedded:
    """A method whose score is the dot product of two vectors."""

    as_query: Floats
    as_candidate: Floats

    def scores(self, queries: Indices) -> Floats:
        return self.as_query[queries] @ self.as_candidate.T


def watches_of(log: Records, viewers: int, videos: int) -> csr_array:
    return ones_at(log.viewer[log.watched], log.video[log.watched], (viewers, videos))
