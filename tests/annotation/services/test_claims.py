from collections import Counter
from datetime import timedelta
from decimal import Decimal
from random import Random

import pytest
from django.db import connection
from django.utils import timezone

from annotation.errors import Conflict, Invalid
from annotation.models.campaigns import Campaign
from annotation.models.queue import Claim
from annotation.selectors import queue
from annotation.selectors.queue import queued_videos
from annotation.services import annotations, campaigns, claims
from tests.support.factories import make_campaign, make_member, tag_next

pytestmark = pytest.mark.django_db


def claimed_id(member):
    return claims.claim_next(member).video.external_id


def refusal_code(member):
    with pytest.raises(Conflict) as refusal:
        claims.claim_next(member)
    return refusal.value.code


def run_out(claim):
    Claim.objects.filter(pk=claim.pk).update(expires_at=timezone.now() - timedelta(seconds=1))


def totals(campaign):
    campaign.refresh_from_db()
    return campaign.queries, campaign.spent


def test_first_queue_is_by_frequency_over_cost_for_any_number_of_annotators():
    campaign = make_campaign([10, 9, 2], durations=[600, 60, 6], cost_per_video=0, cost_per_minute=1)
    assert [claimed_id(make_member(campaign)) for _ in range(3)] == ["v2", "v1", "v0"]


def test_unknown_length_costs_as_the_median():
    campaign = make_campaign([1, 1, 1, 1], durations=[60, None, 120, 900], cost_per_minute="0.25")
    assert campaign.videos.get(external_id="v1").price == Decimal("1.5")


def test_third_claim_returns_the_oldest():
    member = make_member(make_campaign())
    assert [claimed_id(member) for _ in range(4)] == ["v0", "v1", "v0", "v0"]


def test_best_video_that_fits_is_offered():
    campaign = make_campaign([90, 2, 1], [540, 60, 60], cost_per_minute=1, max_spend=5)
    member = make_member(campaign)
    assert [tag_next(member).video.external_id for _ in range(2)] == ["v1", "v2"]
    assert refusal_code(member) == "budget_spent"
    assert totals(campaign) == (2, 4)


def test_open_claims_reserve_the_budget_until_they_expire():
    campaign = make_campaign(max_queries=1)
    first, second = make_member(campaign), make_member(campaign)
    claim = claims.claim_next(first)
    assert refusal_code(second) == "budget_reserved"
    run_out(claim)
    assert claimed_id(second) == "v0"


def test_price_is_fixed_when_claimed():
    campaign = make_campaign(cost_per_video="0.1")
    claim = claims.claim_next(make_member(campaign))
    campaigns.configure(campaign, {"cost_per_video": 7})
    annotations.submit(claim, ["cat"])
    assert totals(campaign) == (1, Decimal("0.1"))


def test_tenths_add_up_to_the_budget_exactly():
    campaign = make_campaign(cost_per_video="0.1", max_spend="0.3")
    member = make_member(campaign)
    for _ in range(3):
        tag_next(member)
    assert refusal_code(member) == "budget_spent"


def test_repeat_is_one_charge_and_other_tags_are_an_unpaid_edit():
    campaign = make_campaign()
    claim = claims.claim_next(make_member(campaign))
    made = [annotations.submit(claim, tags)[1] for tags in (["Cat"], ["ＣＡＴ ", "cat"], ["dog"])]
    assert made == [True, False, False]
    assert [revision.tags for revision in claim.annotation.revisions.order_by("pk")] == [["Cat"], ["dog"]]
    assert [held.tag.name for held in claim.video.video_tags.all()] == ["dog"]
    assert totals(campaign) == (1, 1)


def test_late_submit_is_paid_if_the_video_is_still_free():
    campaign = make_campaign()
    claim = claims.claim_next(make_member(campaign))
    run_out(claim)
    claims.expire_overdue(campaign)
    assert annotations.submit(claim, ["cat"])[0].status == "submitted"
    assert totals(campaign) == (1, 1)


def test_late_submit_is_kept_unpaid_if_another_has_the_video():
    campaign = make_campaign()
    claim = claims.claim_next(make_member(campaign))
    run_out(claim)
    tag_next(make_member(campaign), "dog")
    assert annotations.submit(claim, ["cat"])[0].status == "late"
    assert [held.tag.name for held in claim.video.video_tags.all()] == ["dog"]
    assert totals(campaign) == (1, 1)


def test_empty_annotation_changes_nothing():
    campaign = make_campaign()
    claim = claims.claim_next(make_member(campaign))
    with pytest.raises(Invalid, match="at least one tag"):
        annotations.submit(claim, [" ", "\u200b"])
    assert totals(campaign) == (0, 0)


def test_pause_stops_claims_but_takes_work_in_hand():
    campaign = make_campaign()
    member = make_member(campaign)
    claim = claims.claim_next(member)
    campaigns.set_state(campaign, Campaign.State.PAUSED, None)
    assert refusal_code(member) == "paused"
    annotations.submit(claim, ["cat"])
    assert totals(campaign) == (1, 1)


@pytest.mark.parametrize(
    ("cap", "code", "others_go_on"),
    [
        ("daily_max_queries", "daily_cap", False),
        ("daily_max_spend", "daily_cap", False),
        ("annotator_max_queries", "annotator_cap", True),
        ("annotator_max_spend", "annotator_cap", True),
    ],
)
def test_caps(cap, code, others_go_on):
    campaign = make_campaign(**{cap: 2})
    member, other = make_member(campaign), make_member(campaign)
    tag_next(member), tag_next(member)
    assert refusal_code(member) == code
    assert claimed_id(other) == "v2" if others_go_on else refusal_code(other) == code


def test_rounds_follow_each_batch_and_the_last_short_one():
    campaign = make_campaign(batch_size=2, max_queries=3)
    member, asked = make_member(campaign), []
    for _ in range(3):
        tag_next(member)
        asked.append(campaign.jobs.filter(kind="round").delete()[0])
    assert asked == [0, 1, 1]


def test_evaluation_videos_come_first_are_paid_and_fill_no_batch():
    campaign = make_campaign(range(1, 21), evaluation_size=None)
    member = make_member(campaign)
    assert [tag_next(member).video.held_out for _ in range(5)] == [True] * 4 + [False]
    assert totals(campaign) == (5, 5)
    assert campaign.batch_progress == 1


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL scans tables this small")
def test_queue_is_read_from_its_index():
    plan = queued_videos(make_campaign(), annotator_id=1, highest_price=Decimal(3))[:1].explain()
    assert "video_queue " in plan and "B-TREE FOR ORDER BY" not in plan


@pytest.mark.parametrize("guesses", [0, 3, 300])
def test_a_draw_by_lot_gives_each_queued_video_the_same_chance(guesses, monkeypatch):
    monkeypatch.setattr(queue, "GUESSES", guesses)
    monkeypatch.setattr(queue, "random", Random(0))
    make_campaign()
    campaign = make_campaign([50, 3, 2, 1, 0, 0])
    campaign.videos.filter(external_id__in=["v1", "v2"]).update(exclusion="admin")

    drawn = Counter(queue.drawn_by_lot(queued_videos(campaign)).external_id for _ in range(200))

    assert drawn.keys() == {"v0", "v3", "v4", "v5"}
    assert min(drawn.values()) > 30
