import numpy as np

from recommender.dataset import Records
from recommender.negatives import draw_negatives, lacks_negatives
from tests.support.synthetic import Shape, generate

LOG = generate(Shape(videos=2000, viewers=2000, records=30_000, visual_width=0)).records
WATCHES = LOG.select(LOG.watched)


def pairs(records):
    return set(zip(records.viewer.tolist(), records.video.tolist(), strict=True))


def test_negatives_are_new_pairs_that_balance_viewers_and_follow_popularity():
    negatives = draw_negatives(WATCHES, seed=0)

    assert not negatives.watched.any()
    assert len(pairs(negatives) - pairs(WATCHES)) == len(negatives) > 0.99 * len(WATCHES)
    for column in ("viewer", "video"):
        counts = [np.bincount(getattr(records, column), minlength=2000) for records in (WATCHES, negatives)]
        assert np.corrcoef(counts)[0, 1] > 0.95


def test_the_draw_ignores_the_order_of_the_log_and_mostly_outlasts_appended_records():
    earlier = draw_negatives(WATCHES.select(np.arange(int(0.95 * len(WATCHES)))), seed=0)
    later = draw_negatives(WATCHES, seed=0)

    assert pairs(draw_negatives(WATCHES.select(np.arange(len(WATCHES))[::-1]), seed=0)) == pairs(later)
    assert len(pairs(earlier) & pairs(later)) > 0.9 * len(earlier)
    assert len(pairs(draw_negatives(WATCHES, seed=1)) & pairs(later)) < 0.2 * len(later)


def test_a_viewer_who_watched_everything_gets_no_negatives():
    assert not len(draw_negatives(Records(np.zeros(3, int), np.arange(3), np.ones(3, bool)), seed=0))


def test_a_stray_unwatched_row_does_not_make_a_log_of_impressions():
    assert lacks_negatives(WATCHES + LOG.select(np.flatnonzero(~LOG.watched)[:1]))
    assert not lacks_negatives(LOG)
