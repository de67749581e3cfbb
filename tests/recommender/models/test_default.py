from dataclasses import replace

import numpy as np
import pytest
import torch

from recommender.dataset import Records, no_columns
from recommender.metrics import auc, log_loss
from recommender.models.default import DefaultModel
from recommender.models.default.design import VideoDesign
from recommender.simulation import draw_roles
from tests.support.synthetic import Shape, generate
from tests.support.worlds import make_corpus, true_tags, without_tags

SHAPE = Shape(videos=500, viewers=150, records=15_000, visual_width=64, tags=80, visual_signal=0.5)
WORLD = generate(SHAPE)


def prepare(world=WORLD, tagged=150, **changes):
    roles = draw_roles(world.shape.videos, np.random.default_rng(0), tagged)
    experiment = make_corpus(world, **changes).experiment(roles)
    return experiment, experiment.data.with_tags(experiment.reveal(experiment.initial))


def train(data, previous=None, seed=0):
    return DefaultModel.train(data, np.random.default_rng(seed), {}, previous)


def score(model, data, holdout):
    return auc(holdout.records.watched, holdout.predict(model, data))


def floor(data, holdout):
    return auc(holdout.records.watched, holdout.viewer_bias(data))


@pytest.fixture(scope="module")
def trained():
    experiment, data = prepare()
    return train(data), data, experiment.holdout


def test_both_views_add_to_the_ranking_of_unseen_videos(trained):
    model, data, holdout = trained
    untagged, blind = without_tags(data), replace(data, visual=data.visual[:, :0])

    both = score(model, data, holdout)

    for one_view in (untagged, blind):
        assert floor(data, holdout) + 0.04 < score(train(one_view), one_view, holdout) < both - 0.005


def test_a_few_tags_on_videos_unlike_the_rest_do_no_harm():
    """The most recorded are picked first. They appeal to the same viewers, and have many tags."""
    records, favoured = WORLD.records, np.argsort(-np.bincount(WORLD.records.video))[:15]
    rng, tags = np.random.default_rng(0), true_tags(WORLD)
    swayed = np.isin(records.video, favoured) & (rng.random(len(records)) < 0.3)
    fans = np.where(swayed, records.viewer % 2 == 0, records.watched)
    for video in favoured:
        tags[video] += [f"extra{number}" for number in range(rng.integers(25, 28))]
    roles = draw_roles(SHAPE.videos, rng, 0)
    roles[favoured[roles[favoured] == "pool"]] = "initial"
    experiment = make_corpus(WORLD, log=replace(records, watched=fans), tags=tags).experiment(roles)
    untagged, holdout = experiment.data, experiment.holdout
    data = untagged.with_tags(experiment.reveal(experiment.initial))

    assert score(train(data), data, holdout) > score(train(untagged), untagged, holdout) - 0.02


def test_chances_are_calibrated(trained):
    model, data, holdout = trained
    chances, watched = holdout.predict(model, data), holdout.records.watched
    odds = chances / (1 - chances)

    for power in (0.5, 1.4):
        assert log_loss(watched, chances) < log_loss(watched, odds**power / (1 + odds**power))


def test_titles_teach_when_nothing_else_is_known():
    captions = [" ".join(f"tag{tag}" for tag in row) for row in WORLD.tags.tolil().rows]
    experiment, data = prepare(tagged=0, captions=captions, has_features=np.zeros(SHAPE.videos, bool))

    assert score(train(data), data, experiment.holdout) > floor(data, experiment.holdout) + 0.06


def test_a_tag_that_training_never_saw_counts_through_its_meaning(trained):
    model, data, holdout = trained
    tagging = holdout.tagging
    synonyms = replace(holdout, tagging=replace(tagging, tag=tagging.tag + 1, keys=tagging.keys + 1))

    hidden = auc(holdout.records.watched, holdout.predict_untagged(model, data))

    assert score(model, data, synonyms) > hidden + 0.005


def test_profiles_speak_for_viewers_with_no_records():
    profiles = [
        {field: values[row] for field, values in WORLD.profiles.items()} for row in range(SHAPE.viewers)
    ]
    experiment, data = prepare(profiles=profiles)
    data = replace(data, records=data.records.select(data.records.viewer >= 30))
    records = experiment.holdout.records
    newcomers = replace(experiment.holdout, records=records.select(records.viewer < 30))
    anonymous = replace(data, profiles=no_columns(SHAPE.viewers))

    assert score(train(data), data, newcomers) > score(train(anonymous), anonymous, newcomers) + 0.01


def test_training_starts_afresh_when_the_tags_have_more_than_doubled(trained):
    cold, data, _ = trained

    after_few, after_many = (train(data, train(prepare(tagged=count)[1])) for count in (4, 80))

    assert np.array_equal(after_few.to_arrays()["viewer.vectors"], cold.to_arrays()["viewer.vectors"])
    assert not np.array_equal(after_many.to_arrays()["viewer.vectors"], cold.to_arrays()["viewer.vectors"])


def test_a_seed_repeats_exactly(trained):
    model, data, _ = trained

    again = train(data).to_arrays()

    assert all(np.array_equal(values, again[name]) for name, values in model.to_arrays().items())


def test_a_warm_start_follows_the_keys_and_matches_training_from_scratch(trained):
    cold, data, holdout = trained
    _, earlier = prepare(tagged=80)
    videos, viewers = np.arange(SHAPE.videos)[::-1][:-20], np.arange(SHAPE.viewers)[::-1][:-5]
    records = earlier.records.select((earlier.records.video >= 20) & (earlier.records.viewer >= 5))
    reordered = replace(
        earlier,
        viewer_keys=earlier.viewer_keys[viewers],
        profiles=earlier.profiles[viewers],
        records=Records(
            SHAPE.viewers - 1 - records.viewer, SHAPE.videos - 1 - records.video, records.watched
        ),
        **{
            name: getattr(earlier, name)[videos]
            for name in ("video_keys", "visual", "has_visual", "captions", "caption_words", "tags")
        },
    )

    warm = train(data, DefaultModel.from_arrays(train(reordered).to_arrays()))

    assert not np.array_equal(holdout.predict(warm, data), holdout.predict(cold, data))
    assert score(warm, data, holdout) == pytest.approx(score(cold, data, holdout), abs=0.003)


def test_noise_as_the_visual_view_does_little_harm(trained):
    _, data, holdout = trained
    noise = np.random.default_rng(0).standard_normal((SHAPE.videos, 200), np.float32)
    noisy, blind = replace(data, visual=noise), replace(data, visual=noise[:, :0])
    model = train(noisy)

    assert score(model, noisy, holdout) > score(train(blind), blind, holdout) - 0.005
    assert model.assess(noisy).v2t_error == pytest.approx(1, abs=0.02)


def test_the_v2t_error_is_small_where_the_visual_view_shows_the_tags(trained):
    data = replace(trained[1], visual=WORLD.tags.toarray())

    assert train(data).assess(data).v2t_error < 0.2


def test_inconsistency_is_out_of_fold_even_where_the_visual_view_could_memorise(trained):
    _, data, _ = trained
    rng = np.random.default_rng(0)
    data = replace(without_tags(data), visual=rng.standard_normal((SHAPE.videos, 400), np.float32))
    recorded = data.frequency > 0

    inconsistency = train(data).assess(data).inconsistency

    assert np.isnan(inconsistency[~recorded]).all()
    assert np.average(inconsistency[recorded], weights=data.frequency[recorded]) > 0.42


def test_a_video_does_not_look_hard_or_easy_by_luck(trained):
    _, data, _ = trained
    coin_flips = np.random.default_rng(0).random(len(data.records)) < 0.5
    data = replace(data, records=replace(data.records, watched=coin_flips))

    inconsistency = train(data).assess(data).inconsistency

    assert (data.frequency == 2).any()
    assert np.nanmax(np.abs(inconsistency - 0.5)) < 0.1


def test_inconsistency_finds_videos_that_look_like_something_else(trained):
    _, data, _ = trained
    disguised = np.flatnonzero((data.frequency >= 20) & ~data.tagged)[::4]
    visual = data.visual.copy()
    visual[disguised] *= -1
    data = replace(data, visual=visual)

    inconsistency = train(data).assess(data).inconsistency

    assert inconsistency[disguised].mean() > np.nanmean(np.delete(inconsistency, disguised)) + 0.03


def test_with_two_watches_in_a_hundred_it_still_ranks_and_weighs_both_classes():
    world = generate(replace(SHAPE, viewers=300, records=50_000, watch_rate=0.02))
    experiment, data = prepare(world)
    model = train(data)

    assert score(model, data, experiment.holdout) > floor(data, experiment.holdout) + 0.05
    assert experiment.holdout.predict(model, data).mean() == pytest.approx(0.02, abs=0.007)
    assert 0.2 < model.assess(data).inconsistency[data.frequency > 100].mean() < 0.5


def test_a_sparse_log_of_watches_alone_beats_chance():
    log = generate(replace(SHAPE, viewers=1500, records=45_000, watch_rate=0.33)).records
    experiment, data = prepare(log=log.select(log.watched), profiles=[{}] * 1500)

    assert data.negatives_drawn
    assert score(train(data), data, experiment.holdout) > 0.53


DEGENERATE = {
    "no records": lambda data: replace(data, records=data.records.select(np.arange(0))),
    "no watches": lambda data: replace(data, records=data.records.select(~data.records.watched)),
    "two records": lambda data: replace(
        data, records=Records(np.array([0, 1]), np.array([0, 0]), np.array([True, False]))
    ),
    "one viewer": lambda data: replace(data, records=data.records.select(data.records.viewer == 0)),
    "no content": lambda data: replace(
        without_tags(data), visual=data.visual[:, :0], has_visual=~data.has_visual
    ),
    "features not ready": lambda data: replace(data, visual=0 * data.visual, has_visual=~data.has_visual),
    "the same tag on all": lambda data: replace(
        data,
        tags=type(data.tags)(np.ones((data.video_count, 1), np.float32)),
        tag_keys=data.tag_keys[:1],
        tag_vectors=data.tag_vectors[:1],
    ),
    "empty profiles": lambda data: replace(data, profiles=no_columns(data.viewer_count)),
    "separable": lambda data: replace(
        data, records=replace(data.records, watched=data.records.video % 2 == 0)
    ),
}


@pytest.mark.parametrize("change", DEGENERATE.values(), ids=DEGENERATE)
def test_a_tiny_or_degenerate_catalogue_gives_finite_answers_before_and_after_a_sound_one(change):
    experiment, sound = prepare(generate(Shape(12, 6, 36, visual_width=8, tags=10)), tagged=1)
    data = change(sound)
    viewers, videos = np.divmod(np.arange(6 * 12), 12)

    first = train(data)
    second = train(sound, first)
    for model, given in ((first, data), (second, sound), (train(data, second), data), (second, data)):
        chances = model.predict(given.with_tags(experiment.holdout.tagging), viewers, videos)
        inconsistency = model.assess(given).inconsistency

        assert ((chances >= 0) & (chances <= 1)).all()
        assert np.array_equal(np.isnan(inconsistency), given.frequency == 0)
        assert len(model.predict(given, viewers[:0], videos[:0])) == 0


def test_the_gradient_passes_through_the_mapping_exactly(trained):
    _, data, _ = trained
    design = VideoDesign(data, np.arange(SHAPE.videos))
    generator = torch.Generator().manual_seed(0)
    weights = torch.randn(sum(len(view.bands) for view in design.views), 3, generator=generator)
    values = torch.randn(SHAPE.videos, 3, generator=generator) * torch.tensor(~data.tagged)[:, None]
    weights, values = weights.to(design.tagged.device), values.to(design.tagged.device)

    gradient = design.transposed_times(values)

    assert float((design.times(weights) * values).sum()) == pytest.approx(
        float((weights * gradient).sum()), rel=1e-3
    )
    assert all(part.abs().sum() > 0 for view, part in design.split(gradient) if view.name == "tags")


def test_an_option_is_refused_by_name(trained):
    with pytest.raises(ValueError, match="no option 'epochs'"):
        DefaultModel.train(trained[1], np.random.default_rng(0), {"epochs": 3})
