from datetime import timedelta
from decimal import Decimal
from uuid import uuid4

import pytest
from django.utils import timezone

from annotation import storage
from annotation.errors import Conflict
from annotation.learning.features import Features
from annotation.media import sources
from annotation.media.isolation import DecoderLost
from annotation.models.jobs import Job
from annotation.models.media import MediaHold
from annotation.selectors import media as selectors
from annotation.services import annotations, campaigns, claims, job_runner, media, media_job, sweeper
from annotation.services.locking import locked
from tests.annotation.learning.test_features import import_vectors
from tests.support.factories import make_campaign, make_member
from tests.support.file_server import file_server, ok
from tests.support.videos import give_sources, write_sound, write_video

pytestmark = pytest.mark.django_db


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("clips") / "clip.mp4")


@pytest.fixture(autouse=True)
def retries_come_at_once(monkeypatch):
    monkeypatch.setattr(media_job, "RETRY_SECONDS", (0, 0))


def states(campaign):
    return list(campaign.videos.order_by("pk").values_list("media_state", flat=True))


def test_good_files_are_priced_and_encoded_and_bad_ones_are_listed(clip, tmp_path, api):
    campaign = make_campaign([1, 9, 8], cost_per_minute=30)
    good, *_ = give_sources(campaign, [clip, write_sound(tmp_path / "song.mp3"), tmp_path / "absent.mp4"])
    steps = []
    media.process_all(campaign, lambda *step: steps.append(step))

    claimed = claims.claim_next(make_member(campaign))
    assert (claimed.video, claimed.price) == (good, Decimal(3))
    assert Features(campaign).video_pks.tolist() == [good.pk]
    assert len(Features(campaign).frames(good.pk)) == 8
    assert steps == [("Making videos playable", 0, 3), ("Encoding with stylistic", 1, 1)]

    admin = api(make_member(campaign, "admin"))
    listed = admin.get(f"/api/v1/campaigns/{campaign.slug}/media/failures/").json()["results"]
    assert listed[0] == {
        "video_id": "v1",
        "file_name": "song.mp3",
        "reason": "The file has no video, only sound.",
    }
    (tmp_path / "absent.mp4").write_bytes(clip.read_bytes())
    assert admin.post(f"/api/v1/campaigns/{campaign.slug}/media/retry/").json()["pending"] == 2
    annotations.submit(claimed, ["cat"])
    campaign.jobs.filter(kind="round").delete()
    job_runner.work(kind="media")
    assert states(campaign) == ["ready", "failed", "ready"]
    assert campaign.jobs.filter(kind="round", state="queued").exists()


def test_evaluation_videos_go_first_then_frequency_for_cost_and_encoding_comes_last(clip, monkeypatch):
    monkeypatch.setattr(media_job, "TURN_SECONDS", 0)
    monkeypatch.setattr("annotation.media.isolation.MAX_DECODERS", 1)
    campaign = make_campaign([6, 1, 4], durations=[600, 60, 60], cost_per_minute=1)
    videos = give_sources(campaign, [clip] * 3)
    campaign.videos.filter(pk=videos[1].pk).update(held_out=True)
    media.start(campaign)
    seen = []
    for _ in videos:
        job = job_runner.due_jobs().get(kind="media")
        job_runner.work(pk=job.pk)
        seen.append((states(campaign), len(Features(campaign))))
    assert seen == [
        (["pending", "ready", "pending"], 0),
        (["pending", "ready", "ready"], 0),
        (["ready"] * 3, 0),
    ]


def test_time_left_follows_the_pace_so_far(clip):
    campaign = make_campaign()
    give_sources(campaign, [clip] * 5)
    assert selectors.progress(campaign).seconds_left is None
    pace = {"step": "prepare", "videos": 10, "seconds": 20}
    campaign.jobs.create(kind="media", state="done", result=pace)
    assert selectors.progress(campaign).seconds_left == 10


def test_a_video_is_left_to_the_worker_that_has_it_until_that_worker_dies(clip):
    campaign = make_campaign([2, 1])
    held, _ = give_sources(campaign, [clip] * 2)
    until = timezone.now() + timedelta(hours=1)
    other = campaign.jobs.create(
        kind="media", key="1", lane="media", state="running", lease=uuid4(), lease_until=until
    )
    MediaHold.objects.create(video=held, lease=other.lease)
    media.start(campaign)
    job_runner.work(kind="media")
    assert states(campaign) == ["pending", "ready"]

    Job.objects.filter(pk=other.pk).update(lease_until=timezone.now())
    media.process_all(campaign)
    assert states(campaign) == ["ready", "ready"]
    assert len(Features(campaign)) == 2


def test_a_file_that_keeps_crashing_the_decoder_is_set_aside(clip, monkeypatch):
    tries = []

    def crashing(decoders, campaign_id, source):
        if source == "/crash.mp4":
            tries.append(source)
            raise DecoderLost("The decoder crashed on this file.")
        return sources.prepare_and_store(decoders, campaign_id, source)

    monkeypatch.setattr(media_job, "prepare_and_store", crashing)
    campaign = make_campaign([2, 1])
    give_sources(campaign, ["/crash.mp4", clip])
    media.process_all(campaign)
    assert (states(campaign), len(tries)) == (["failed", "ready"], 3)


def test_a_full_disk_blames_no_file_and_calls_up_no_stream_of_jobs(clip, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(media_job, "prepare_and_store", full)
    campaign = make_campaign([1] * 9)
    give_sources(campaign, [clip] * 9)
    media.start(campaign)
    job_runner.work(kind="media")
    assert set(states(campaign)) == {"pending"}
    assert campaign.jobs.filter(kind="media").count() == 2
    assert "No space left" in selectors.progress(campaign).problem


def test_an_address_is_fetched_once_and_only_if_the_operator_allows_it(clip, settings):
    campaign = make_campaign([1])
    with file_server({"/clip.mp4": ok(clip.read_bytes())}) as (site, asked):
        give_sources(campaign, [f"{site}/clip.mp4"])
        media.process_all(campaign)
        assert "private address" in selectors.failures(campaign).get().media_error
        settings.ALLOW_PRIVATE_ADDRESSES = True
        media.retry_failed(campaign, None)
        media.process_all(campaign)
    assert (states(campaign), len(Features(campaign)), asked) == (["ready"], 1, ["/clip.mp4"])


def test_a_new_file_for_a_video_replaces_its_features_and_its_old_files_go_later(clip, tmp_path, monkeypatch):
    campaign = make_campaign([1])
    (video,) = give_sources(campaign, [clip])
    media.process_all(campaign)
    before, folder = Features(campaign).pooled([video.pk]), campaign.videos.get().media.folder
    give_sources(campaign, [write_video(tmp_path / "other.mp4", size=(64, 96), rate=2)])
    media.process_all(campaign)
    assert (Features(campaign).pooled([video.pk]) != before).any()

    sweeper.sweep()
    assert list(storage.list_files(folder))
    monkeypatch.setattr(media, "KEEP_DISCARDED", timedelta(0))
    sweeper.sweep()
    assert not list(storage.list_files(folder))


def test_changing_the_encoder_drops_the_old_vectors_and_missing_weights_are_explained(
    clip, tmp_path, monkeypatch
):
    campaign = make_campaign([1])
    give_sources(campaign, [clip])
    media.process_all(campaign)
    (tmp_path / "inception_v3.tv_in1k").mkdir()
    monkeypatch.setenv("TAGWORTH_WEIGHTS", str(tmp_path))
    campaign = campaigns.configure(campaign, {"visual_encoder": "inception"})
    assert len(Features(campaign)) == 0
    with pytest.raises(Conflict, match="set TAGWORTH_WEIGHTS=FOLDER"):
        media.process_all(campaign)
    sweeper.sweep()
    assert not campaign.jobs.filter(kind="media", state="queued").exists()
    assert states(campaign) == ["ready"]

    campaigns.configure(campaign, {"visual_encoder": "stylistic"})
    job_runner.work(kind="media")
    assert (Features(campaign).encoder, len(Features(campaign))) == ("stylistic", 1)


def test_ready_made_features_are_kept_while_some_video_has_no_file(clip):
    campaign = make_campaign([1, 1])
    videos = give_sources(campaign, [clip])
    import_vectors(campaign, [video.pk for video in videos], [[1, 2], [3, 4]])
    media.process_all(campaign)
    with locked(campaign.pk) as campaign:
        media.follow_encoder_change(campaign)
    assert Features(campaign).pooled([videos[0].pk]).tolist() == [[1, 2]]
