import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.linalg import eigh
from scipy.spatial import distance

from recommender.dataset import no_columns
from recommender.relevance import kernel
from recommender.relevance.arrays import columns_of, ones_at
from recommender.relevance.base import Content, Task
from recommender.relevance.cowatching import cowatched
from recommender.relevance.deep_lda import SHRINKAGE, lda_eigenvalues, lda_objective
from recommender.relevance.default import Default
from recommender.relevance.forest import distances
from recommender.relevance.protocol import run_trial
from recommender.relevance.ranking import best, rank
from recommender.relevance.scoring import score
from tests.support.genres import GENRE, VIDEOS, genre_task

HIDDEN = np.arange(VIDEOS) % 5 == 0
QUERIES = np.flatnonzero(HIDDEN)


def share_in_genre(task):
    ranked = run_trial("default", task, HIDDEN, QUERIES, seed=0).predictions
    return np.mean([GENRE[found[:10]] == GENRE[query] for query, found in zip(QUERIES, ranked, strict=True)])


def test_hit_and_recall_follow_the_papers_definitions():
    predicted = list(range(300))
    figures = score([([7, 60, 999, 7], predicted), ([250], predicted), ([], predicted)])

    assert figures == pytest.approx(
        {"hit@5": 0, "hit@10": 0.5, "hit@20": 0.5, "hit@30": 0.5}
        | {"recall@50": 1 / 6, "recall@100": 1 / 3, "recall@200": 1 / 3, "recall@300": 5 / 6}
    )


@pytest.mark.parametrize("size", [0, 3, 50, 9_000])
def test_the_best_scores_are_those_of_a_stable_sort_without_the_ruled_out(size):
    scores = np.random.default_rng(size).choice([-np.inf, *range(400)], size).astype(np.float32)
    expected = [row for row in np.argsort(-scores, kind="stable") if np.isfinite(scores[row])]

    assert best(scores, 30).tolist() == expected[:30]


def test_cowatching_prefers_a_shared_audience_to_a_large_one():
    watches = [(viewer, video) for viewer in range(10) for video in (0, 1)] + [
        (viewer, 2) for viewer in range(40)
    ]
    watches += [(viewer, video) for viewer in range(10) for video in range(3, 32)] + [(0, 32)]

    lists = cowatched(ones_at(*zip(*watches, strict=True), (40, 120)), np.random.default_rng(0))

    assert columns_of(lists, 0).tolist() == [1, *range(3, 32)]
    assert not lists[[32, 33]].nnz


def test_in_a_small_catalogue_a_new_video_is_similar_only_to_its_own_kind():
    rng, kind = np.random.default_rng(0), np.arange(24) % 3
    visual = np.float32(np.eye(8)[kind] + 0.1 * rng.normal(size=(24, 8)))
    watched = rng.random((60, 24)) < np.where(np.arange(60)[:, None] % 3 == kind, 0.8, 0.3)
    watched[:, 0] = False
    watches, content = ones_at(*watched.nonzero(), (60, 24)), Content(visual, no_columns(24), no_columns(24))
    task = Task(content, cowatched(watches, rng), watched.any(axis=0), watches)

    found = rank(Default.fit(task, rng), np.arange(24), 24, 5)

    assert np.mean([kind[rows] == kind[query] for query, rows in enumerate(found)]) > 0.8
    assert not any(0 in rows for query, rows in enumerate(found) if kind[query])


def test_the_forests_seven_distances_are_scipys():
    first, second = np.random.default_rng(0).random((2, 1, 9), dtype=np.float32)
    names = "euclidean", "cityblock", "chebyshev", "correlation", "sqeuclidean", "braycurtis", "cosine"

    expected = [getattr(distance, name)(first[0], second[0]) for name in names]
    assert distances(first, second)[0] == pytest.approx(expected, rel=1e-4)


def test_deep_lda_raises_only_the_smallest_eigenvalues_of_the_scatter_problem():
    rng = np.random.default_rng(0)
    classes = [rng.normal(size=(20, 5)) + shift for shift in ([30, 0, 0, 0, 0], [0, 2, 0, 0, 0], [0] * 5)]
    within = np.mean([np.cov(rows.T) for rows in classes], axis=0)
    between = np.cov(np.transpose([rows.mean(axis=0) for rows in classes]), ddof=0)
    expected = eigh(between, within + SHRINKAGE * within.diagonal().mean() * np.eye(5), eigvals_only=True)[
        -2:
    ]

    tensors = list(map(torch.from_numpy, classes))
    assert lda_eigenvalues(tensors).numpy() == pytest.approx(expected, rel=1e-4)
    assert lda_objective(tensors).item() == pytest.approx(expected[0], rel=1e-4)


@pytest.mark.parametrize("scale", [0, 1e-8, 1e8])
def test_deep_lda_has_a_finite_gradient_for_degenerate_batches(scale):
    rows = (scale * torch.arange(96.0).reshape(3, 32)).requires_grad_()

    lda_objective([rows[:1], rows[1:]]).backward()

    assert rows.grad.isfinite().all()


def test_the_default_method_returns_new_videos_too():
    ranked = run_trial("default", genre_task(), HIDDEN, QUERIES, seed=0).predictions

    new = [
        (query, video)
        for query, found in zip(QUERIES, ranked, strict=True)
        for video in found[:30]
        if HIDDEN[video]
    ]
    assert len(new) > 3 * len(QUERIES)
    assert np.mean([GENRE[query] == GENRE[video] for query, video in new]) > 0.9


def test_the_default_method_uses_tags_where_the_visual_view_is_noise():
    assert share_in_genre(genre_task(signal=0)) < 0.5
    assert share_in_genre(genre_task(signal=0, tagged=True)) > 0.95


def test_the_default_method_ranks_by_likeness_when_there_are_no_lists():
    task = genre_task()

    assert (
        share_in_genre(replace(task, lists=ones_at([], [], task.lists.shape), watches=task.watches[:0])) > 0.9
    )


def test_the_default_method_learns_from_more_videos_than_it_has_anchors(monkeypatch):
    monkeypatch.setattr(kernel, "MOST_ANCHORS", 24)

    assert share_in_genre(genre_task()) > 0.95


def test_the_default_method_holds_no_matrix_of_videos_by_videos(monkeypatch):
    monkeypatch.setattr(kernel, "MOST_ANCHORS", 64)
    count, rng = 30_000, np.random.default_rng(0)
    content = Content(rng.random((count, 8), dtype=np.float32), no_columns(count), no_columns(count))
    lists = ones_at(np.arange(100).repeat(5), rng.integers(100, count, size=500), (count, count))

    tracemalloc.start()
    Default.fit(Task(content, lists, np.ones(count, bool), ones_at([], [], (0, count))), rng)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < count * count / 5
