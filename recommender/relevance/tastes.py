"""Recommending videos to viewers.

A viewer's vector is a sum over the videos that they watched, so it needs no training of its own: new
viewers and new watches count at once. A video's vector mixes its own audience with the one predicted from
its content, by how many watches it has. Its last column is popularity.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from recommender.dataset import Floats, Indices
from recommender.relevance.arrays import at_most, columns_of, ones_at, row_sizes, unit
from recommender.relevance.audiences import RANK, Audiences
from recommender.relevance.base import Content
from recommender.relevance.kernel import ContentMap, Kernel
from recommender.relevance.scoring import recall
from recommender.relevance.search import Search
from recommender.relevance.tuning import FEWEST_EXAMPLES, choose_kernel, climb

HELD_OUT_SHARE = 0.2
DEPTH = 20
MOST_TRIAL_VIEWERS = 1_500
MOST_TRIAL_VIDEOS = 8_000
PROFILE_PENALTY = 5
# Placing viewers by the content of what they watch helps a sparse log, and blurs a dense one.
DIET_WEIGHTS = (1, 0)
CHOICES = {
    "popularity": (0, 0.25, 0.5, 1, 2, 4, 8, 32),
    "prior": (0.5, 1.5, 4, 10, 30, 100, 1000),
    "shrinkage": (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3),
    "history": (-0.25, 0, 0.25, 0.5, 0.75),
}
START = {"popularity": 0.25, "prior": 1.5, "shrinkage": 0.1, "history": 0.25}


@dataclass(frozen=True)
class Tastes:
    videos: Floats
    """videos x (RANK + 1)."""
    history_weights: Floats
    """What each video's vector is multiplied by in the history of a viewer."""
    axis_weights: Floats
    popularity: float
    unwatched_reach: float
    profile_weights: Floats
    """(profile columns + 1) x RANK; the last row is the mean viewer."""

    @property
    def knows_profiles(self) -> bool:
        return len(self.profile_weights) > 1

    def unwatched_videos(self, audiences: Floats) -> tuple[Floats, float]:
        """From predicted audiences, rows for `videos` and their history weight."""
        reach = np.full(len(audiences), self.unwatched_reach, np.float32)
        return _video_vectors(audiences, reach, np.zeros(len(reach), int)), 1 / (1 + self.unwatched_reach)

    def leanings(self, histories: csr_array) -> Floats:
        """From viewers x videos, each viewer's direction."""
        watched, columns = np.unique(histories.indices, return_inverse=True)
        weights = self.history_weights[histories.indices]
        compact = csr_array((weights, columns, histories.indptr), (histories.shape[0], len(watched)))
        return unit(compact @ self.videos[watched, :RANK] * self.axis_weights)

    def viewers(self, histories: csr_array, profiles: csr_array) -> Floats:
        expected = profiles @ self.profile_weights[:-1] + self.profile_weights[-1]
        return self.combine(self.leanings(histories), row_sizes(histories)[:, None], expected)

    def viewer(self, watched: Indices, profile_columns: Sequence[int]) -> Floats:
        """One viewer's vector; that of plain popularity if nothing is known of them."""
        described = self.profile_weights[[*profile_columns]].sum(axis=0)
        if not len(watched) and not described.any():
            return np.eye(1, RANK + 1, RANK, dtype=np.float32)[0]
        leaning = unit(self.history_weights[watched] @ self.videos[watched, :RANK] * self.axis_weights)
        return self.combine(leaning, np.array([len(watched)]), described + self.profile_weights[-1])

    def combine(self, leanings: Floats, watches: Indices, expected: Floats) -> Floats:
        """What the profile leads us to expect counts as one watch."""
        taste = (watches * leanings + expected) / (watches + 1)
        return np.concatenate([taste, self.popularity / np.sqrt(watches + 1)], axis=-1, dtype=np.float32)


def _video_vectors(audience: Floats, reach: Floats, counts: Indices) -> Floats:
    return np.column_stack([audience * (1 + reach[:, None]), (1 + counts).astype(np.float32)])


@dataclass(frozen=True)
class Trained:
    tastes: Tastes
    audience_map: ContentMap
    figures: dict[str, Any]
    """recall@20 on held-out watches, beside most-popular; empty if the log is too small to tell."""


@dataclass(frozen=True)
class _Trial:
    """One way to place the viewers, on the watches that were kept, with the blend that suits it best."""

    audiences: Audiences
    audience_map: ContentMap
    settings: Mapping[str, float]
    merit: float


def train(content: Content, watches: csr_array, profiles: csr_array, rng: np.random.Generator) -> Trained:
    kept, held_out = hold_out_watches(watches, HELD_OUT_SHARE, rng)
    viewers = rng.permutation(at_most(np.flatnonzero(row_sizes(held_out)), MOST_TRIAL_VIEWERS, rng))
    partials = [Audiences.fit(kept, content, weight, rng) for weight in DIET_WEIGHTS]
    examples = partials[0].examples(content, rng)
    kernel = choose_kernel(
        content, [replace(examples, targets=examples.targets * partials[0].strengths ** 0.5)], rng
    )
    settings: Mapping[str, float] = START
    diet_weight, figures = DIET_WEIGHTS[0], {}
    if len(viewers) >= FEWEST_EXAMPLES:
        # Settings are chosen on half of the viewers, and the figures come from the other half.
        choosing, judging = np.array_split(viewers, 2)
        trials = (_try(content, kernel, one, kept[choosing], held_out[choosing], rng) for one in partials)
        trial, diet_weight = max(zip(trials, DIET_WEIGHTS, strict=True), key=lambda pair: pair[0].merit)
        settings, figures = trial.settings, _judge(trial, content, kept[judging], held_out[judging])
        del trial
    del partials

    audiences = Audiences.fit(watches, content, diet_weight, rng)
    audience_map = ContentMap.fit(kernel, content, audiences.examples(content, rng))
    tastes = _blend(audiences, audience_map.predict(content), settings)
    weights = _fit_profiles(profiles, tastes.leanings(watches))
    return Trained(replace(tastes, profile_weights=weights), audience_map, figures)


def hold_out_watches(
    watches: csr_array, share: float, rng: np.random.Generator
) -> tuple[csr_array, csr_array]:
    """Split each viewer's watches at random, leaving them at least one."""
    cells, sizes = watches.tocoo(), row_sizes(watches)
    quota = np.minimum(np.floor(share * sizes + rng.random(len(sizes))), sizes - 1)
    shuffled = cells.col[np.lexsort([rng.random(cells.nnz), cells.row])]
    out = np.arange(cells.nnz) - watches.indptr[cells.row] < quota[cells.row]
    kept, held_out = (ones_at(cells.row[part], shuffled[part], watches.shape) for part in (~out, out))
    return kept, held_out


def _blend(audiences: Audiences, predicted: Floats, settings: Mapping[str, float]) -> Tastes:
    counts, strengths = audiences.counts, audiences.strengths
    trust = (counts / (counts + settings["prior"])).astype(np.float32)[:, None]
    reach = np.where(counts > 0, audiences.reach, np.float32(audiences.usual_reach))
    return Tastes(
        videos=_video_vectors(predicted + trust * (audiences.means - predicted), reach, counts),
        history_weights=((1 + counts) ** settings["history"] / (1 + reach)).astype(np.float32),
        axis_weights=1 / (strengths + np.float32(settings["shrinkage"])),
        popularity=settings["popularity"],
        unwatched_reach=audiences.usual_reach,
        profile_weights=np.zeros((1, RANK), np.float32),
    )


def _fit_profiles(profiles: csr_array, leanings: Floats) -> Floats:
    active = np.flatnonzero(leanings.any(axis=1))
    profiles, mean = profiles[active], leanings[active].sum(axis=0) / max(len(active), 1)
    gram = (profiles.T @ profiles).toarray() + PROFILE_PENALTY * np.eye(profiles.shape[1])
    return np.vstack([np.linalg.solve(gram, profiles.T @ (leanings[active] - mean)), mean], dtype=np.float32)


def _try(
    content: Content,
    kernel: Kernel,
    audiences: Audiences,
    kept: csr_array,
    held_out: csr_array,
    rng: np.random.Generator,
) -> _Trial:
    audience_map = ContentMap.fit(kernel, content, audiences.examples(content, rng))
    # Videos with few watches seldom reach the top ranks, so the search leaves them out.
    rows = np.union1d(np.argsort(-audiences.counts, kind="stable")[:MOST_TRIAL_VIDEOS], kept.indices)
    some, predicted = audiences.take(rows), audience_map.predict(content, rows)
    histories, wanted = kept[:, rows], held_out[:, rows]

    def merit(**settings: float) -> float:
        tastes = _blend(some, predicted, settings)
        return _recall(tastes, _without_profiles(tastes, histories), histories, wanted, DEPTH, smooth=True)

    settings = climb(merit, START, CHOICES)
    return _Trial(audiences, audience_map, settings, merit(**settings))


def _judge(trial: _Trial, content: Content, histories: csr_array, wanted: csr_array) -> dict[str, Any]:
    tastes = _blend(trial.audiences, trial.audience_map.predict(content), trial.settings)
    popular = np.tile(tastes.viewer(np.zeros(0, int), []), (histories.shape[0], 1))
    return {
        "viewers": histories.shape[0],
        "recall": _recall(tastes, _without_profiles(tastes, histories), histories, wanted, DEPTH),
        "most_popular": _recall(tastes, popular, histories, wanted, DEPTH),
    }


def _without_profiles(tastes: Tastes, histories: csr_array) -> Floats:
    leanings = tastes.leanings(histories)
    return tastes.combine(leanings, row_sizes(histories)[:, None], leanings.mean(axis=0))


def _recall(
    tastes: Tastes, viewers: Floats, histories: csr_array, wanted: csr_array, depth: int, smooth: bool = False
) -> float:
    """`smooth` takes the mean over three depths, which is steadier to choose settings by."""
    depths = (depth // 2, depth, 2 * depth) if smooth else (depth,)
    seen = [columns_of(histories, viewer) for viewer in range(len(viewers))]
    found = Search(tastes.videos, viewers).top(viewers, depths[-1], seen)
    recalls = [
        recall(relevant, rows.tolist(), k)
        for viewer, (rows, _) in enumerate(found)
        if (relevant := columns_of(wanted, viewer).tolist())
        for k in depths
    ]
    return float(np.mean(recalls)) if recalls else 0.0
