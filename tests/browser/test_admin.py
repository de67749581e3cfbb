"""Each of the admin's forms reaches the API with what it needs."""

from decimal import Decimal

import pytest
from playwright.sync_api import expect

from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Video
from annotation.services import annotations, claims
from tests.support.browser import assert_accessible
from tests.support.factories import make_campaign, make_member, tag_next
from tests.support.tags import tags_of

pytestmark = pytest.mark.django_db(transaction=True)


class AdminTab:
    def __init__(self, page, campaign):
        self.page, self.campaign, self.questions = page, campaign, []
        page.on("dialog", lambda dialog: (self.questions.append(dialog.type), dialog.accept()))

    def open(self, path):
        self.page.goto(f"/c/{self.campaign.slug}/{path}/")

    def press(self, name):
        scope = self.page.locator("dialog[open]") if self.page.locator("dialog[open]").count() else self.page
        scope.get_by_role("button", name=name, exact=True).first.click()

    def send(self, button, fields=None):
        """Fill in the fields by their labels, press the button and wait for the page to load again."""
        for label, text in (fields or {}).items():
            self.page.get_by_label(label).first.fill(text)
        with self.page.expect_navigation():
            self.press(button)
        self.campaign = Campaign.objects.filter(pk=self.campaign.pk).first()


@pytest.fixture
def admin(page_of):
    campaign = make_campaign(
        [2] * 30, [60 * (1 + row % 3) for row in range(30)], max_queries=25, name="Spring"
    )
    return AdminTab(page_of(make_member(campaign, "admin"), color_scheme="dark"), campaign)


def test_steering_money_videos_and_members(admin):
    page, annotator = admin.page, make_member(admin.campaign)
    for _ in range(20):
        claim = claims.claim_next(annotator)
        annotations.submit(claim, ["cat"], seconds=10 + claim.video.duration / 3)
    held = claims.claim_next(annotator)

    admin.open("overview")
    admin.send("Release")
    assert admin.campaign.claims.get(pk=held.pk).state == "released"
    admin.press("Pause")
    admin.send("Pause tagging", {"A note for annotators": "Back soon"})
    assert (admin.campaign.state, admin.campaign.pause_reason) == ("paused", "Back soon")
    admin.send("Resume")
    admin.send("Retrain now")
    assert admin.campaign.state == "open" and admin.campaign.jobs.filter(kind="round").exists()

    admin.open("budget")
    admin.press("Top up")
    admin.send("Add to the budget", {"Queries to add": "3"})
    page.get_by_label("Pay for an hour").fill("36")
    admin.press("Use as the costs")
    expect(page.locator("#preview")).to_contain_text("8 of the 10 untagged videos")
    admin.send("Save budget and costs")
    assert (admin.campaign.cost_per_video, admin.campaign.cost_per_minute) == (Decimal("0.1"), Decimal("0.2"))
    assert not admin.questions
    page.get_by_label("Money in all").fill("5")
    with page.expect_navigation():
        page.get_by_role("link", name="Ledger").click()
    assert admin.questions == ["beforeunload"]

    admin.press("Reverse")
    admin.send("Reverse the charge", {"Reason": "A duplicate"})
    page.get_by_role("link", name="Payouts").click()
    expect(page.get_by_role("row", name="Total")).to_contain_text("19.00")

    admin.open("videos")
    page.get_by_label("Select Video 29").check()
    assert_accessible(page)
    admin.send("Pin")
    assert admin.campaign.videos.get(pinned=True).external_id == "v29"

    admin.open("members")
    page.get_by_role("row", name=annotator.user.username).get_by_role("button", name="Roles").click()
    page.get_by_role("dialog").get_by_label("Reviewer").check()
    admin.send("Save roles")
    annotator.refresh_from_db()
    assert set(annotator.roles) == {"annotator", "reviewer"}

    admin.open("settings")
    admin.press("Erase a viewer")
    admin.send("Erase for good", {"Viewer's id": "u0"})
    assert not admin.campaign.viewers.filter(external_id="u0").exists()
    admin.send("Archive")
    assert admin.campaign.archived
    admin.press("Delete")
    admin.send("Delete for good", {"Type the campaign's name": "Spring"})
    assert admin.campaign.deleting


def test_keeping_the_vocabulary_and_settling_quality(admin):
    page, campaign = admin.page, admin.campaign
    slow, quick = make_member(campaign), make_member(campaign)
    claims.give_back(late := claims.claim_next(slow))
    tag_next(quick, "kat", "kitten")
    annotations.submit(late, ["sofa"])
    claims.flag(claims.claim_next(quick), Video.Exclusion.UNPLAYABLE)

    admin.open("vocabulary")
    admin.press("Add tags")
    admin.send("Add", {"One tag a line": "café\nspam"})
    admin.send("Block spam")
    admin.send("Close the vocabulary")
    admin.open(f"vocabulary/{campaign.tags.get(name='kat').pk}")
    admin.send("Rename", {"New name": "cat"})
    admin.send("Add the alias", {"New alias": "猫"})
    assert_accessible(page)
    admin.open(f"vocabulary/{campaign.tags.get(name='kitten').pk}")
    admin.send("Merge", {"Into the tag": "猫"})
    expect(page.get_by_role("heading", level=1)).to_have_text("cat")
    assert admin.campaign.closed_vocabulary and campaign.tags.get(blocked=True).name == "spam"

    admin.open("quality")
    assert_accessible(page)
    admin.send("Pay 1.00")
    admin.send("Put back")
    admin.press("Add a gold video")
    admin.send("Add", {"Video id": "v9", "Answer": "Café\ncat"})
    assert [tags_of(campaign, video) for video in ("v0", "v9")] == [["cat", "sofa"], ["café", "cat"]]
    assert campaign.videos.get(gold=True).external_id == "v9" and not campaign.videos.exclude(exclusion="")
