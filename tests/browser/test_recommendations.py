from playwright.sync_api import expect

from annotation.services import job_runner
from tests.support.browser import assert_accessible
from tests.support.factories import make_member
from tests.support.genres import import_folder, train_serving, write_genres


def test_an_analyst_tries_the_recommendations_and_sees_how_good_they_are(page_of, tmp_path):
    campaign = import_folder(write_genres(tmp_path, signal=None, tagged=True))
    campaign.videos.filter(external_id="v2").update(title="<b>Second</b> film")
    page = page_of(make_member(campaign, "analyst"))
    page.goto("/c/films/recommendations/")
    expect(page.get_by_text("There is no model yet")).to_be_visible()
    train_serving(campaign)

    page.get_by_role("searchbox").fill("second")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_role("heading", name="<b>Second</b> film")).to_be_visible()
    expect(page.get_by_role("list", name="Shared tags").first).to_have_text("genre 2")
    assert_accessible(page)

    page.locator(".subject").get_by_role("link").first.click()
    expect(page.get_by_text("Watched 12 videos")).to_be_visible()
    expect(page.get_by_role("list", name="Shared tags").first).to_have_text("genre 2")
    page.get_by_role("button", name="Download").click()
    with page.expect_download() as started:
        page.get_by_role("link", name="Top videos for every viewer, csv").click()
    assert started.value.path().read_text().startswith("user_id,video_id,rank,score,model_version\n")
    page.get_by_role("button", name="Close").click()

    page.get_by_role("link", name="How good they are").click()
    expect(page.get_by_text("the most popular videos")).to_be_visible()
    page.get_by_role("button", name="Compare the methods").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    job_runner.work(kind="relevance")
    expect(page.get_by_role("rowheader", name="popularity")).to_be_visible()
    assert_accessible(page)
