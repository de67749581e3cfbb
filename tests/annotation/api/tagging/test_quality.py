import random

import pytest

from tests.support.factories import make_campaign
from tests.support.tags import tags_of


def id_of(answer):
    return answer["video"]["video_id"]


def row_of(admin, annotator):
    rows = admin("GET", "quality/")["annotators"]
    return next(row for row in rows if row["annotator"] == annotator.member.user.username)


@pytest.fixture
def with_gold(admin_of):
    """The admin of a campaign of 40 videos, of which the last 10 are gold."""
    admin = admin_of(make_campaign([2] * 30 + [1] * 10))
    for row in range(30, 40):
        admin("POST", "gold/", video_id=f"v{row}", tags=["cat", "red"])
    return admin


def test_overlap_and_gold_are_off_by_default(with_gold, join):
    one, other = join(with_gold.campaign), join(with_gold.campaign)
    given = [id_of(annotator.tag("cat")) for _ in range(5) for annotator in (one, other)]
    assert given == [f"v{row}" for row in range(10)]


def test_overlap_is_paid_goes_to_another_annotator_and_merges_as_stated(admin, annotator, join):
    campaign, other = admin.campaign, join(admin.campaign)
    admin("PATCH", "settings/", overlap_share=1)
    first = annotator.tag("cat", "red")
    assert id_of(annotator.tag("dog")) == "v1"
    second = other.tag("CAT", "sofa", "indoors")
    assert [id_of(second), id_of(other.tag("dog")), id_of(join(campaign).claim())] == ["v0", "v1", "v2"]
    campaign.refresh_from_db()
    assert (campaign.queries, campaign.spent, campaign.batch_progress) == (4, 4, 2)
    assert tags_of(campaign, "v0") == ["cat", "indoors", "red", "sofa"]

    admin("POST", f"annotations/{first['id']}/review/", verdict="correct", tags=["cat", "sofa"])
    assert tags_of(campaign, "v0") == ["cat", "sofa"]
    report = admin("GET", "quality/")
    assert (report["overlap_videos"], report["identical_share"]) == (2, 0.5)
    assert report["agreement"] == pytest.approx(0.7)
    assert report["disputes"] == [{"video_id": "v0", "agreement": 0.4}]

    admin("POST", f"annotations/{first['id']}/review/", verdict="reject")
    assert tags_of(campaign, "v0") == ["cat", "indoors", "sofa"]
    assert campaign.videos.get(external_id="v0").state == "tagged"


def test_the_set_share_of_videos_is_tagged_twice(join):
    random.seed(0)
    campaign = make_campaign([1] * 40, overlap_share=0.25)
    one, other = join(campaign), join(campaign)
    for _ in range(40):
        one.tag("cat")
    assert one.refusal() == "queue_empty"
    twice = campaign.videos.filter(wants_overlap=True).count()
    assert 4 <= twice <= 16
    assert len({id_of(other.tag("cat")) for _ in range(twice)}) == twice
    assert other.refusal() == "queue_empty"


def test_overlap_stays_within_the_budget(join):
    campaign = make_campaign(overlap_share=1, max_queries=1)
    join(campaign).tag("cat")
    assert join(campaign).refusal() == "budget_spent"


def test_gold_is_mixed_in_at_its_share_paid_scored_and_not_learned_from(with_gold, join):
    admin, annotator = with_gold, join(with_gold.campaign)
    admin("PATCH", "settings/", gold_share=0.25)
    given = [int(id_of(annotator.tag("cat", "blue"))[1:]) for _ in range(20)]
    assert (
        len(set(given)) == 20
        and [sum(row >= 30 for row in given[at : at + 4]) for at in range(0, 20, 4)] == [1] * 5
    )
    admin.campaign.refresh_from_db()
    assert (admin.campaign.queries, admin.campaign.batch_progress) == (20, 15)
    assert annotator("GET", "my/workbench/")["batch_done"] == 20
    assert tags_of(admin.campaign, "v30") == ["cat", "red"]
    row = row_of(admin, annotator)
    assert (row["gold_videos"], row["gold_score"], row["pause_reason"]) == (5, 0.5, "")
    admin("POST", f"tags/{admin.campaign.tags.get(name='blue').pk}/merge/", into="red")
    assert row_of(admin, annotator)["gold_score"] == 1


def test_a_low_gold_score_pauses_that_annotator_who_starts_afresh_when_resumed(with_gold, join):
    admin, careless, careful = with_gold, join(with_gold.campaign), join(with_gold.campaign)
    admin("PATCH", "settings/", gold_share=1, gold_threshold=0.6)
    for _ in range(3):
        careless.tag("dog")
        careful.tag("cat")
    refusal = careless("POST", "claims/", 409)
    assert refusal["code"] == "annotator_paused" and "gold" not in refusal["detail"]
    assert admin.campaign.audit.filter(action="annotator_paused").count() == 1
    careful.claim()
    admin("PATCH", f"members/{careless.member.pk}/", pause_reason="")
    for _ in range(3):
        careless.tag("cat", "red")
    careless.claim()


def test_gold_needs_an_answer_and_a_video_that_nobody_holds(admin, annotator):
    assert admin("POST", "gold/", 409, video_id="v0")["code"] == "no_tags"
    claim = annotator.claim()
    assert admin("POST", "gold/", 409, video_id="v0", tags=["cat"])["code"] == "claimed"
    annotator.answer(claim, "annotation", 201, tags=["dog"])
    made = admin("POST", "gold/", video_id="v0")
    assert made["tags"] == ["dog"]
    admin("DELETE", f"gold/{made['id']}/", 204)
    assert not admin("GET", "gold/")["results"] and tags_of(admin.campaign, "v0") == ["dog"]
