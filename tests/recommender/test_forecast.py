import numpy as np
import pytest

from recommender.bootstrap import DRAWS, Estimate
from recommender.forecast import Point, flat_rounds, forecast, has_plateaued


def curve(aucs, batch=100, noise=0.0005):
    rng = np.random.default_rng(0)
    return [
        Point(batch * (row + 1), Estimate(auc, auc + noise * rng.standard_normal(DRAWS)))
        for row, auc in enumerate(aucs)
    ]


def power_law(tagged):
    return 0.8 - 1.2 / np.sqrt(tagged + 50)


def test_a_power_law_is_continued_within_a_band_that_widens():
    gains = forecast(curve(power_law(np.arange(100, 501, 100))), np.array([0, 100, 500]))
    truth = power_law(np.array([500, 600, 1000])) - power_law(500)
    assert gains.expected == pytest.approx(truth, rel=0.2)
    assert (gains.low <= truth).all() and (truth <= gains.high).all()
    assert (np.diff(gains.high - gains.low) > 0).all()


def test_a_long_curve_of_small_batches_is_continued_too():
    gains = forecast(curve(power_law(np.arange(5, 1001, 5)), batch=5), np.array([0, 1000]))
    assert gains.expected[1] == pytest.approx(power_law(2000) - power_law(1000), rel=0.25)


def test_a_flat_curve_promises_nothing():
    gains = forecast(curve([0.7, 0.7003, 0.6998, 0.7001, 0.7]), np.array([0, 500]))
    assert gains.low[1] < 0 < gains.high[1] < 0.005


def test_a_steep_start_never_forecasts_an_auc_above_one():
    gains = forecast(curve([0.6, 0.7, 0.8, 0.9]), np.array([0, 100_000]))
    assert 0.9 + gains.high[1] == pytest.approx(1)


def test_retraining_without_new_tags_adds_no_point():
    points = curve([0.6, 0.65, 0.67])
    points += [points[-1]] * 3
    assert forecast(points, np.array([0, 100])) is None
    assert flat_rounds(points) == 0


@pytest.mark.parametrize(
    ("aucs", "noise", "plateaued"),
    [
        ([0.6, 0.7, 0.7, 0.7, 0.7], 0.0005, True),
        ([0.6, 0.7, 0.699, 0.698, 0.697], 0.0005, True),
        ([0.6, 0.7, 0.7, 0.7], 0.0005, False),
        ([0.7, 0.7, 0.69, 0.7, 0.7], 0.0005, False),
        ([0.6, 0.605, 0.61, 0.615], 0.01, False),
    ],
    ids=["three flat", "falling", "only two", "a gain in between", "unclear steps that add up"],
)
def test_a_plateau_is_three_flat_rounds_that_add_up_to_nothing(aucs, noise, plateaued):
    assert has_plateaued(curve(aucs, noise=noise)) is plateaued


def test_tiny_batches_on_a_rising_curve_are_no_plateau():
    points = curve(power_law(np.arange(1, 301)), batch=1)
    assert flat_rounds(points) >= 3
    assert not has_plateaued(points)
