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
from recommender.relevance.arrays import at_most, blocks, columns_of, ones_at, row_sizes, unit
from recommender.relevance.audiences import RANK, Audiences
from recommender.relevance.base import Content
from recommender.relevance.kernel import ContentMap, Kernel
from recommender.relevance.ranking import best
from recommender.relevance.scoring import recall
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
class _Blend:
    settings: Mapping[str, float]
    merit: float
    figures: dict[str, Any]


def train(content: Content, watches: csr_array, profiles: csr_array, rng: np.random.Generator) -> Trained:
    kept, held_out = hold_out_watches(watches, HELD_OUT_SHARE, rng)
    viewers = rng.permutation(at_most(np.flatnonzero(row_sizes(held_out)), MOST_TRIAL_VIEWERS, rng))
    partials = [Audiences.fit(kept, content, weight, rng) for weight in DIET_WEIGHTS]
    examples = partials[0].examples(content, rng)
    kernel = choose_kernel(
        content, [replace(examples, targets=examples.targets * partials[0].strengths ** 0.5)], rng
    )
    blends = (_choose_blend(content, kernel, partial, kept, held_out, viewers, rng) for partial in partials)
    blend, diet_weight = max(zip(blends, DIET_WEIGHTS, strict=True), key=lambda pair: pair[0].merit)
    del partials

    audiences = Audiences.fit(watches, content, diet_weight, rng)
    audience_map = ContentMap.fit(kernel, content, audiences.examples(content, rng))
    tastes = _blend(audiences, audience_map.predict(content), blend.settings)
    weights = _fit_profiles(profiles, tastes.leanings(watches))
    return Trained(replace(tastes, profile_weights=weights), audience_map, blend.figures)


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


def _choose_blend(
    content: Content,
    kernel: Kernel,
    audiences: Audiences,
    kept: csr_array,
    held_out: csr_array,
    viewers: Indices,
    rng: np.random.Generator,
) -> _Blend:
    """Settings are chosen on half of the viewers, and the figures come from the other half."""
    if len(viewers) < FEWEST_EXAMPLES:
        return _Blend(START, 0, {})
    choosing, judging = np.array_split(viewers, 2)
    predicted = ContentMap.fit(kernel, content, audiences.examples(content, rng)).predict(content)

    # Videos with few watches seldom reach the top ranks, so the search leaves them out.
    rows = np.union1d(
        np.argsort(-audiences.counts, kind="stable")[:MOST_TRIAL_VIDEOS], kept[choosing].indices
    )
    some = audiences.take(rows)
    histories, wanted = kept[choosing][:, rows], held_out[choosing][:, rows]

    def merit(**settings: float) -> float:
        tastes = _blend(some, predicted[rows], settings)
        return _recall(tastes, _without_profiles(tastes, histories), histories, wanted, DEPTH, smooth=True)

    settings = climb(merit, START, CHOICES)
    reached = merit(**settings)
    tastes, histories, wanted = _blend(audiences, predicted, settings), kept[judging], held_out[judging]
    popular = np.tile(tastes.viewer(rows[:0], []), (len(judging), 1))
    figures = {
        "viewers": len(judging),
        "recall": _recall(tastes, _without_profiles(tastes, histories), histories, wanted, DEPTH),
        "most_popular": _recall(tastes, popular, histories, wanted, DEPTH),
    }
    return _Blend(settings, reached, figures)


def _without_profiles(tastes: Tastes, histories: csr_array) -> Floats:
    leanings = tastes.leanings(histories)
    return tastes.combine(leanings, row_sizes(histories)[:, None], leanings.mean(axis=0))


def _recall(
    tastes: Tastes, viewers: Floats, histories: csr_array, wanted: csr_array, depth: int, smooth: bool = False
) -> float:
    """`smooth` takes the mean over three depths, which is steadier to choose settings by."""
    depths = (depth // 2, depth, 2 * depth) if smooth else (depth,)
    recalls = []
    for block in blocks(len(viewers), len(tastes.videos)):
        for viewer, scores in enumerate(viewers[block] @ tastes.videos.T, block.start):
            if len(relevant := columns_of(wanted, viewer).tolist()):
                scores[columns_of(histories, viewer)] = -np.inf
                found = best(scores, depths[-1]).tolist()
                recalls += [recall(relevant, found, k) for k in depths]
    return float(np.mean(recalls)) if recalls else 0.0
