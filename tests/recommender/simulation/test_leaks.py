"""What the learner must not know changes neither its picks nor its predictions."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from recommender.simulation import Plan, draw_roles, play
from tests.support.synthetic import generate
from tests.support.worlds import SMALL, make_corpus, quick_method, true_tags

WORLD = generate(SMALL)
ROLES = draw_roles(SMALL.videos, np.random.default_rng(0), 10)
LOG, TAGS = WORLD.records, true_tags(WORLD)
ON_TEST = ROLES[LOG.video] == "test"

each_model = pytest.mark.parametrize("model", ["default", "paper"])


def run(model, **changes):
    """Each round's picks, and the last model's predictions."""
    experiment = make_corpus(WORLD, **changes).experiment(ROLES)
    steps = list(play(experiment, Plan(quick_method(model), rounds=2, batch=10)))
    on_logged_test_pairs = replace(experiment.holdout, records=LOG.select(ON_TEST))
    picks = np.concatenate([step.picks for step in steps])
    data = experiment.data.with_tags(experiment.reveal(np.concatenate([experiment.initial, picks])))
    return picks.tolist(), on_logged_test_pairs.predict(steps[-1].outcome.model, data).tolist()


plain = cache(run)


def scrambled(videos):
    return [[f"noise{row}", *TAGS[row - 1]] if row in videos else tags for row, tags in enumerate(TAGS)]


@each_model
def test_flipping_the_test_labels_changes_nothing(model):
    assert run(model, log=replace(LOG, watched=LOG.watched ^ ON_TEST)) == plain(model)


@each_model
def test_scrambling_the_tags_of_videos_never_picked_changes_nothing(model):
    never_picked = set(np.flatnonzero(ROLES == "pool")) - set(plain(model)[0])

    assert run(model, tags=scrambled(never_picked)) == plain(model)


def test_scrambling_the_test_videos_tags_changes_no_pick():
    assert run("default", tags=scrambled(set(np.flatnonzero(ROLES == "test"))))[0] == plain("default")[0]


def test_the_test_videos_watches_do_not_sway_the_negatives_that_are_drawn():
    other_test_watches = replace(
        LOG.select(LOG.watched ^ ON_TEST), watched=np.ones((LOG.watched ^ ON_TEST).sum(), bool)
    )

    assert run("default", log=other_test_watches) == run("default", log=LOG.select(LOG.watched))


def test_the_same_changes_to_training_videos_are_noticed():
    assert run("default", tags=scrambled(set(plain("default")[0]))) != plain("default")
    assert run("default", log=replace(LOG, watched=LOG.watched ^ (LOG.viewer < 5))) != plain("default")
