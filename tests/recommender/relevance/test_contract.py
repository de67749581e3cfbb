"""What holds for every relevance method."""

from dataclasses import replace

import numpy as np
import pytest

from recommender.relevance import METHODS
from recommender.relevance.arrays import keep_cells, ones_at
from recommender.relevance.protocol import run_trial
from tests.support.genres import GENRE, VIDEOS, genre_task, shorten_training

HIDDEN = np.arange(VIDEOS) % 5 == 0
QUERIES = np.flatnonzero(HIDDEN)


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    shorten_training(monkeypatch)


@pytest.mark.parametrize("name", METHODS)
def test_a_method_ranks_the_other_videos_for_a_new_one_without_seeing_its_lists_or_watches(name):
    task = genre_task()
    ranked = run_trial(name, task, HIDDEN, QUERIES, seed=0).predictions

    for query, found in zip(QUERIES, ranked, strict=True):
        assert query not in found
        assert len(set(found)) == len(found) >= (~HIDDEN).sum()
    if name != "popularity":
        assert (
            np.mean([GENRE[found[:10]] == GENRE[query] for query, found in zip(QUERIES, ranked, strict=True)])
            > 0.75
        )

    lies = ones_at([*QUERIES, *(QUERIES + 1)], [*(QUERIES + 2), *QUERIES], task.lists.shape)
    scrambled = replace(
        task,
        lists=keep_cells(task.lists, ~HIDDEN, ~HIDDEN) + lies,
        watches=keep_cells(task.watches, None, ~HIDDEN),
    )
    again = run_trial(name, scrambled, HIDDEN, QUERIES, seed=0).predictions
    assert all(map(np.array_equal, ranked, again))


@pytest.mark.parametrize("name", METHODS)
def test_a_method_copes_with_one_list_and_identical_features(name):
    task = genre_task()
    rows = np.arange(4)
    tiny = replace(
        task, content=task.content.take(rows), known=task.known[rows], watches=task.watches[:0, :4]
    )
    tiny = replace(tiny, lists=ones_at([1], [2], (4, 4))).with_visual(np.ones((4, 3), np.float32))

    assert sorted(run_trial(name, tiny, rows == 0, rows[:1], seed=0).predictions[0]) == [1, 2, 3]
