from datetime import UTC, datetime

import pytest

from annotation.models.budget import LedgerEntry
from annotation.services import ledger
from annotation.services.locking import locked
from tests.support.factories import make_campaign, make_member, tag_next


@pytest.fixture
def admin(admin_of, settings):
    """In Tokyo, the first entry is of 31 January and the others are of 1 February."""
    settings.TIME_ZONE = "Asia/Tokyo"
    campaign = make_campaign(cost_per_video="0.1", currency="EUR")
    one, other = make_member(campaign, name="one"), make_member(campaign, name="@other")
    first, *_ = [tag_next(member) for member in (one, one, one, other)]
    with locked(campaign.pk) as campaign:
        ledger.reverse(campaign, first.ledger.get(), "Wrong video")
    for minute, entry in enumerate(LedgerEntry.objects.order_by("pk")):
        moment = datetime(2026, 1, 31, 15 if minute else 14, minute, tzinfo=UTC)
        LedgerEntry._base_manager.filter(pk=entry.pk).update(created_at=moment)
    return admin_of(campaign)


def lines(admin, **query):
    return [tuple(payout.values()) for payout in admin("GET", "payouts/", **query)["results"]]


def test_the_ledger_lists_charges_and_reversals_newest_first(admin):
    entries = admin("GET", "ledger/", annotator="one")["results"]
    assert [(entry["video_id"], entry["amount"]) for entry in entries] == [
        ("v0", "-0.1000"),
        ("v2", "0.1000"),
        ("v1", "0.1000"),
        ("v0", "0.1000"),
    ]


def test_payouts_add_up_by_annotator_and_local_period(admin):
    assert lines(admin) == [("@other", None, 1, 0, "0.1000"), ("one", None, 2, 1, "0.2000")]
    assert lines(admin, since="2026-01-31", until="2026-01-31") == [("one", None, 1, 0, "0.1000")]
    assert lines(admin, by="month", annotator="one") == [
        ("one", "2026-01-01", 1, 0, "0.1000"),
        ("one", "2026-02-01", 1, 1, "0.1000"),
    ]


@pytest.mark.parametrize("period", [{"since": "2026-02-02", "until": "2026-02-01"}, {"since": "0001-01-01"}])
def test_an_impossible_period_is_refused(admin, period):
    admin("GET", "payouts/", 400, **period)


def test_the_payout_file_holds_no_formula(admin):
    response = admin.client.get(f"/api/v1/campaigns/{admin.campaign.slug}/payouts.csv?since=2026-02-01")
    assert b"".join(response.streaming_content).decode().splitlines() == [
        "annotator,period,queries,reversed,amount,currency",
        '"\'@other",,1,0,0.1000,"EUR"',
        '"one",,1,1,0.1000,"EUR"',
    ]
