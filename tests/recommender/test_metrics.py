import numpy as np
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from recommender import metrics
from recommender.dataset import Records

rng = np.random.default_rng(0)
WATCHED, WEIGHTS, VIEWERS = rng.random(500) < 0.3, rng.random(500) + 0.1, rng.integers(8, size=500)
TIED_SCORES = (0.05 + 0.6 * rng.random(500) + 0.2 * WATCHED).round(1)


def test_weighted_auc_and_log_loss_agree_with_scikit_learn():
    quality = metrics.measure(Records(VIEWERS, VIEWERS, WATCHED), TIED_SCORES, WEIGHTS)

    assert quality.auc == pytest.approx(roc_auc_score(WATCHED, TIED_SCORES, sample_weight=WEIGHTS))
    assert quality.log_loss == pytest.approx(log_loss(WATCHED, TIED_SCORES, sample_weight=WEIGHTS))


def test_viewer_auc_is_the_mean_over_viewers_with_both_kinds_of_record():
    watched = WATCHED | (VIEWERS == 3)
    own = [viewer == VIEWERS for viewer in range(8) if viewer != 3]

    expected = np.mean(
        [roc_auc_score(watched[rows], TIED_SCORES[rows], sample_weight=WEIGHTS[rows]) for rows in own]
    )

    assert metrics.viewer_auc(VIEWERS, watched, TIED_SCORES, WEIGHTS) == pytest.approx(expected)


@pytest.mark.parametrize("watched", [[], [True, True], [False]])
def test_auc_is_undefined_without_both_kinds(watched):
    assert metrics.auc(np.array(watched, bool), np.ones(len(watched))) is None
