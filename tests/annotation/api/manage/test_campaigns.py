import pytest
from django.apps import apps

from annotation import storage
from annotation.errors import Invalid
from annotation.learning import array_cache
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Record, Viewer
from annotation.models.jobs import Job
from annotation.models.rounds import EvaluationRecord
from annotation.services import annotations, campaigns, claims, job_runner, jobs
from tests.support.factories import make_campaign, make_member, tag_next
from tests.support.worlds import LiveWorld


def row_counts():
    models = apps.get_app_config("annotation").get_models(include_auto_created=True)
    return {model.__name__: model._base_manager.count() for model in models}


def files_of(campaign):
    return set(storage.list_files(storage.campaign_folder(campaign.pk)))


@pytest.fixture
def world(transactional_db):
    """One measured round, and all that follows from it."""
    world = LiveWorld(model="paper", model_options={"epochs": 1})
    world.tag(25)
    job_runner.work()
    world.campaign.refresh_from_db()
    return world


def test_the_checklist_says_what_is_missing(admin_of):
    def missing(admin):
        return [step["code"] for step in admin("GET", "checklist/")["steps"] if not step["done"]]

    assert missing(admin_of(make_campaign(()))) == ["videos", "records", "budget", "people"]
    admin = admin_of(make_campaign(max_queries=5))
    admin("POST", "invitations/", 201, roles=["annotator"])
    assert missing(admin) == []
    admin("PATCH", "catalogue/", 204, video_ids=[f"v{row}" for row in range(5)], excluded=True)
    assert missing(admin) == ["videos"]


def test_settings_change_together_and_the_log_says_who_did_it(admin):
    admin("PATCH", "settings/", batch_size=7, strategy="frequency", name=admin.campaign.name)
    change = admin("GET", "log/")["results"][0]
    assert change["actor"] == admin.member.user.username
    assert set(change["summary"].split("; ")) == {"Batch size: 100 → 7", "Strategy: mval → frequency"}


@pytest.mark.parametrize(
    "bad",
    [
        {"max_spend": "-1"},
        {"max_queries": 2**40},
        {"batch_size": 0},
        {"model": "other"},
        {"target_auc": "nan"},
        {"review_share": 1.5},
        {"cost_per_video": "0"},
        {"model_options": {"note": "x" * 3000}},
        {"name": ""},
    ],
)
def test_a_bad_setting_is_named_and_nothing_changes(admin, bad):
    before = admin("GET", "settings/")
    assert list(admin("PATCH", "settings/", 400, currency="EUR", **bad)["fields"]) == list(bad)
    with pytest.raises(Invalid):
        campaigns.configure(admin.campaign, bad)
    assert admin("GET", "settings/") == before


def test_pausing_tells_annotators_why(admin, api):
    annotator, url = api(make_member(admin.campaign)), f"/api/v1/campaigns/{admin.campaign.slug}/claims/"
    admin("PATCH", state="paused", reason="Back on Monday.")
    assert "Back on Monday." in annotator.post(url).json()["detail"]
    admin("PATCH", state="open")
    assert annotator.post(url).status_code == 201


def test_an_archive_waits_for_work_in_hand_and_is_then_read_only(admin):
    claim = claims.claim_next(make_member(admin.campaign))
    assert admin("PATCH", "", 409, state="archived")["code"] == "claims_open"
    annotations.submit(claim, ["cat"])
    admin("PATCH", state="archived")
    for method, path in [
        ("PATCH", "settings/"),
        ("PATCH", "catalogue/"),
        ("POST", "retrain/"),
        ("POST", "claims/"),
    ]:
        assert admin(method, path, 409)["code"] == "archived"
    assert len(admin("GET", "ledger/")["results"]) == 1
    admin("PATCH", state="paused")
    admin("PATCH", "settings/", batch_size=3)


def test_a_failed_job_shows_its_error_and_can_be_tried_again_once(admin_of):
    admin = admin_of(make_campaign(()))
    assert admin("POST", "retrain/", 409)["code"] == "no_records"
    jobs.enqueue(admin.campaign, "replay")
    Job.objects.update(state="failed", error="The disk is full.")
    (failed,) = admin("GET", "jobs/", state="failed")["results"]
    assert failed["can_retry"] and failed["error"] == "The disk is full."
    assert admin("POST", f"jobs/{failed['id']}/retry/", 202)["state"] == "queued"
    admin("POST", f"jobs/{failed['id']}/retry/", 409)


def test_an_admin_retrains_goes_back_and_renews_the_evaluation_set(world, admin_of):
    admin, first = admin_of(world.campaign), world.campaign.active_round
    world.tag(2)
    admin("POST", "retrain/", 202)
    job_runner.work(kind="round")
    assert Campaign.objects.get().active_round.number == first.number + 1
    admin("PUT", "active-round/", number=first.number)
    assert Campaign.objects.get().active_round == first
    admin("PUT", "active-round/", 404, number=99)
    assert admin("POST", "evaluation-sets/", 201) == {"videos": 15}


def test_an_erased_viewer_is_in_no_table_model_or_cache(world, admin_of):
    campaign, admin = world.campaign, admin_of(world.campaign)
    viewer = EvaluationRecord.objects.first().viewer
    records = viewer.records.count()
    learned = set(campaign.rounds.values_list("model_file", flat=True))
    served = set(campaign.serving_models.values_list("file", flat=True))
    assert served and learned | served <= files_of(campaign)
    admin("GET", f"viewers/{viewer.external_id}/recommendations/")

    assert admin("POST", "viewer-erasures/", user_id=viewer.external_id) == {"records": records}

    assert not Viewer.objects.filter(pk=viewer.pk).exists()
    assert not learned & files_of(campaign)
    assert not array_cache.campaign_cache(campaign.pk).exists()
    assert viewer.external_id not in str(admin("GET", "log/")["results"][0])
    campaign.refresh_from_db()
    assert (
        campaign.record_count
        == Record.objects.count()
        == sum(video.frequency for video in campaign.videos.all())
    )
    admin("POST", "viewer-erasures/", 404, user_id=viewer.external_id)
    admin("GET", f"viewers/{campaign.viewers.first().external_id}/recommendations/")

    job_runner.work()

    assert not served & files_of(campaign)
    assert admin("GET", "jobs/", state="failed")["results"] == []
    assert Campaign.objects.get().active_round.model_file
    admin("GET", f"viewers/{campaign.viewers.first().external_id}/recommendations/")


def test_deleting_a_campaign_leaves_nothing_of_it_and_all_of_another(world, admin_of):
    admin, before = admin_of(world.campaign), row_counts()
    tag_next(make_member(make_campaign()))
    others = {name: count - before[name] for name, count in row_counts().items()}
    admin("POST", "deletion/", 400, confirm="yes")

    admin("POST", "deletion/", 204, confirm=world.campaign.name)

    admin("GET", "", 404)
    job_runner.work(kind="delete")
    assert row_counts() == others | {"Token": 1}
    assert not files_of(world.campaign)
    assert not array_cache.campaign_cache(world.campaign.pk).exists()
