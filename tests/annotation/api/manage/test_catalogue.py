import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.models.catalogue import Record, Video
from annotation.selectors.catalogue import FILTERS, video_page
from annotation.services import annotations, claims
from tests.support.factories import make_campaign, make_member, tag_next


def ids(admin, **query):
    """Walks every page, two videos at a time."""
    page, found = admin("GET", "catalogue/", limit=2, **query), []
    while True:
        found += [video["video_id"] for video in page["results"]]
        if not page["next"]:
            return found
        page = admin("GET", page["next"])


def test_filters_list_the_videos_in_each_state(admin):
    annotator = make_member(admin.campaign)
    tag_next(annotator, "Cat", "dog")
    claims.claim_next(annotator)
    admin("PATCH", "catalogue/", 204, video_ids=["v4"], pinned=True)

    assert ids(admin) == ["v0", "v1", "v2", "v3", "v4"]
    assert ids(admin, show="queued") == ["v4", "v2", "v3"]
    assert [ids(admin, show=show) for show in ("tagged", "claimed", "pinned")] == [["v0"], ["v1"], ["v4"]]
    assert ids(admin, tag="CAT") == ids(admin, tag="cat", search="video") == ["v0"]
    assert ids(admin, tag="cat", show="queued") == ids(admin, tag="emu") == []
    assert ids(admin, search="video", show="queued") == ["v2", "v3", "v4"]
    assert admin("GET", "catalogue/v0/")["tags"] == ["Cat", "dog"]


@pytest.mark.parametrize(
    ("search", "expected"),
    [
        ("TERMIN", ["clips/a_1.mp4"]),
        ("robot 1984", ["clips/a_1.mp4"]),
        ("clips/a_1.mp4", ["clips/a_1.mp4"]),
        ("amélie", ["007"]),
        ("l'été", ["007"]),
        ("007", ["007"]),
        ("москва", ["NA"]),
        ("東京タ", ["NA"]),
        ("हिन्दी", ["NA"]),
        ("robot amélie", []),
        ('" OR * NEAR( & | ! %', []),
        ("'", []),
    ],
)
def test_search_finds_words_of_ids_titles_and_descriptions(admin, search, expected):
    for campaign in (admin.campaign, make_campaign()):
        Video.objects.bulk_create(
            Video(campaign=campaign, external_id=name, title=title, description=description)
            for name, title, description in [
                ("clips/a_1.mp4", "The Terminator (1984)", "A robot comes back."),
                ("007", "Amélie", "C'est l'été."),
                ("NA", "Москва", "東京タワー हिन्दी"),
            ]
        )
    assert ids(admin, search=search) == expected


def test_search_follows_renamed_and_deleted_videos(admin):
    admin.campaign.videos.filter(external_id__in=["v1", "v2"]).update(title="Otters")
    admin("POST", "video-deletions/", 204, video_ids=["v2"])
    assert ids(admin, search="otter") == ["v1"]
    assert ids(admin, search="video") == ["v0", "v3", "v4"]


@pytest.mark.parametrize("show", FILTERS)
def test_each_filter_reads_an_index_of_its_own(admin, show):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL plans by the table's size")
    with CaptureQueriesContext(connection) as queries:
        video_page(admin.campaign, 10, show)
    plan = str(connection.cursor().execute(f"EXPLAIN QUERY PLAN {queries[0]['sql']}").fetchall())
    assert "TEMP B-TREE" not in plan
    assert ("sqlite_autoindex" if show == "all" else "INDEX video_") in plan


def test_pins_exclusions_and_own_costs_change_what_is_claimed(admin):
    admin("PATCH", "catalogue/", 204, video_ids=["v3"], pinned=True)
    admin("PATCH", "catalogue/", 204, video_ids=["v0"], excluded=True)
    admin("PATCH", "catalogue/", 204, video_ids=["v1"], cost="8")
    annotator = make_member(admin.campaign)
    assert [tag_next(annotator).video.external_id for _ in range(4)] == ["v3", "v2", "v4", "v1"]
    admin("PATCH", "catalogue/", 204, video_ids=["v0"], excluded=False)
    assert tag_next(annotator).video.external_id == "v0"
    assert admin("GET", "budget/")["paid"]["money"] == "12.0000"


def test_an_own_cost_is_positive_and_can_be_taken_away(admin):
    admin("PATCH", "catalogue/", 400, video_ids=["v0"], cost="0")
    admin("PATCH", "catalogue/", 204, video_ids=["v0"], cost="3")
    admin("PATCH", "catalogue/", 204, video_ids=["v0"], cost=None)
    assert admin("GET", "catalogue/v0/")["price"] == "1.0000"


def test_one_unknown_id_is_named_and_nothing_changes(admin):
    assert "v9" in admin("PATCH", "catalogue/", 404, video_ids=["v0", "v9"], pinned=True)["detail"]
    assert ids(admin, show="pinned") == []


def test_work_in_hand_on_an_excluded_video_is_still_paid(admin):
    claim = claims.claim_next(make_member(admin.campaign))
    admin("PATCH", "catalogue/", 204, video_ids=["v0"], excluded=True)
    assert annotations.submit(claim, ["cat"])[0].ledger.count() == 1


def test_releasing_a_claim_frees_its_video_and_money(admin, admin_of):
    claim = claims.claim_next(make_member(admin.campaign))
    admin_of(make_campaign())("DELETE", f"open-claims/{claim.pk}/", 404)
    assert [held["video_id"] for held in admin("GET", "open-claims/")["results"]] == ["v0"]
    admin("DELETE", f"open-claims/{claim.pk}/", 204)
    assert admin("GET", "budget/")["reserved"]["queries"] == 0
    assert ids(admin, show="queued")[0] == "v0"


def test_deleting_a_video_takes_its_records_but_never_anyones_work(admin):
    annotator = make_member(admin.campaign)
    tag_next(annotator)
    claims.claim_next(annotator)
    for in_use in ("v0", "v1"):
        assert in_use in admin("POST", "video-deletions/", 409, video_ids=["v2", in_use])["detail"]
    admin("POST", "video-deletions/", 204, video_ids=["v2"])
    admin.campaign.refresh_from_db()
    assert (admin.campaign.video_count, admin.campaign.record_count, Record.objects.count()) == (4, 12, 12)
