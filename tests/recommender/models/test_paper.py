from dataclasses import replace

import numpy as np
import pytest

from recommender.metrics import auc
from recommender.models import paper
from recommender.models.paper_options import Training
from recommender.round import Method, train
from recommender.simulation import draw_roles
from tests.support.synthetic import generate
from tests.support.worlds import SMALL, make_corpus, without_tags


@pytest.fixture(autouse=True)
def narrow_mapping(monkeypatch):
    monkeypatch.setattr(paper, "MAPPING_LAYERS", (64, 64, paper.WIDTH))


@pytest.fixture(scope="module")
def experiment():
    world = generate(replace(SMALL, videos=300, viewers=150, records=22_000, visual_signal=0.9))
    experiment = make_corpus(world).experiment(draw_roles(300, np.random.default_rng(0), 60))
    return replace(experiment, data=experiment.data.with_tags(experiment.reveal(experiment.initial)))


def trained(data, model, epochs=1, **options):
    return train(data, Method(model, options={"epochs": epochs, **options}), seed=0, number=0)


def test_with_adamw_it_learns_tastes_beyond_viewer_bias(experiment):
    holdout, data = experiment.holdout, experiment.data

    scores = holdout.predict_untagged(trained(data, "paper", epochs=15), data)

    assert (
        auc(holdout.records.watched, scores) > auc(holdout.records.watched, holdout.viewer_bias(data)) + 0.03
    )


def test_inconsistency_is_the_share_of_records_that_the_mapped_view_gets_wrong(experiment):
    data = experiment.data
    model, records = trained(data, "paper", optimiser="sgd"), data.records
    video = experiment.initial[data.frequency[experiment.initial].argmax()]
    own = records.select(records.video == video)

    chances = model.predict(without_tags(data), own.viewer, own.video)

    assert model.assess(data).inconsistency[video] == pytest.approx(np.mean((chances > 0.5) != own.watched))


@pytest.mark.parametrize(("model", "labels_matter"), [("paper", True), ("v2t-star", False)])
def test_labels_shape_the_mapping_unless_it_is_v2t_star(experiment, model, labels_matter):
    data = experiment.data
    flipped = replace(data, records=replace(data.records, watched=~data.records.watched))

    one, other = (trained(each, model).to_arrays()["mapping.4.weight"] for each in (data, flipped))

    assert np.array_equal(one, other) != labels_matter


def test_single_view_never_reads_tags(experiment):
    data, holdout = experiment.data, experiment.holdout
    model = trained(data, "single-view")

    assert np.array_equal(holdout.predict(model, data), holdout.predict_untagged(model, without_tags(data)))


@pytest.mark.parametrize(
    "options",
    [{"lambda": 1}, {"optimiser": ["sgd"]}, {"trade_off": "1"}, {"learning_rate": -1}, {"epochs": 0.5}],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Training.from_options(options)
