import random
from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.learning.inputs import Inputs
from annotation.models.queue import Claim
from tests.support.factories import make_campaign
from tests.support.tags import names, tags_of
from tests.support.worlds import LiveWorld


@pytest.fixture
def reviewer(admin, join):
    admin("PATCH", "settings/", review_share=1)
    return join(admin.campaign, "reviewer", "annotator")


def judge(reviewer, annotation, verdict, status=200, **more):
    return reviewer("POST", f"annotations/{annotation['id']}/review/", status, verdict=verdict, **more)


def books(campaign):
    campaign.refresh_from_db()
    return (
        campaign.queries,
        campaign.spent,
        list(campaign.ledger.order_by("pk").values_list("amount", flat=True)),
    )


def late_submit(annotator, overtake):
    """The claim runs out, `overtake` happens, and then the tags arrive."""
    claim = annotator.claim()
    Claim.objects.filter(pk=claim["id"]).update(expires_at=timezone.now() - timedelta(seconds=1))
    overtake()
    late = annotator.answer(claim, "annotation", 201, tags=["late"])
    assert not late["paid"]
    return late


@pytest.mark.parametrize(("share", "fewest", "most"), [(0, 0, 0), (0.5, 8, 22), (1, 30, 30)])
def test_the_set_share_waits_for_a_reviewer(join, share, fewest, most):
    random.seed(0)
    both = join(make_campaign([1] * 30, review_share=share), "annotator", "reviewer")
    for _ in range(30):
        both.tag("cat")
    assert fewest <= len(both("GET", "annotations/?status=in_review")["results"]) <= most


def test_accepting_keeps_the_tags_and_correcting_replaces_them(admin, reviewer, annotator):
    good, bad = annotator.tag("cat"), annotator.tag("cat", "dgo")
    assert judge(reviewer, good, "accept")["status"] == "accepted"
    judge(reviewer, bad, "correct", 400)
    judge(reviewer, bad, "correct", tags=["cat", "dog"], note="A slip")
    annotator.answer(bad["claim"], "annotation", 200, tags=["cat", "dgo"])
    seen = annotator("GET", f"my/annotations/{bad['id']}/")
    assert (seen["status"], seen["review_note"], names(seen)) == ("corrected", "A slip", ["cat", "dog"])
    assert [revision["by_reviewer"] for revision in seen["revisions"]] == [False, True]
    assert tags_of(admin.campaign, "v1") == ["cat", "dog"]


def test_an_edit_needs_a_new_verdict(reviewer, annotator):
    annotation = annotator.tag("cat")
    judge(reviewer, annotation, "accept")
    annotator.answer(annotation["claim"], "annotation", 200, tags=["dog"])
    assert reviewer("GET", f"annotations/{annotation['id']}/")["status"] == "in_review"
    stale = judge(reviewer, annotation, "accept", 409, revision=annotation["revisions"][-1]["id"])
    assert stale["code"] == "changed"


def test_nobody_but_an_admin_reviews_their_own_work(admin, reviewer):
    judge(reviewer, reviewer.tag("cat"), "accept", 403)
    judge(admin, admin.tag("cat"), "accept")


def test_a_rejected_video_returns_to_the_queue_and_stays_paid_until_reversed(admin, reviewer, annotator):
    annotation = annotator.tag("wrong")
    for _ in range(2):
        judge(reviewer, annotation, "reject")
    judge(reviewer, annotation, "accept", 409)
    annotator.answer(annotation["claim"], "annotation", 200, tags=["still wrong"])
    assert tags_of(admin.campaign, "v0") == [] and books(admin.campaign) == (1, 1, [1])
    assert reviewer.tag("right")["video"]["video_id"] == "v0"
    assert tags_of(admin.campaign, "v0") == ["right"]
    for _ in range(2):
        admin("POST", f"annotations/{annotation['id']}/reversal/", note="Careless")
    assert books(admin.campaign) == (1, 1, [1, 1, -1])
    assert float(annotator("GET", "my/workbench/")["earned"]) == 0


def test_a_rejected_video_leaves_the_training_set(admin_of):
    world = LiveWorld(evaluation_size=0)
    rejected = world.tag(10)[0]
    assert world.next_round().tagged == 10
    judge(admin_of(world.campaign), {"id": rejected.pk}, "reject")
    assert rejected.video_id not in Inputs.for_active_model(world.campaign.pk).training_tags[:, 0]
    assert world.next_round().tagged == 9


def test_a_late_submit_is_paid_once_and_only_within_the_budget(admin, annotator, join):
    admin("PATCH", "settings/", max_queries=1)
    late = late_submit(annotator, lambda: join(admin.campaign).tag("prompt"))
    path = f"annotations/{late['id']}/"
    assert tags_of(admin.campaign, "v0") == ["prompt"]
    assert judge(admin, late, "accept", 409)["code"] == "late"
    assert admin("POST", f"{path}reversal/", 409)["code"] == "not_paid"
    assert admin("POST", f"{path}payment/", 409)["code"] == "budget_spent"
    admin("PATCH", "settings/", max_queries=5)
    for _ in range(2):
        assert admin("POST", f"{path}payment/")["paid"]
    assert tags_of(admin.campaign, "v0") == ["late", "prompt"] and books(admin.campaign) == (2, 2, [1, 1])


def test_paying_a_late_submit_does_not_cost_the_videos_new_holder_their_pay(admin, annotator, join):
    holder, held = join(admin.campaign), []
    late = late_submit(annotator, lambda: held.append(holder.claim()))
    admin("POST", f"annotations/{late['id']}/payment/")
    assert holder.answer(held[0], "annotation", 201, tags=["second"])["paid"]
    assert tags_of(admin.campaign, "v0") == ["late", "second"]
