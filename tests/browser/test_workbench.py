"""Annotators' and reviewers' pages."""

import time

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotation.models.tags import VideoTag, tag_key
from annotation.services import campaigns, job_runner, jobs, vocabulary
from annotation.tables.vocabulary import Entry
from tests.support.browser import PLAYER, assert_accessible
from tests.support.factories import make_campaign, make_member, tag_next
from tests.support.servers import wait_for
from tests.support.tags import SPELLINGS, tags_of
from tests.support.videos import give_sources, write_video

pytestmark = pytest.mark.django_db(transaction=True)

MARKUP = '<img src=x onerror="throw 1"></script>'


def open_bench(page, campaign):
    with page.expect_response("**/vocabulary/"):
        page.goto(f"/c/{campaign.slug}/tag/")
    expect(page.get_by_role("combobox", name="Tags")).to_be_focused()
    return page


def expect_video(page, row):
    expect(page.locator("#video-title")).to_have_text(f"Video {row}")


def expect_chosen(page, *names):
    expect(page.locator("#chosen li")).to_have_text(list(names))


def expect_count(page, count):
    expect(page.locator("#own-count")).to_have_text(str(count))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def expect_player(page, condition):
    wait_for(lambda: page.locator(PLAYER).evaluate(f"video => {condition}"), condition, 30)


def test_a_batch_is_tagged_by_keyboard_alone(page_of, tmp_path):
    campaign = make_campaign(batch_size=3, guidelines="Name the animal.")
    videos = give_sources(campaign, [write_video(tmp_path / "clip.mp4")] * 5)
    jobs.enqueue(campaign, "media")
    job_runner.work(kind="media")
    filler = [Entry(f"word {number}") for number in range(10_000)]
    vocabulary.add(campaign, [Entry("elephant", ("jumbo",)), Entry("grass"), *filler], None)
    VideoTag.objects.create(video=videos[1], tag=campaign.tags.get(name="grass"), source="hint")
    page = open_bench(page_of(make_member(campaign)), campaign)

    expect_player(page, "video.currentTime > 0")
    press(page, "Space", "Home", "ArrowRight", "ArrowUp")
    expect_player(page, "video.paused && video.currentTime > 0.1 && video.playbackRate === 1.25")
    press(page, "?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    assert_accessible(page)
    press(page, "Escape")
    page.keyboard.type("jum")
    expect(page.get_by_role("option").first).to_contain_text("elephant")
    assert_accessible(page)
    press(page, "Tab")
    page.keyboard.type("brand new\nslip,")
    press(page, "Backspace")
    expect_chosen(page, "elephant", "brand new")
    press(page, "Enter")

    expect_video(page, 1)
    expect_player(page, "!video.paused && video.playbackRate === 1.25")
    expect(page.get_by_role("button", name="grass", exact=True)).to_have_attribute("aria-pressed", "false")
    press(page, "Alt+1", "Enter")
    expect_video(page, 2)
    press(page, "Alt+z")
    expect_video(page, 1)
    page.keyboard.type("sky\n\n")
    expect_video(page, 2)
    press(page, "Alt+s")
    expect_video(page, 3)
    press(page, "Alt+r", "ArrowDown", "Enter")
    expect_video(page, 4)
    page.keyboard.type("word 9999")
    press(page, "Control+Enter")
    expect(page.get_by_text("Only videos that you skipped are left.")).to_be_visible()
    expect_count(page, 3)
    assert_accessible(page)

    given = campaign.annotations.values_list("annotation_tags__tag__name", "annotation_tags__suggested")
    assert dict(given) == {
        "elephant": False,
        "brand new": False,
        "grass": True,
        "sky": False,
        "word 9999": False,
    }
    assert all(annotation.seconds > 0 for annotation in campaign.annotations.all())
    assert campaign.videos.get(external_id="v3").exclusion == "unsuitable"
    assert campaign.ledger.count() == 3 and campaign.jobs.filter(kind="round").exists()

    page.get_by_role("button", name="Offer me those again").click()
    expect_video(page, 2)
    page.reload()
    expect_player(page, "video.currentTime > 0 && video.playbackRate === 1.25")
    press(page, "Space")
    page.get_by_role("group", name="Storyboard").get_by_role("button").last.click()
    expect_player(page, "video.currentTime > 3.5")


def test_work_survives_a_reload_a_lost_connection_and_an_expired_sign_in(page_of):
    campaign = make_campaign()
    member = make_member(campaign)
    member.user.set_password("a long password")
    member.user.save()
    page = open_bench(page_of(member), campaign)
    page.keyboard.type("cat\nhalf a wo")
    page.reload()
    expect_chosen(page, "cat")
    expect(page.get_by_role("combobox")).to_have_value("half a wo")
    expect(page.locator("#coming li").first).to_have_text("Video 1")

    page.context.set_offline(True)
    page.keyboard.type("rd\n\n")
    expect_video(page, 1)
    expect(page.get_by_text("You are offline. 1 answer is waiting")).to_be_visible()
    assert_accessible(page)
    context = page.context
    page.close()
    assert not campaign.annotations.exists()

    # The server takes the submit, but its first reply is lost.
    context.route("**/annotation/", lambda route: (route.fetch(), route.abort()), times=1)
    context.set_offline(False)
    page = open_bench(context.new_page(), campaign)
    expect_video(page, 1)
    expect_count(page, 1)
    assert tags_of(campaign, "v0") == ["cat", "half a word"]

    expect(page.locator("#coming li").first).to_have_text("Video 2")
    Session.objects.all().delete()
    page.keyboard.type("dog\n\n")
    expect_video(page, 2)
    page.keyboard.type("draft\n")
    page.get_by_role("link", name="Sign in again").click()
    page.get_by_label("Name").fill(member.user.username)
    page.get_by_label("Password").fill("a long password")
    press(page, "Enter")
    expect_count(page, 2)
    expect_video(page, 2)
    expect_chosen(page, "draft")
    assert tags_of(campaign, "v1") == ["dog"]
    assert campaign.ledger.count() == sum(one.revisions.count() for one in campaign.annotations.all()) == 2


def test_two_tabs_share_one_hand_and_an_empty_queue_wakes_up(page_of):
    campaign = make_campaign(max_queries=2)
    one = open_bench(page_of(make_member(campaign)), campaign)
    other = open_bench(one.context.new_page(), campaign)
    one.keyboard.type("cat\n")
    expect_chosen(other, "cat")
    press(other, "Enter")
    expect_video(one, 1)
    expect_chosen(one)
    one.keyboard.type("dog\n\n")
    for page in one, other:
        expect(page.get_by_role("heading", name="The budget is spent")).to_be_visible()
    campaigns.configure(campaign, {"max_queries": 3})
    for page in one, other:
        expect_video(page, 2)
    assert campaign.claims.count() == 3 and campaign.ledger.count() == 2
    assert [tags_of(campaign, video) for video in ("v0", "v1")] == [["cat"], ["dog"]]


def test_time_in_a_hidden_tab_is_not_counted(page_of):
    hide = """hidden => {
      Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }"""
    campaign = make_campaign()
    page = page_of(make_member(campaign))
    page.clock.install(time=time.time())
    open_bench(page, campaign)
    page.clock.fast_forward(200_000)
    page.evaluate(hide, True)
    page.clock.fast_forward(1000_000)
    page.evaluate(hide, False)
    page.keyboard.type("cat\n\n")
    expect_count(page, 1)
    assert 200 <= campaign.annotations.get().seconds < 1000


def test_the_tag_box_takes_composition_pastes_and_markup_as_text(page_of):
    campaign = make_campaign(guidelines=MARKUP)
    campaign.videos.update(title=MARKUP, description=MARKUP)
    member = make_member(campaign, "admin")
    page = open_bench(page_of(member, permissions=["clipboard-read", "clipboard-write"]), campaign)
    devtools = page.context.new_cdp_session(page)
    page.keyboard.type("cat\n")
    devtools.send("Input.imeSetComposition", {"text": "ねこ", "selectionStart": 2, "selectionEnd": 2})
    for modifiers in (0, 2):
        enter = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13, "modifiers": modifiers}
        devtools.send("Input.dispatchKeyEvent", enter)
    devtools.send("Input.insertText", {"text": "猫"})
    # Safari's order: the composition ends, and then comes its Enter.
    devtools.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 229, "modifiers": 0})
    expect(page.get_by_role("combobox")).to_have_value("猫")
    expect_chosen(page, "cat")
    press(page, "Enter")
    page.evaluate("text => navigator.clipboard.writeText(text)", f"ＣＡＴ, sea\n- sky\n{MARKUP}")
    press(page, "Control+v")
    expect_chosen(page, "cat", "猫", "sea", "sky", MARKUP)
    expect(page.locator("#video-title")).to_have_text(MARKUP)
    press(page, "Enter")
    expect_count(page, 1)

    texts = [text for row in SPELLINGS for text in row]
    keys = "async texts => texts.map((await import('/static/js/tagging/vocabulary.js')).tagKey)"
    assert page.evaluate(keys, texts) == [tag_key(text) for text in texts]

    annotation, tag = campaign.annotations.get(), campaign.tags.get(name=MARKUP)
    ids = [f"history/{annotation.pk}", f"review/{annotation.pk}", f"vocabulary/{tag.pk}"]
    for path in ["tag", "history", "review", "vocabulary", "videos", f"videos/{annotation.video_id}", *ids]:
        page.goto(f"/c/{campaign.slug}/{path}/")
        expect(page.get_by_text(MARKUP).locator("visible=true").first).to_be_visible()
        expect(page.locator("img[src=x]")).to_have_count(0)


def test_a_closed_vocabulary_refuses_in_the_box_and_a_refused_submit_comes_back(page_of):
    campaign = make_campaign(closed_vocabulary=True)
    vocabulary.add(campaign, [Entry("cat"), Entry("dog")], None)
    page = open_bench(page_of(make_member(campaign)), campaign)
    page.keyboard.type("bird\n")
    expect(page.get_by_text("“bird” is not in this campaign's vocabulary.")).to_be_visible()
    press(page, "Escape")
    vocabulary.change(campaign.tags.get(name="dog"), None, blocked=True)
    page.keyboard.type("do\n\n")
    expect(page.get_by_text("“Video 0” is coming back")).to_be_visible()
    expect_video(page, 1)
    page.keyboard.type("ca\n\n")
    expect_video(page, 0)
    expect_chosen(page, "dog")
    press(page, "Backspace")
    page.keyboard.type("ca\n\n")
    expect_count(page, 2)


def test_a_reviewer_accepts_corrects_and_rejects_and_the_annotator_sees_it(page_of):
    campaign = make_campaign(review_share=1)
    annotator = make_member(campaign)
    for tag in ("cat", "dgo", "wrong"):
        tag_next(annotator, tag)
    page = page_of(make_member(campaign, "reviewer"))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/")
    assert_accessible(page)
    page.get_by_role("link", name="Review 3 waiting").click()
    expect_chosen(page, "cat")
    assert_accessible(page)
    press(page, "Enter")
    expect_chosen(page, "dgo")
    press(page, "Backspace")
    page.keyboard.type("dog\n\n")
    expect_chosen(page, "wrong")
    page.get_by_label("Note to the annotator").fill("It is a bird")
    page.get_by_role("button", name="Reject").click()
    expect(page.locator("tbody .badge")).to_have_text(["Rejected", "Corrected", "Accepted"])
    assert [tags_of(campaign, f"v{row}") for row in range(3)] == [["cat"], ["dog"], []]

    page = open_bench(page_of(annotator, color_scheme="dark"), campaign)
    expect_video(page, 2)
    assert_accessible(page)
    page.get_by_role("link", name="My work").click()
    expect(page.get_by_text("It is a bird")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Correct Video 0").click()
    expect_chosen(page, "cat")
    assert_accessible(page)
    page.keyboard.type("sofa\n\n")
    expect(page.get_by_text("Correction saved")).to_be_visible()
    assert tags_of(campaign, "v0") == ["cat", "sofa"] and campaign.ledger.count() == 3
