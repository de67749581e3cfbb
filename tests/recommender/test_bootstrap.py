import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from recommender.bootstrap import estimate_auc


def held_out(seed, videos=60, each=20):
    """Some videos are much easier than others, so records are far from independent."""
    rng = np.random.default_rng(seed)
    video = np.repeat(np.arange(videos), each)
    watched = rng.random(len(video)) < 0.4
    scores = rng.standard_normal(len(video)) + watched * rng.normal(1, 1, videos)[video]
    return video, watched, scores, np.ones(len(video))


def test_the_estimate_is_the_weighted_auc_with_ties_counting_half():
    video, watched, scores, _ = held_out(0)
    scores, weights = scores.round(), 1.0 + video % 7
    expected = roc_auc_score(watched, scores, sample_weight=weights)
    assert estimate_auc(video, watched, scores, weights).value == pytest.approx(expected)


def test_the_band_holds_the_true_auc_about_nine_times_in_ten():
    truth = roc_auc_score(*held_out(999, videos=20_000)[1:3])
    bands = [estimate_auc(*held_out(seed)).interval() for seed in range(80)]
    assert 0.8 <= np.mean([low <= truth <= high for low, high in bands]) <= 0.97


def test_pairing_shows_a_gain_that_the_two_bands_hide():
    video, watched, scores, weights = held_out(1)
    before, after = (estimate_auc(video, watched, scores + lift * watched, weights) for lift in (0, 0.05))
    assert after.interval()[0] < before.value
    assert (after - before).is_clear_gain()
    assert not (before - after).is_clear_gain()


def test_estimates_stay_paired_when_a_video_has_gone():
    columns = held_out(2)
    whole, fewer = estimate_auc(*columns), estimate_auc(*(column[20:] for column in columns))
    assert (whole - fewer).draws.std() < whole.draws.std() / 3


def test_too_few_videos_or_one_kind_of_record_give_no_estimate():
    assert estimate_auc(*held_out(0, videos=4)) is None
    video, watched, scores, weights = held_out(0)
    assert estimate_auc(video, np.ones_like(watched), scores, weights) is None
