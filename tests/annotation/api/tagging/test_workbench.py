import numpy as np
import pytest
from django.db.models import Model

from annotation.models.catalogue import Video
from annotation.services import job_runner, jobs
from tests.support.factories import make_campaign
from tests.support.tags import names, tags_of
from tests.support.worlds import LiveWorld


def id_of(claim):
    return claim["video"]["video_id"]


def suggested(annotator, claim):
    return annotator("GET", f"/api/v1/claims/{claim['id']}/suggestions/")["tags"]


def learn_suggestions(campaign):
    jobs.enqueue(campaign, "suggestions")
    job_runner.work(campaign=campaign, kind="suggestions")
    assert not campaign.jobs.filter(kind="suggestions").exclude(state="done").exists()


def test_a_skipped_video_goes_to_someone_else_and_costs_nothing(join):
    campaign = make_campaign([2, 1])
    one, other = join(campaign), join(campaign)
    one.answer(one.claim(), "skip", 204)
    assert id_of(one.tag("cat")) == "v1"
    assert one.refusal() == "all_skipped"
    handed = other.claim()
    assert id_of(handed) == "v0" and campaign.ledger.count() == 1
    other.answer(handed, "release", 204)
    one("DELETE", "my/skips/", 204)
    assert id_of(one.claim()) == "v0"


def test_a_reported_video_leaves_the_queue_until_an_admin_puts_it_back(admin, annotator, join):
    claim, other = annotator.claim(), join(admin.campaign)
    for _ in range(2):
        annotator.answer(claim, "flag", 204, reason="unplayable", note="Only sound")
    assert id_of(other.claim()) == "v1"
    (report,) = admin("GET", "flags/")["results"]
    assert (report["video_id"], report["reason"], report["note"]) == ("v0", "unplayable", "Only sound")
    assert admin.campaign.audit.filter(action="video_flagged").count() == 1
    admin("PATCH", "catalogue/", 204, video_ids=["v0"], excluded=False)
    assert id_of(other.claim()) == "v0" and not admin("GET", "flags/")["results"]


def test_a_submitted_video_can_be_neither_skipped_nor_reported(admin, annotator):
    claim = annotator.tag("cat")["claim"]
    annotator.answer(claim, "skip", 204)
    annotator.answer(claim, "flag", 409, reason="unsuitable")
    assert admin.campaign.videos.filter(external_id="v0", state="tagged", exclusion="").exists()


def test_the_tally_is_ones_own_and_the_coming_videos_are_those_claimed_next(join):
    campaign = make_campaign(range(8, 0, -1), cost_per_video="0.25", currency="EUR", batch_size=5)
    annotator = join(campaign)
    join(campaign).tag("dog", seconds=100)
    why = annotator.tag("cat", seconds=4.5)["claim"]["why"]["text"]
    assert "7 viewing records" in why and "0.25 EUR" in why
    state = annotator("GET", "my/workbench/")
    assert (state["videos"], state["seconds"], float(state["earned"])) == (1, 4.5, 0.25)
    assert (state["batch_done"], state["batch_size"]) == (2, 5)
    assert [video["video_id"] for video in state["coming"]] == [id_of(annotator.tag("cat")) for _ in range(4)]


def test_an_edit_keeps_its_history_and_which_tags_were_suggested(admin, annotator, join):
    first = annotator.tag("cat", "red", suggested=["CAT", "never given"])
    annotator.answer(first["claim"], "annotation", 200, tags=["cat", "blue", "sea"], suggested=["sea"])
    edited = annotator("GET", f"my/annotations/{first['id']}/")
    assert {tag["name"]: tag["suggested"] for tag in edited["tags"]} == {
        "cat": True,
        "blue": False,
        "sea": True,
    }
    assert [revision["tags"] for revision in edited["revisions"]] == [["cat", "red"], names(edited)]
    assert tags_of(admin.campaign, "v0") == ["blue", "cat", "sea"] and admin.campaign.ledger.count() == 1
    other = join(admin.campaign)
    other("GET", f"my/annotations/{first['id']}/", 404)
    other.answer(first["claim"], "annotation", 404, tags=["mine"])


def test_suggestions_follow_the_looks_and_the_vocabulary_and_never_the_evaluation_tags(admin_of, join):
    def kind_of(claim):
        return int(id_of(claim)[1:]) % 4

    world = LiveWorld(features=False, evaluation_size=5, batch_size=500)
    looks = np.eye(4, 16)[np.arange(len(world.videos)) % 4]
    world.add_features(world.videos, np.random.default_rng(0).normal(looks, 0.1).astype(np.float32))
    campaign, admin, annotator = world.campaign, admin_of(world.campaign), join(world.campaign)
    claim = annotator.claim()
    assert suggested(annotator, claim) == []
    annotator.answer(claim, "release", 204)
    for _ in range(5):
        annotator.tag("of an evaluation video")
    for _ in range(40):
        claim = annotator.claim()
        annotator.answer(claim, "annotation", 201, tags=[f"kind {kind_of(claim)}"])
    learn_suggestions(campaign)
    for _ in range(8):
        offered = suggested(annotator, claim := annotator.claim())
        assert offered[0] == f"kind {kind_of(claim)}" and "of an evaluation video" not in offered
        annotator.answer(claim, "skip", 204)

    blocked, merged, target = suggested(annotator, claim)[:3]
    admin("PATCH", f"tags/{campaign.tags.get(name=blocked).pk}/", blocked=True)
    admin("POST", f"tags/{campaign.tags.get(name=merged).pk}/merge/", into=target)
    offered = suggested(annotator, claim)
    assert offered[0] == target and not {blocked, merged} & set(offered)


def test_evaluation_and_gold_videos_look_like_any_other(admin_of, join):
    def shape(value):
        return {key: shape(part) for key, part in value.items()} if isinstance(value, dict) else type(value)

    world = LiveWorld(batch_size=50)
    campaign, admin, annotator = world.campaign, admin_of(world.campaign), join(world.campaign)
    gold = world.tag(30)[-1].video
    admin("POST", "gold/", video_id=gold.external_id, tags=["only in the answer"])
    world.next_round()
    admin("PATCH", "settings/", gold_share=0.5, evaluation_size=2)
    admin("POST", "evaluation-sets/", 201)
    learn_suggestions(campaign)
    seen = {}
    for count in range(1, 6):
        annotation = annotator.tag("cat")
        claim = annotation["claim"]
        video = Video.objects.get(campaign=campaign, external_id=id_of(claim))
        offered = suggested(annotator, claim)
        assert "only in the answer" not in offered
        assert annotator("GET", "my/workbench/")["videos"] == count
        kind = "gold" if video.gold else "evaluation" if video.held_out else "ordinary"
        seen[kind] = (shape(annotation), annotation["status"], annotation["price"], len(offered))
        assert "without tags the model gets" in claim["why"]["text"]
    assert seen["gold"] == seen["evaluation"] == seen["ordinary"]


def test_a_claim_and_a_submit_read_no_column_by_a_query_of_its_own(join, monkeypatch):
    annotator = join(make_campaign([1] * 5, evaluation_size=0))
    join(annotator.campaign).claim()
    annotator.tag("cat")
    monkeypatch.setattr(Model, "refresh_from_db", lambda row, fields: pytest.fail(f"{type(row)}: {fields}"))

    annotator.answer(annotator.claim(), "annotation", 201, tags=["cat", "dog"])

    assert annotator.campaign.ledger.count() == 2
