"""The default method: factorise the lists, then learn to predict both factors from content.

A video that has a list, or is in some, keeps its own factors; a new one gets predicted ones, so it can
be a query and a result. A short vector of plain likeness ranks what the lists say nothing about.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from recommender.dataset import Floats, Indices
from recommender.reduction import VISUAL_WIDTH, Reduction
from recommender.relevance.arrays import (
    at_most,
    blocks,
    column_sizes,
    columns_of,
    leading_axes,
    row_sizes,
    scaled,
    unit,
)
from recommender.relevance.base import Content, Embedded, Task
from recommender.relevance.kernel import ContentMap, Examples, Kernel
from recommender.relevance.ranking import rank
from recommender.relevance.scoring import recall
from recommender.relevance.tuning import FEWEST_EXAMPLES, choose_kernel, climb

RANK = 64
LIKENESS_WIDTH = 32
AUDIENCE_WIDTH = 32
# Without it the leading factors describe only the few videos that are in most lists.
DAMPING = 0.35
OWN_LIST_PRIOR = 10
MOST_TRIAL_QUERIES = 600
MOST_TRIAL_VIDEOS = 10_000
CHOICES = {"new": (1, 1.5, 2, 3), "rank": (8, 16, 32, 48, 64), "likeness": (0.003, 0.01, 0.03, 0.1, 0.3, 1)}
START = {"new": 1.5, "rank": 48, "likeness": 0.01}


@dataclass(frozen=True)
class Embedder:
    """Gives vectors to videos that training never saw."""

    query_map: ContentMap
    candidate_map: ContentMap
    """Predicts the candidate factors, and after them the vector of likeness."""
    query_scale: Floats
    new: float
    """Regression draws all towards the mean, which would keep new videos out of the top ranks."""

    def embed(self, content: Content, rows: Indices | None = None) -> Embedded:
        as_candidate = self.candidate_map.predict(content, rows)
        as_candidate[:, :RANK] *= self.new
        as_candidate[:, RANK:] = unit(as_candidate[:, RANK:])
        as_query = np.hstack([self.query_map.predict(content, rows), as_candidate[:, RANK:]])
        as_query *= self.query_scale
        return Embedded(as_query, as_candidate)


def train(task: Task, rng: np.random.Generator) -> tuple[Embedder, Embedded]:
    """For a task whose visual view is reduced. It may have no lists."""
    queries, candidates = _factorise(task, rng)
    leading = replace(queries, targets=queries.targets[:, : RANK // 2])
    kernel = choose_kernel(task.content, [leading, _audiences(task, rng)], rng)
    settings = _choose_blend(task, kernel, rng)
    scale = _query_scale(settings["rank"], settings["likeness"])
    embedder = Embedder(*_fit_maps(task.content, kernel, queries, candidates, rng), scale, settings["new"])

    embedded = embedder.embed(task.content)
    embedded.as_candidate[candidates.rows, :RANK] = candidates.targets
    lengths = row_sizes(task.lists)[queries.rows, None].astype(np.float32)
    gap = queries.targets * scale[:RANK] - embedded.as_query[queries.rows, :RANK]
    embedded.as_query[queries.rows, :RANK] += gap * (lengths / (lengths + OWN_LIST_PRIOR))
    return embedder, embedded


class Default(Embedded):
    @classmethod
    def fit(cls, task: Task, rng: np.random.Generator) -> Self:
        views = [task.content.visual] if task.frames is None else [task.content.visual, task.pooled_frames]
        reduced = [_reduced(view, task, VISUAL_WIDTH // len(views), rng) for view in views]
        _, embedded = train(task.with_visual(np.hstack(reduced) if len(views) > 1 else reduced[0]), rng)
        return cls(embedded.as_query, embedded.as_candidate)


def _reduced(view: Floats, task: Task, width: int, rng: np.random.Generator) -> Floats:
    present = np.concatenate([view[block].any(axis=1) for block in blocks(*view.shape)])
    sample = at_most(np.flatnonzero(present & task.known), 8_192, rng)
    if not len(sample):
        return np.zeros((len(view), 0), np.float32)
    reduced = Reduction.fit([view[sample]], width).apply(view)
    reduced[~present] = 0
    return reduced


def _factorise(task: Task, rng: np.random.Generator) -> tuple[Examples, Examples]:
    """Vectors of the queries and of the known videos, whose products come close to the lists."""
    queries, known = task.queries, np.flatnonzero(task.known)
    damping = ((1 + column_sizes(task.lists)) ** DAMPING).astype(np.float32)
    lists = scaled(task.lists[queries], columns=1 / damping)
    _, axes = leading_axes(lists, RANK, rng)
    return (
        _equal_examples(task, queries, lists @ axes, rng),
        _equal_examples(task, known, axes[known] * damping[known, None], rng),
    )


def _audiences(task: Task, rng: np.random.Generator) -> Examples:
    """Who watches each video: more examples of what matters in the visual view than the lists give."""
    audience = column_sizes(task.watches)
    watches = scaled(task.watches, (1 + row_sizes(task.watches)) ** -0.5, np.maximum(audience, 1) ** -0.5)
    values, axes = leading_axes(watches, AUDIENCE_WIDTH, rng)
    rows = np.argsort(-audience, kind="stable")[: np.count_nonzero(audience)]
    # The first axis is popularity.
    return Examples(rows, unit(axes[rows, 1:] * values[1:]), np.ones(len(rows), np.float32))


def _equal_examples(task: Task, rows: Indices, targets: Floats, rng: np.random.Generator) -> Examples:
    return Examples(rows, targets, np.ones(len(rows), np.float32)).best_first(task.content, rng)


def _fit_maps(
    content: Content, kernel: Kernel, queries: Examples, candidates: Examples, rng: np.random.Generator
) -> tuple[ContentMap, ContentMap]:
    candidate_map = ContentMap.fit(kernel, content, candidates.filled_up(len(content), rng))
    # Kernel PCA on the same anchors, so that one pass over the catalogue gives both.
    gram = kernel.between(candidate_map.anchors, candidate_map.anchors)
    centre = gram.sum(axis=0) / max(len(gram), 1)
    values, axes = leading_axes(
        gram - centre - centre[:, None] + centre.sum() / max(len(gram), 1), LIKENESS_WIDTH, rng
    )
    axes /= np.sqrt(np.maximum(values, 1e-12))
    candidate_map = replace(
        candidate_map,
        coefficients=np.hstack([candidate_map.coefficients, axes]),
        mean=np.concatenate([candidate_map.mean, -centre @ axes]),
    )
    return ContentMap.fit(kernel, content, queries), candidate_map


def _query_scale(rank: float, likeness: float) -> Floats:
    return np.concatenate([np.arange(RANK) < rank, np.full(LIKENESS_WIDTH, likeness)], dtype=np.float32)


def _choose_blend(task: Task, kernel: Kernel, rng: np.random.Generator) -> dict[str, float]:
    """Make a quarter of the known videos new, and see which blend best recalls their lists."""
    hidden = task.known & (rng.random(len(task.known)) < 0.25)
    trial = at_most(task.queries[hidden[task.queries]], MOST_TRIAL_QUERIES, rng)
    if len(trial) < FEWEST_EXAMPLES:
        # Untested, a boost for new videos could put them at the top of every list.
        return {**START, "new": 1, "likeness": 0.1}
    queries, candidates = _factorise(task.hiding(hidden), rng)
    # A large catalogue is tried on the videos that the trial lists name, and a sample of the rest.
    rows = at_most(np.flatnonzero(task.known), MOST_TRIAL_VIDEOS, rng)
    rows = np.unique(np.concatenate([rows, trial, task.lists[trial].indices]))
    maps = _fit_maps(task.content, kernel, queries, candidates, rng)
    embedded = Embedder(*maps, _query_scale(RANK, 1), 1).embed(task.content, rows)
    seen = np.isin(candidates.rows, rows)
    embedded.as_candidate[np.searchsorted(rows, candidates.rows[seen]), :RANK] = candidates.targets[seen]
    relevant = [np.searchsorted(rows, columns_of(task.lists, query)).tolist() for query in trial]
    depth = min(100, max(1, len(rows) // 20))

    def merit(**blend: float) -> float:
        as_candidate = embedded.as_candidate.copy()
        as_candidate[hidden[rows], :RANK] *= blend["new"]
        method = Embedded(embedded.as_query * _query_scale(blend["rank"], blend["likeness"]), as_candidate)
        ranked = rank(method, np.searchsorted(rows, trial), len(rows), depth)
        return sum(
            recall(wanted, found.tolist(), depth) for wanted, found in zip(relevant, ranked, strict=True)
        )

    return climb(merit, START, CHOICES)
