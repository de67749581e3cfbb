from dataclasses import replace

import numpy as np
import pytest
from django.db.models import Q

from annotation import storage
from annotation.errors import Conflict
from annotation.learning import array_cache, texts, training
from annotation.learning.inputs import Inputs
from annotation.learning.predictions import read_predictions
from annotation.learning.replay import replay
from annotation.learning.serving_inputs import ServingInputs
from annotation.models.catalogue import Record, Video, Viewer
from annotation.models.tags import VideoTag
from annotation.selectors.queue import queued_videos
from annotation.services import annotations, evaluation_sets, job_runner, rounds
from recommender import metrics
from tests.support.factories import make_campaign
from tests.support.worlds import SMALL, LiveWorld

pytestmark = pytest.mark.django_db


@pytest.fixture
def live():
    """With its evaluation set frozen and one batch learned."""
    live = LiveWorld()
    live.tag(25)
    live.next_round()
    return live


def order(live):
    return list(queued_videos(live.campaign).values_list("external_id", flat=True))


def model_bytes(finished):
    return storage.local_copy(finished.model_file).read_bytes()


def test_a_round_orders_the_queue_by_inconsistency_times_frequency_over_cost():
    live = LiveWorld(evaluation_size=0, cost_per_minute=1)
    for row, video in enumerate(live.videos):
        Video.objects.filter(pk=video.pk).update(duration=10 + 7 * row)
    live.changed()
    before = order(live)

    live.next_round()

    queue = list(queued_videos(live.campaign))
    scores = [(video.inconsistency or 0) * video.frequency / float(video.price) for video in queue]
    assert [video.priority for video in queue] == pytest.approx(scores, rel=1e-5)
    assert order(live) != before


def test_there_is_no_auc_until_each_evaluation_video_is_tagged_or_dropped():
    live = LiveWorld()
    live.tag(14)
    assert live.next_round().auc is None

    dropped = live.campaign.evaluation_set.missing().get().video
    Video.objects.filter(pk=dropped.pk).update(exclusion="unplayable")

    finished = live.next_round()
    assert finished.auc is not None
    assert len(set(read_predictions(finished).video) - {dropped.pk}) == 14
    assert dropped.pk not in read_predictions(finished).video


def test_each_line_is_stored_with_the_weights_that_undo_the_draw(live):
    finished = live.campaign.active_round
    stored = read_predictions(finished)

    weights = dict(live.campaign.evaluation_set.videos.values_list("video", "weight"))
    aucs = {name: metrics.auc(stored.watched, scores, stored.weight) for name, scores in stored.lines.items()}
    assert stored.weight.tolist() == pytest.approx([weights[video] for video in stored.video])
    assert len(set(weights.values())) > 1
    assert aucs == pytest.approx(
        {
            "main": finished.auc,
            "tags_hidden": finished.auc_tags_hidden,
            "no_tags": finished.auc_no_tags,
            "viewer_bias": finished.auc_viewer_bias,
        }
    )


def test_evaluation_videos_reach_neither_training_nor_the_warm_start():
    """Two campaigns differ only in those videos' records and tags, from before the set was drawn."""

    def play(tampered=()):
        live = LiveWorld(watches_only=True)
        for video in tampered:
            live.tags[video] = [f"noise{video}"]
            Record.objects.filter(video=live.videos[video]).update(watched=~Q(watched=True))
        live.next_round()
        first = live.tag(1)
        job_runner.work(kind="round")
        held_out = [int(done.video.external_id[1:]) for done in first + live.tag(14)]
        live.tag(10)
        finished = live.next_round()
        return held_out, finished.auc, list(live.campaign.videos.order_by("pk").values_list("inconsistency"))

    held_out, auc, inconsistencies = play()
    _, tampered_auc, tampered_inconsistencies = play(held_out)

    assert tampered_inconsistencies == inconsistencies
    assert tampered_auc != auc


def test_a_round_starts_from_the_last_model_until_the_set_is_renewed(live, monkeypatch):
    starts, run_round = [], training.run_round
    monkeypatch.setattr(training, "run_round", lambda *given: starts.append(given[-1]) or run_round(*given))
    first = live.campaign.active_round
    live.tag(10)
    assert live.next_round().no_tags_file == first.no_tags_file

    evaluation_sets.renew(live.campaign, None)

    assert live.next_round().evaluation_set != first.evaluation_set
    assert [start is not None for start in starts] == [True, False]


def test_new_records_retrain_the_model_without_tags_from_its_own_last_state(live, monkeypatch):
    starts, train = [], training.train
    monkeypatch.setattr(training, "train", lambda *given: starts.append(given[-1]) or train(*given))
    first = live.campaign.active_round
    live.add_records((viewer, live.videos[0], True) for viewer in live.viewers)

    second = live.next_round()

    [start] = starts
    assert "video.visual.weights" in start.to_arrays() and "video.tags.weights" not in start.to_arrays()
    assert second.no_tags_file != first.no_tags_file
    assert second.auc_no_tags == pytest.approx(first.auc_no_tags, abs=0.03)


def test_a_frozen_set_ignores_new_records_and_edits_but_serving_has_them():
    live = LiveWorld(watches_only=True)
    annotation = live.tag(15)[0]
    first = live.next_round()
    before = Inputs.for_active_model(live.campaign.pk).holdout

    annotations.submit(annotation.claim, ["edited"])
    live.add_records(
        (viewer, video, True) for viewer in live.viewers for video in (annotation.video, live.videos[0])
    )
    live.next_round()

    inputs = Inputs.for_active_model(live.campaign.pk)
    assert first.negatives_drawn and not before.records.watched.all()
    np.testing.assert_equal(vars(inputs.holdout.records), vars(before.records))
    np.testing.assert_equal(vars(inputs.holdout.tagging), vars(before.tagging))
    serving, row = ServingInputs(inputs.snapshot), live.videos.index(annotation.video)
    assert (inputs.data.frequency[row], serving.task.watches[:, [row]].nnz) == (0, len(live.viewers))
    served_tags = serving.tag_keys[serving.task.content.tags[[row]].indices]
    assert served_tags.tolist() == [live.campaign.tags.get(key="edited").pk]


def test_nothing_is_retrained_when_nothing_changed(live):
    first = live.campaign.active_round
    array_cache.forget(live.campaign.pk)
    assert live.run_round().result == {
        "skipped": f"Nothing has changed since round {first.number}, so it stands."
    }

    live.configure(strategy="frequency")

    assert model_bytes(live.next_round()) == model_bytes(first)
    frequencies = list(queued_videos(live.campaign).values_list("frequency", flat=True))
    assert frequencies == sorted(frequencies, reverse=True)


def test_hints_and_blocked_tags_are_not_learned_from(live):
    blocked, hinted = live.campaign.tags.all()[:2]
    live.campaign.tags.filter(pk=blocked.pk).update(blocked=True)
    VideoTag.objects.create(video=queued_videos(live.campaign).first(), tag=hinted, source="hint")

    inputs = Inputs.for_active_model(live.campaign.pk)

    assert inputs.data.tagged.sum() == 10
    assert blocked.pk not in {*inputs.data.tag_keys, *ServingInputs(inputs.snapshot).tag_keys}


def test_a_failed_round_leaves_the_queue_and_model_and_says_why(live):
    live.tag(10)
    active, before = live.campaign.active_round, order(live)
    live.configure(model="paper", model_options={"optimiser": "sgd", "learning_rate": 1e30, "epochs": 1})

    job = live.run_round()

    assert "diverged" in job.error
    assert (live.campaign.active_round, order(live)) == (active, before)


def test_a_round_cut_short_after_publishing_is_finished_and_not_repeated(monkeypatch):
    live = LiveWorld()
    live.tag(15)
    with monkeypatch.context() as patch:
        patch.setattr(training, "learn_without_tags", lambda inputs: 1 / 0)
        job = live.run_round()
    assert live.campaign.rounds.get().auc is not None

    live.campaign.jobs.update(run_after=job.created_at)
    live.next_round()

    assert live.campaign.rounds.get().auc_no_tags is not None


def test_going_back_restores_a_queue_while_its_model_is_kept(live, monkeypatch):
    monkeypatch.setattr(rounds, "KEPT_MODELS", 2)
    first, first_order = live.campaign.active_round, order(live)
    live.configure(strategy="random")
    with pytest.raises(Conflict, match="on its way"):
        rounds.go_back(first, None)
    live.next_round()
    assert order(live) != first_order

    rounds.go_back(first, None)

    live.campaign.refresh_from_db()
    assert (live.campaign.active_round, order(live)) == (first, first_order)
    live.next_round()
    assert len(list(storage.list_files(f"campaigns/{live.campaign.pk}/models"))) == 4
    with pytest.raises(Conflict, match="no longer kept"):
        rounds.go_back(first, None)


def test_no_model_outlives_an_erased_viewer_even_one_that_was_in_training(
    live, monkeypatch, django_capture_on_commit_callbacks
):
    learn, drafts = training.learn, []

    def learn_and_erase(draft, inputs):
        drafts.append(draft)
        if len(drafts) == 1:
            with django_capture_on_commit_callbacks(execute=True):
                rounds.forget_viewer(live.campaign)
            live.viewers[0].delete()
            live.changed("records_version")
        return learn(draft, inputs)

    monkeypatch.setattr(training, "learn", learn_and_erase)
    live.tag(10)

    finished = live.next_round()

    assert [draft.pk for draft in drafts] == [None, finished.pk]
    stored = storage.list_files(f"campaigns/{live.campaign.pk}/models")
    assert set(stored) == {finished.model_file, finished.no_tags_model_file, finished.scores_file}


@pytest.mark.parametrize("model", ["default", "paper"])
def test_videos_viewers_records_and_features_may_come_and_go_between_rounds(model):
    live = LiveWorld(features=False, model=model, model_options={"epochs": 1} if model == "paper" else {})
    live.tag(25)
    live.next_round()
    visual = live.world.visual()
    live.add_features(live.videos[:100], visual[:100])
    fitted = live.next_round().visual_reduction

    live.add_features(live.videos[100:], visual[100:])
    video = Video.objects.create(campaign=live.campaign, external_id="new", title="Just in")
    viewer = Viewer.objects.create(campaign=live.campaign, external_id="new")
    live.viewers[0].delete()
    live.add_records([(viewer, video, True), (live.viewers[1], video, False)])

    finished = live.next_round()
    view = Inputs.for_active_model(live.campaign.pk).visual
    assert finished.visual_reduction == fitted and finished.auc is not None
    assert Video.objects.get(pk=video.pk).priority > 0
    assert np.allclose(view.values[:-1], view.reduction.apply(visual), atol=0.01)
    assert view.present.tolist() == [True] * 120 + [False]


def test_readers_keep_the_active_models_columns_until_the_next_round(live):
    fitted = live.campaign.active_round.visual_reduction
    live.add_features(live.videos, live.world.visual()[::-1].copy())

    assert Inputs.for_active_model(live.campaign.pk).visual.stored == fitted
    assert live.next_round().visual_reduction != fitted


@pytest.mark.parametrize("frequencies", [(), (0, 0), (1,), (2, 1, 0)])
@pytest.mark.parametrize("model", ["default", "paper"])
def test_the_smallest_campaigns_do_not_fail(frequencies, model):
    campaign = make_campaign(
        frequencies, model=model, model_options={"epochs": 1} if model == "paper" else {}
    )
    job = rounds.jobs.enqueue(campaign, "round")

    job_runner.work(kind="round")

    job.refresh_from_db()
    assert (job.state, job.error, campaign.rounds.count()) == ("done", "", int(any(frequencies)))


def test_each_text_is_embedded_once_and_a_large_catalogues_captions_wait_for_a_job(monkeypatch):
    seen, encode = [], texts.text_encoder("hashed")
    monkeypatch.setattr(texts, "text_encoder", lambda name: lambda batch: seen.extend(batch) or encode(batch))
    monkeypatch.setattr(texts, "CAPTIONS_AT_ONCE", 30)
    live = LiveWorld(replace(SMALL, visual_width=0), features=False)
    for batch in (25, 10):
        live.tag(batch)
        live.next_round()
    assert Inputs.for_active_model(live.campaign.pk).captions.present.sum() == 30

    job_runner.work(kind="captions")

    assert Inputs.for_active_model(live.campaign.pk).captions.present.all()
    assert (
        len(seen)
        == len(set(seen))
        == live.campaign.tags.count() + len({video.title for video in live.videos})
    )


def test_a_replay_goes_from_no_tags_to_all_that_were_bought(live):
    points = list(replay(live.campaign.pk, ["mval", "random"], rounds=2))

    assert [(point.tagged, point.cost) for point in points] == [(0, 0), (5, 5), (10, 10)] * 2
    assert points[1].auc != points[4].auc
