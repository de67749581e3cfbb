import numpy as np

from recommender.dataset import no_columns
from recommender.relevance import tastes
from recommender.relevance.arrays import row_sizes
from recommender.relevance.index import Index
from recommender.relevance.packing import pack, unpack
from recommender.saved import dump_arrays, parse_arrays
from tests.support.genres import VIEWERS, genre_task


def test_a_fifth_of_each_viewers_watches_is_held_out():
    watches = genre_task().watches

    kept, held_out = tastes.hold_out_watches(watches, 0.2, np.random.default_rng(0))

    assert ((kept + held_out) != watches).nnz == 0
    assert set(row_sizes(held_out)) == {2, 3}


def test_recommendations_beat_most_popular_on_viewers_that_chose_no_settings():
    task = genre_task()

    figures = tastes.train(task.content, task.watches, no_columns(VIEWERS), np.random.default_rng(0)).figures

    assert figures["viewers"] == VIEWERS // 2
    assert figures["recall"] > 2 * figures["most_popular"] > 0


def test_a_stored_index_gives_the_same_scores():
    task, rows = genre_task(tagged=True), np.arange(5)
    index, _ = Index.train(task, no_columns(VIEWERS), np.random.default_rng(0))

    stored = unpack(Index, parse_arrays(dump_arrays(pack(index))))

    first, second = (one.with_videos(rows + 160, task.content.take(rows)) for one in (index, stored))
    assert np.allclose(first.similar(rows + 160, 10), second.similar(rows + 160, 10), atol=1e-3)
    assert np.allclose(first.tastes.viewer(rows + 158, []), second.tastes.viewer(rows + 158, []), atol=1e-3)
