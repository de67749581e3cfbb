"""Choosing a kernel by cross-validation on the examples that it is to be fitted to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from recommender.dataset import Floats
from recommender.relevance.arrays import at_most, column_sizes, unit
from recommender.relevance.base import Content
from recommender.relevance.kernel import MOST_ANCHORS, Examples, Kernel, gaussian, solve_ridge

FOLDS = 3
FEWEST_EXAMPLES = 30
MOST_TUNING_EXAMPLES = 1_536
# A view is never switched off: new videos may have no other.
VIEW_WEIGHTS = (0.03, 0.125, 0.25, 0.5, 1, 2, 4)
CHOICES = {
    "penalty": (0.125, 0.25, 0.5, 1, 1.5, 2.25, 3.5, 5, 8, 16, 32, 64, 128),
    "stretch": (0, 0.15, 0.4, 1),
    "sharpness": (1, 2, 3.5, 5, 7),
    "visual": VIEW_WEIGHTS,
    "tags": VIEW_WEIGHTS,
    "words": VIEW_WEIGHTS,
}
START = {"penalty": 2.25, "stretch": 0.15, "sharpness": 3.5, "visual": 1, "tags": 1, "words": 0.5}


def climb(
    merit: Callable[..., float], start: Mapping[str, float], choices: Mapping[str, Sequence[float]]
) -> dict[str, float]:
    """Move one setting at a time to a neighbouring choice, for as long as that raises `merit(**settings)`."""
    settings, merit = dict(start), cache(merit)
    for name, values in 2 * list(choices.items()):
        for step in (1, -1):
            while 0 <= (place := values.index(settings[name]) + step) < len(values):
                if not merit(**settings) < merit(**(trial := {**settings, name: values[place]})):
                    break
                settings = trial
    return settings


def choose_kernel(content: Content, tasks: Sequence[Examples], rng: np.random.Generator) -> Kernel:
    """A kernel that predicts the first set of examples well. Any others help to learn its metric."""
    examples = tasks[0].take(at_most(np.arange(len(tasks[0]))[: 2 * MOST_ANCHORS], MOST_TUNING_EXAMPLES, rng))
    word_weights = np.log1p(len(content) / (1 + column_sizes(content.words))).astype(np.float32)
    plain = Kernel(
        np.eye(content.visual.shape[1], dtype=np.float32),
        word_weights,
        sharpness=1,
        visual=1,
        tags=1,
        words=0.5,
        penalty=1,
    )
    if len(examples) < FEWEST_EXAMPLES:
        return plain

    sample = plain.prepare(content.take(examples.rows))
    overlaps = [(view @ view.T).toarray() if view.nnz else None for view in (sample.tags, sample.words)]
    folds = [
        _Fold(content, tasks, examples, sample.visual, overlaps, np.arange(len(examples)) % FOLDS == fold)
        for fold in range(FOLDS)
    ]
    unused = {"tags"} if overlaps[0] is None else set()
    unused |= {"words"} if overlaps[1] is None else set()
    # With one view, its weight is only another name for the penalty.
    unused |= {"visual"} if len(unused) == 2 else set()
    choices = {name: values for name, values in CHOICES.items() if name not in unused}
    settings = climb(lambda **trial: -sum(fold.error(**trial) for fold in folds), START, choices)
    metric = _metric(_salience(content, tasks), settings.pop("stretch"))
    return replace(plain, metric=metric, **settings)  # type: ignore[arg-type]


class _Fold:
    def __init__(
        self,
        content: Content,
        tasks: Sequence[Examples],
        examples: Examples,
        visual: Floats,
        overlaps: list[Floats | None],
        held_out: np.ndarray,
    ) -> None:
        train, test = np.flatnonzero(~held_out), np.flatnonzero(held_out)
        order = np.concatenate([train, test])
        self.train, self.test, self.visual = examples.take(train), examples.take(test), visual[order]
        self.overlaps = [None if view is None else view[np.ix_(order, train)] for view in overlaps]
        # A metric that had seen the held-out videos would make every penalty look too large.
        unseen = [task.take(np.flatnonzero(~np.isin(task.rows, self.test.rows))) for task in tasks]
        self.salience = _salience(content, unseen)
        self.likeness = lru_cache(2)(self._likeness)

    def _likeness(self, stretch: float, sharpness: float) -> Floats:
        vectors = unit(self.visual @ _metric(self.salience, stretch))
        return gaussian(vectors, vectors[: len(self.train)], sharpness)

    def error(
        self, penalty: float, stretch: float, sharpness: float, visual: float, tags: float, words: float
    ) -> float:
        values = visual * self.likeness(stretch, sharpness)
        for weight, overlap in zip((tags, words), self.overlaps, strict=True):
            if overlap is not None:
                values += weight * overlap
        coefficients = solve_ridge(values[: len(self.train)], self.train, penalty)
        misses = values[len(self.train) :] @ coefficients + self.train.mean - self.test.targets
        return float(self.test.weights @ np.vecdot(misses, misses))


def _salience(content: Content, tasks: Sequence[Examples]) -> tuple[Floats, Floats]:
    """Directions of the visual view, and how much a first regression leans on each (1 on average)."""
    width = content.visual.shape[1]
    total = np.zeros((width, width), np.float32)
    for task in tasks:
        task = task.take(slice(MOST_ANCHORS))
        if len(task) >= FEWEST_EXAMPLES // 2:
            vectors = unit(content.visual[task.rows])
            slopes = vectors.T @ solve_ridge(gaussian(vectors, vectors, 2), task, START["penalty"])
            total += slopes @ slopes.T / max(np.sum(slopes**2), 1e-12)
    amounts, directions = np.linalg.eigh(total)
    return directions, np.maximum(amounts, 0) * width / max(amounts.sum(), 1e-12)


def _metric(salience: tuple[Floats, Floats], stretch: float) -> Floats:
    directions, amounts = salience
    return np.asarray(directions * np.sqrt(1 + stretch * amounts), np.float32)
