import numpy as np
import pytest

from recommender.relevance.search import FIRST_STRETCH, Search


@pytest.mark.parametrize("seed", range(12))
def test_a_search_finds_what_scoring_every_candidate_does(seed):
    rng = np.random.default_rng(seed)
    size, count = rng.choice([1, 40, 3000]), rng.choice([1, 20, 700])
    # Whole numbers multiply exactly, and make many ties.
    candidates = np.float32(rng.integers(-2, 3, (size, 6)) * rng.lognormal(0, 1.2, (size, 1)).round())
    queries = np.float32(rng.integers(-2, 3, (30, 6)))
    queries[0] = 0
    absent, among = np.flatnonzero(rng.random(size) < 0.1), rng.random(size) < 0.8
    left_out = [np.flatnonzero(rng.random(size) < rng.choice([0, 0.1, 1])) for _ in queries]

    found = Search(candidates, queries[:2], absent).top(queries, count, left_out, among)

    for query, struck, (rows, scores) in zip(queries, left_out, found, strict=True):
        allowed = np.setdiff1d(np.flatnonzero(among), np.union1d(absent, struck))
        expected = allowed[np.argsort(-(candidates[allowed] @ query), kind="stable")[:count]]
        assert rows.tolist() == expected.tolist()
        assert scores.tolist() == (candidates[expected] @ query).tolist()


def test_candidates_too_short_to_win_are_never_read():
    rng = np.random.default_rng(0)
    candidates = np.float32(rng.normal(size=(20 * FIRST_STRETCH, 8)))
    candidates[:FIRST_STRETCH] *= 100
    search = Search(candidates, candidates)
    candidates[search.order[FIRST_STRETCH:]] = 1e9

    [(rows, _)] = search.top(np.ones((1, 8), np.float32), 20, [np.zeros(0, int)])

    assert rows.max() < FIRST_STRETCH
