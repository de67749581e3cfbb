from decimal import Decimal

import pytest

from annotation.errors import Conflict
from annotation.selectors import timings
from annotation.services import annotations, claims
from tests.support.factories import make_campaign, make_member, tag_next


def tag_all(member):
    while True:
        try:
            yield tag_next(member)
        except Conflict:
            return


def test_a_top_up_opens_a_spent_budget_and_is_logged(admin_of):
    admin = admin_of(make_campaign(max_queries=1, max_spend=1, currency="EUR"))
    annotator = make_member(admin.campaign)
    assert len(list(tag_all(annotator))) == 1

    budget = admin("POST", "budget/top-ups/", queries=3, money="2.5")

    assert (budget["queries_left"], budget["money_left"]) == (3, "2.5000")
    assert len(list(tag_all(annotator))) == 2
    assert admin("GET", "log/")["results"][0]["summary"] == "Added 3 queries and 2.50 EUR to the budget"


@pytest.mark.parametrize(
    ("body", "status"),
    [({}, 400), ({"queries": -1}, 400), ({"queries": 10**9}, 400), ({"queries": 1, "money": "5"}, 409)],
)
def test_a_bad_top_up_changes_nothing(admin_of, body, status):
    admin = admin_of(make_campaign(max_queries=2))
    admin("POST", "budget/top-ups/", status, **body)
    assert admin("GET", "budget/")["max_queries"] == 2


def test_a_claim_counts_as_reserved_and_the_budget_cannot_go_below_it(admin_of):
    admin = admin_of(make_campaign(max_spend=10, cost_per_video=3))
    claims.claim_next(make_member(admin.campaign))
    budget = admin("GET", "budget/")
    assert (budget["reserved"], budget["money_left"]) == ({"queries": 1, "money": "3.0000"}, "7.0000")
    assert "max_spend" in admin("PATCH", "settings/", 400, max_spend="2")["fields"]


@pytest.mark.parametrize(
    "change",
    [
        {"cost_per_video": "0.1", "cost_per_minute": "0.7"},
        {"cost_per_minute": "1", "cost_aware": False},
        {"cost_per_video": "0.3", "max_queries": 3},
        {"max_spend": None},
        {"cost_per_video": "9"},
    ],
)
def test_the_preview_tells_what_annotators_then_get(admin_of, change):
    campaign = make_campaign((9, 8, 7, 3, 2, 1, 1), (600, 45, 200, None, 20, 95, 31), max_spend=4)
    admin = admin_of(campaign)
    admin("PATCH", "catalogue/", 204, video_ids=["v5"], cost="0.25", pinned=True)
    admin("PATCH", "catalogue/", 204, video_ids=["v6"], excluded=True)

    preview = admin("POST", "budget/preview/", **change)

    assert preview["now"] == {"videos": 4, "cost": "3.2500", "waiting": 6}
    assert admin("GET", "settings/")["cost_per_video"] == "1.0000"
    admin("PATCH", "settings/", **change)
    list(tag_all(make_member(campaign)))
    assert admin("GET", "budget/")["paid"] == {
        "queries": preview["after"]["videos"],
        "money": preview["after"]["cost"],
    }


def test_the_preview_refuses_what_saving_would(admin):
    assert "cost_per_video" in admin("POST", "budget/preview/", 400, cost_per_video="0")["fields"]


def test_measured_times_become_costs_despite_a_coffee_break(admin_of):
    lengths = [30 * (n + 1) for n in range(30)]
    admin = admin_of(make_campaign([1] * 30, lengths))
    assert admin("GET", "tagging-time/", hourly_rate="36") == {"timings": [], "fit": None, "costs": None}
    annotator = make_member(admin.campaign)
    for _ in lengths:
        claim = claims.claim_next(annotator)
        length = claim.video.duration
        annotations.submit(claim, ["cat"], seconds=3600 if length == 150 else 20 + length / 2)

    measured = admin("GET", "tagging-time/", hourly_rate="36")

    assert measured["fit"] == pytest.approx({"seconds_per_video": 20, "seconds_per_minute": 30})
    assert measured["costs"] == {"cost_per_video": "0.2000", "cost_per_minute": "0.3000"}
    admin("PATCH", "settings/", **measured["costs"])
    assert admin("GET", "catalogue/v1/")["price"] == "0.5000"


@pytest.mark.parametrize(
    "time_for", [lambda length: 100 - length, lambda length: length**2, lambda length: 0.001]
)
def test_measured_costs_are_never_negative_or_free(time_for):
    costs = timings.fit([(length, time_for(length)) for length in range(1, 40)]).costs(Decimal(10))
    assert min(costs.values()) >= 0 < sum(costs.values())
