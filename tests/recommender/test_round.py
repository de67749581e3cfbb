from dataclasses import replace

import numpy as np
import pytest

from recommender import saved
from recommender.models import MODELS
from recommender.round import Method, run_round
from recommender.selection import affordable, rank
from recommender.simulation import draw_roles
from tests.support.synthetic import generate
from tests.support.worlds import SMALL, make_corpus, quick_method

WORLD = generate(SMALL)


@pytest.fixture(scope="module")
def data():
    experiment = make_corpus(WORLD).experiment(draw_roles(SMALL.videos, np.random.default_rng(0), 30))
    return experiment.data.with_tags(experiment.reveal(experiment.initial))


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_predicts_and_assesses_as_before(data, name):
    outcome = run_round(data, quick_method(name), seed=0, number=0)
    pairs = data.records.viewer, data.records.video

    restored = saved.parse_model(saved.dump_model(outcome.model))

    assert restored.name == name
    assert np.array_equal(restored.predict(data, *pairs), outcome.model.predict(data, *pairs))
    # The default model keeps its videos' offsets in half precision, and settles them again.
    assert restored.assess(data).inconsistency == pytest.approx(
        outcome.assessment.inconsistency, abs=0.02, nan_ok=True
    )


def test_a_file_of_another_format_or_a_damaged_one_is_refused(monkeypatch):
    content = saved.dump_arrays({"strided": np.arange(6).reshape(2, 3).T})
    assert saved.parse_arrays(content)["strided"].tolist() == [[0, 3], [1, 4], [2, 5]]

    with pytest.raises(saved.UnreadableArrays, match="damaged"):
        saved.parse_arrays(content[:-5])
    monkeypatch.setattr(saved, "FORMAT_VERSION", 2)
    with pytest.raises(saved.UnreadableArrays, match="has format 1"):
        saved.parse_arrays(content)


def test_mval_is_inconsistency_times_frequency_with_the_mean_where_features_are_not_ready(data):
    waiting = np.arange(data.video_count) % 4 == 0
    data = replace(data, has_visual=~waiting, visual=data.visual * ~waiting[:, None])

    outcome = run_round(data, Method(), seed=0, number=0)

    own, recorded = outcome.model.assess(data).inconsistency, data.frequency > 0
    expected = np.where(waiting, own[recorded & ~waiting & ~data.tagged].mean(), own) * data.frequency
    assert np.allclose(outcome.utilities[recorded], expected[recorded])
    assert not outcome.utilities[~recorded].any()


def test_ties_are_broken_by_the_seed_and_not_by_position():
    scores, candidates = np.array([1.0] * 20 + [2.0, 9.0]), np.arange(21)
    first, again, other = (
        rank(scores, candidates, np.random.default_rng(seed)).tolist() for seed in (0, 0, 1)
    )

    assert first == again != other
    assert first[0] == other[0] == 20


def test_a_video_that_costs_more_than_is_left_gives_way_to_the_next():
    costs = np.array([4.0, 5.0, 2.0, 1.0])

    assert affordable(np.arange(4), costs, count=3, budget=6).tolist() == [0, 2]
    assert affordable(np.arange(4), costs, count=3).tolist() == [0, 1, 2]
