"""How alike two videos' content is, and kernel ridge regression on that."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array

from recommender.dataset import Floats, Indices
from recommender.relevance.arrays import at_most, blocks, scaled, unit, unit_rows
from recommender.relevance.base import Content

# No kernel matrix is wider than this, whatever the size of the catalogue.
MOST_ANCHORS = 2_048
MOST_EXAMPLES = 16_384
# So many rows of a kernel matrix stay in the processor's cache.
CACHED_ROWS = 512


@dataclass(frozen=True)
class Examples:
    """Videos and the vectors to be predicted for them."""

    rows: Indices
    targets: Floats
    weights: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, keep: Indices | slice) -> "Examples":
        return Examples(self.rows[keep], self.targets[keep], self.weights[keep])

    @property
    def mean(self) -> Floats:
        return np.asarray(self.weights @ self.targets / max(self.weights.sum(), 1e-12), np.float32)

    def filled_up(self, video_count: int, rng: np.random.Generator) -> "Examples":
        """With other videos in any spare places for anchors. They weigh next to nothing."""
        spare = max(0, MOST_ANCHORS - len(self))
        others = at_most(np.setdiff1d(np.arange(video_count), self.rows), spare, rng)
        return Examples(
            np.concatenate([self.rows, others]),
            np.pad(self.targets, [(0, len(others)), (0, 0)]),
            np.pad(self.weights, (0, len(others)), constant_values=1e-6),
        )

    def best_first(self, content: Content, rng: np.random.Generator) -> "Examples":
        """Tagged videos, as tags are scarce, then the heavier ones; otherwise in a random order."""
        tagged = np.diff(content.tags.indptr)[self.rows] > 0
        return self.take(np.lexsort(np.stack([rng.random(len(self)), -self.weights, ~tagged])))


@dataclass(frozen=True)
class Kernel:
    """A Gaussian on the visual view, plus the cosines of the tags and of the words."""

    metric: Floats
    """Stretches the visual view along the directions that matter."""
    word_weights: Floats
    sharpness: float
    visual: float
    tags: float
    words: float
    penalty: float

    def prepare(self, content: Content) -> Content:
        words = unit_rows(scaled(content.words, columns=self.word_weights))
        return Content(unit(content.visual @ self.metric), unit_rows(content.tags), words)

    def between(self, first: Content, second: Content) -> Floats:
        """Of prepared content."""
        values = self.visual * gaussian(first.visual, second.visual, self.sharpness)
        for weight, left, right in self._linear_views(first, second):
            values += (left @ (weight * right.T)).toarray()
        return np.asarray(values, np.float32)

    def times(self, first: Content, second: Content, coefficients: Floats) -> Floats:
        """`between(first, second) @ coefficients`, without making that matrix."""
        product = np.empty((len(first), coefficients.shape[1]), np.float32)
        for start in range(0, len(first), CACHED_ROWS):
            block = slice(start, start + CACHED_ROWS)
            product[block] = gaussian(first.visual[block], second.visual, self.sharpness) @ coefficients
        product *= self.visual
        for weight, left, right in self._linear_views(first, second):
            product += left @ (right.T @ (weight * coefficients))
        return product

    def _linear_views(self, first: Content, second: Content) -> list[tuple[float, csr_array, csr_array]]:
        views = (self.tags, first.tags, second.tags), (self.words, first.words, second.words)
        return [(weight, left, right) for weight, left, right in views if weight and left.nnz and right.nnz]


def gaussian(first: Floats, second: Floats, sharpness: float) -> Floats:
    """Of unit vectors; 0 where either is missing."""
    values = (sharpness * first) @ second.T
    values -= sharpness
    np.exp(values, out=values)
    values[~first.any(axis=1)] = 0
    values[:, ~second.any(axis=1)] = 0
    return values


def solve_ridge(gram: Floats, examples: Examples, penalty: float) -> Floats:
    """The coefficients of exact kernel ridge regression. It overwrites `gram`."""
    gram[np.diag_indices_from(gram)] += penalty / examples.weights
    factor = cho_factor(gram.T, overwrite_a=True, check_finite=False)
    return np.asarray(cho_solve(factor, examples.targets - examples.mean, check_finite=False), np.float32)


@dataclass(frozen=True)
class ContentMap:
    """Predicts a vector for any video from its likeness to a bounded number of anchor videos."""

    kernel: Kernel
    anchors: Content
    coefficients: Floats
    mean: Floats

    @classmethod
    def fit(cls, kernel: Kernel, content: Content, examples: Examples) -> Self:
        """The first examples become the anchors."""
        examples = examples.take(slice(MOST_EXAMPLES))
        anchors = kernel.prepare(content.take(examples.rows[:MOST_ANCHORS]))
        gram, mean = kernel.between(anchors, anchors), examples.mean
        if len(examples) <= MOST_ANCHORS:
            return cls(kernel, anchors, solve_ridge(gram, examples, kernel.penalty), mean)

        # Nystrom's method. The jitter covers anchors that are copies of each other.
        normal = kernel.penalty * (gram.astype(np.float64) + 1e-3 * np.eye(len(gram)))
        moments = np.zeros((len(gram), len(mean)))
        for block in blocks(len(examples), 2 * len(gram)):
            some = examples.take(block)
            roots = np.sqrt(some.weights, dtype=np.float64)[:, None]
            likeness = roots * kernel.between(kernel.prepare(content.take(some.rows)), anchors)
            normal += likeness.T @ likeness
            moments += likeness.T @ (roots * (some.targets - mean))
        return cls(kernel, anchors, cho_solve(cho_factor(normal), moments).astype(np.float32), mean)

    def predict(self, content: Content, rows: Indices | None = None) -> Floats:
        rows = np.arange(len(content)) if rows is None else rows
        predicted = np.empty((len(rows), len(self.mean)), np.float32)
        for block in blocks(len(rows), content.visual.shape[1] + len(self.mean)):
            prepared = self.kernel.prepare(content.take(rows[block]))
            predicted[block] = self.kernel.times(prepared, self.anchors, self.coefficients) + self.mean
        return predicted
