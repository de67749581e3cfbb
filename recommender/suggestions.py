"""Tag suggestions: kernel ridge regression from what an annotator sees of a video to the tags of others."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import eigh, solve
from scipy.sparse import csr_array

from recommender.dataset import Floats, Indices
from recommender.relevance.arrays import column_sizes, scaled, unit, unit_rows

MOST_EXAMPLES = 3000
MOST_TAGS = 1000
EXAMPLES_FOR_SETTINGS = 900
CHUNK_ROWS = 1000
SHARPNESS = 1.5
# How much the title and length count beside the picture, and the ridge penalty: each campaign picks its own.
CAPTION_WEIGHTS = (0.0, 0.4, 1.2)
PENALTIES = (0.1, 0.3, 1.0, 2.0, 4.0, 10.0, 100.0)


@dataclass(frozen=True)
class Looks:
    """A row for each video. A view that is missing is zeros, or has no columns."""

    visual: Floats
    captions: Floats
    words: csr_array
    lengths: Floats

    @classmethod
    def of(cls, visual: Floats, captions: Floats, words: csr_array, seconds: Floats) -> Self:
        """From centred views, and lengths that are NaN where unknown."""
        logs = np.log1p(seconds)
        known = logs[~np.isnan(logs)]
        lengths = np.nan_to_num((logs - np.median(known)) / max(known.std(), 0.1)) if len(known) else 0
        rarity = np.log1p(len(logs) / (1 + column_sizes(words))).astype(np.float32)
        # Few tagged videos can teach only the picture's leading components, so those count for more.
        return cls(
            unit(visual * np.sqrt(visual.std(axis=0))),
            unit(captions),
            unit_rows(scaled(words, columns=rarity)),
            np.float32(lengths) * np.ones(len(logs), np.float32),
        )

    def __getitem__(self, rows: Indices | slice) -> Self:
        return type(self)(self.visual[rows], self.captions[rows], self.words[rows], self.lengths[rows])

    def __len__(self) -> int:
        return len(self.lengths)

    def likeness(self, others: "Looks", caption_weight: float) -> Floats:
        kernel = _closeness(self.visual, others.visual)
        if caption_weight:
            meaning = _closeness(self.captions, others.captions)
            words = (self.words @ others.words.T).toarray()
            length = np.exp(-0.5 * np.subtract.outer(self.lengths, others.lengths) ** 2)
            kernel += caption_weight * (meaning * (1 + 2 * kernel) + 0.6 * words + 0.25 * length)
        return kernel


@dataclass(frozen=True)
class Suggester:
    examples: Looks
    caption_weight: float
    columns: Indices
    """The tags that it can suggest."""
    shares: Floats
    weights: Floats

    @classmethod
    def fit(cls, looks: Looks, tags: csr_array, caption_weights: tuple[float, ...] = CAPTION_WEIGHTS) -> Self:
        """`tags` is 1 where a video of `looks` has a tag. Settings are picked by leaving each video out."""
        columns = np.argsort(-tags.sum(axis=0), kind="stable")[:MOST_TAGS].astype(np.int32)
        rows = _spread(len(looks), MOST_EXAMPLES)
        examples, targets = looks[rows], tags[rows][:, columns].toarray().astype(np.float32)
        targets -= (shares := targets.mean(axis=0))
        few = _spread(len(examples), EXAMPLES_FOR_SETTINGS)
        _, penalty, weight = min(
            (*_best_penalty(examples[few].likeness(examples[few], weight), targets[few]), weight)
            for weight in caption_weights
        )
        kernel = examples.likeness(examples, weight)
        kernel[np.diag_indices_from(kernel)] += penalty
        return cls(
            examples, weight, columns, shares, solve(kernel, targets, assume_a="pos", overwrite_a=True)
        )

    def most_used(self, count: int) -> Indices:
        return self.columns[:count]

    def suggest(self, looks: Looks, count: int) -> Indices:
        """videos x at most `count` tags, the likeliest first."""
        best = np.empty((len(looks), min(count, len(self.columns))), np.int32)
        for start in range(0, len(looks), CHUNK_ROWS):
            chunk = slice(start, start + CHUNK_ROWS)
            scores = looks[chunk].likeness(self.examples, self.caption_weight) @ self.weights + self.shares
            top = np.argpartition(-scores, best.shape[1] - 1, axis=1)[:, : best.shape[1]]
            order = np.argsort(-np.take_along_axis(scores, top, axis=1), axis=1, kind="stable")
            best[chunk] = self.columns[np.take_along_axis(top, order, axis=1)]
        return best


def _best_penalty(kernel: Floats, targets: Floats) -> tuple[float, float]:
    """The least leave-one-out error, which one decomposition gives for every penalty, and that penalty."""
    values, vectors = eigh(kernel, driver="evd")
    projected = vectors.T @ targets

    def error(penalty: float) -> float:
        shrunk = vectors / (values + penalty)
        residuals = (shrunk @ projected) / np.einsum("ij,ij->i", shrunk, vectors)[:, None]
        return float(np.square(residuals).sum())

    return min((error(penalty), penalty) for penalty in PENALTIES)


def _closeness(rows: Floats, others: Floats) -> Floats:
    return np.exp(SHARPNESS * (rows @ others.T - 1))


def _spread(count: int, most: int) -> Indices:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int32)
